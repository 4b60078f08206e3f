"""Training rows made ready for search: identical rows merged, and a search method chosen."""

import threading
from dataclasses import dataclass, fields
from typing import Any

import numpy as np

from nearline.arrays import Array
from nearline.maths.basis import spaced_rows
from nearline.maths.doubledouble import EPSILON
from nearline.maths.neighbours.screen import EuclideanScreen, ManhattanScreen
from nearline.maths.neighbours.search import Metric, Search
from nearline.maths.neighbours.tree import TreeSearch
from nearline.maths.scramble import mix

_build_lock = threading.Lock()


@dataclass
class Index:
    points: Array  # distinct and centred
    counts: Array  # rows at each point
    sums: Array  # of those rows' targets
    metric: Metric
    offset: float  # how far centring moved the points, which sets their rounding error
    use_tree: bool

    @classmethod
    def build(
        cls, rows: Array, targets: Array, metric: Metric, offset: float
    ) -> tuple["Index", Array]:
        """The index, and the point at which each row lies."""
        first, owner = _distinct(rows)
        points = rows if len(first) == len(rows) else rows.take(first, 0)
        use_tree = _tree_is_faster(points, metric)
        if use_tree:
            order = spatial_order(points)
            points, rank = points.take(order, 0), np.empty_like(order)
            rank[order] = np.arange(len(order))
            owner = rank if len(first) == len(rows) else rank[owner]
        sums = np.column_stack([np.bincount(owner, column) for column in targets.T])
        return cls(points, np.bincount(owner), sums, metric, offset, use_tree), owner

    @property
    def search(self) -> Search:
        """Built on first use, by whichever process does the searching."""
        with _build_lock:
            if not hasattr(self, "_search"):
                screen = EuclideanScreen if self.metric == "euclidean" else ManhattanScreen
                self._search: Search = (
                    TreeSearch(self.points, self.metric) if self.use_tree else screen(self.points)
                )
            return self._search

    def __getstate__(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def tie_tolerance(self, queries: Array, distances: Array) -> Array:
        """How far rounding can set apart two distances that are equal on paper."""
        size = np.linalg.norm(queries, 1 if self.metric == "manhattan" else 2, axis=1)
        return np.asarray(
            32 * EPSILON * distances + EPSILON * (2 * self.offset + 8 * size)[:, None]
        )

    @property
    def block_size(self) -> int:
        """Queries in one block of work: enough to be worth sending, and quick to interrupt."""
        if self.use_tree:
            return 2048
        per_query = self.points.size * (1 if self.metric == "euclidean" else 10)
        return int(np.clip(2**32 // per_query, 128, 512))


def _distinct(rows: Array) -> tuple[Array, Array]:
    """One row for each distinct point, and each row's point."""
    bits = rows.view(np.uint64)
    hashes = (bits ^ (bits >> np.uint64(32))) @ (mix(np.arange(rows.shape[1])) | np.uint64(1))
    ordered = np.sort(hashes)
    if not (ordered[1:] == ordered[:-1]).any():
        return np.arange(len(rows)), np.arange(len(rows))
    order = np.argsort(hashes, kind="stable")
    neighbours = rows.take(order, 0)
    # Comparing the rows themselves makes a hash collision harmless.
    starts = np.concatenate([[True], (neighbours[1:] != neighbours[:-1]).any(axis=1)])
    if starts.all():
        return np.arange(len(rows)), np.arange(len(rows))
    owner = np.empty_like(order)
    owner[order] = np.cumsum(starts) - 1
    return order[starts], owner


def spatial_order(points: Array) -> Array:
    """An order along a Z-curve, in which neighbours in space are neighbours in memory."""
    if len(points) < 4096:
        return np.arange(len(points))
    sample = np.sort(points[spaced_rows(len(points))], axis=0)
    low, high = sample[len(sample) // 50], sample[-1 - len(sample) // 50]
    axes = [axis for axis in np.argsort(low - high)[:8] if high[axis] > low[axis]]
    bits = 16 // max(2, len(axes))
    cells = np.arange(2**bits)
    spread = sum(((cells >> bit) & 1) << (bit * len(axes)) for bit in range(bits))
    keys = np.zeros(len(points), np.uint16)
    for position, axis in enumerate(axes):
        cell = (points[:, axis] - low[axis]) * (2**bits / (high[axis] - low[axis]))
        cell = np.clip(cell, 0, 2**bits - 1, out=cell).astype(np.uint8)
        keys |= np.asarray(spread << position, np.uint16).take(cell)
    return np.argsort(keys, kind="stable")


def _tree_is_faster(points: Array, metric: Metric) -> bool:
    """Compare rough costs per query. A tree's grows with the dimensions that the points fill."""
    n_points, width = points.shape
    if width > 100:
        return False
    if width <= 5 or n_points <= 1000:
        return True
    sample = points[:: max(1, n_points // 8192)]
    probes = sample[:: len(sample) // 48]
    squares = np.einsum("ij,ij->i", sample, sample) - 2 * probes @ sample.T
    squares += np.einsum("ij,ij->i", probes, probes)[:, None]
    near = np.sort(np.partition(squares, 10, axis=1)[:, :11], axis=1)[:, 1:]
    with np.errstate(all="ignore"):
        # Levina and Bickel's estimate of the intrinsic dimension.
        filled = np.fmin(width, 2 / np.mean(np.log(near[:, -1:] / near[:, :-1])))
    # Where the points form clusters, a tree scans one cluster at worst.
    cluster = n_points * np.mean(squares <= 9 * near[:, -1:])
    tree_nanoseconds = min(250 * 1.83**filled * width / max(filled, 1), 2000 + cluster * width)
    if metric == "manhattan":
        return bool(3 * tree_nanoseconds < 4000 + n_points * (0.5 + 0.1 * width))
    return bool(tree_nanoseconds < 4000 + n_points * (0.1 + 0.01 * width))
