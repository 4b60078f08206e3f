"""Three exact ways to find nearest points, behind one interface."""

import threading
from functools import cache
from typing import Any, Literal, NamedTuple, Protocol

import numpy as np
from threadpoolctl import ThreadpoolController

from nearline.core.frame import Array
from nearline.maths.doubledouble import power_of_two_above
from nearline.maths.parallel import row_blocks

Metric = Literal["euclidean", "manhattan"]


class Found(NamedTuple):
    """The nearest points of each query, nearest first."""

    distances: Array
    indices: Array
    horizon: Array  # no point that is left out lies nearer than this


class Search(Protocol):
    def query(self, queries: Array, count: int) -> Found: ...


def _nearest(distances: Array, count: int) -> Found:
    """Sort out the `count` smallest of each row."""
    if distances.shape[1] > 4 * count:
        indices = np.argpartition(distances, count - 1, axis=1)[:, :count]
        order = np.argsort(np.take_along_axis(distances, indices, 1), axis=1)
        indices = np.take_along_axis(indices, order, 1)
    else:
        indices = np.argsort(distances, axis=1)[:, :count]
    distances = np.take_along_axis(distances, indices, 1)
    return Found(distances, indices, distances[:, -1])


def _joined(parts: list[Found]) -> Found:
    return Found(*map(np.concatenate, zip(*parts, strict=True)))


@cache
def _openmp() -> Any:
    return ThreadpoolController().select(user_api="openmp")


class TreeSearch:
    """A k-d tree, for points that fill few dimensions."""

    def __init__(self, points: Array, metric: Metric) -> None:
        self._metric = metric
        if metric == "euclidean":  # the faster library has no other metric
            from pykdtree.kdtree import KDTree

            self._tree: Any = KDTree(points, leafsize=32)
        else:
            from scipy.spatial import cKDTree

            self._tree = cKDTree(points, leafsize=32, balanced_tree=False)

    def query(self, queries: Array, count: int) -> Found:
        if self._metric == "euclidean":
            with _openmp().limit(limits=1):  # the blocks already run on threads
                distances, indices = self._tree.query(queries, k=count)
        else:
            distances, indices = self._tree.query(queries, k=count, p=1)
        distances = distances.reshape(len(queries), count)
        return Found(distances, indices.reshape(distances.shape).astype(np.intp), distances[:, -1])


class ScanSearch:
    """Every distance, a few queries at a time."""

    def __init__(self, points: Array, metric: Metric) -> None:
        self._points = points
        self._metric = "cityblock" if metric == "manhattan" else metric

    def query(self, queries: Array, count: int) -> Found:
        from scipy.spatial.distance import cdist

        parts = []
        for rows in row_blocks(len(queries), max(1, 2**21 // len(self._points))):
            # This way round, the few queries stay in cache while the points stream past.
            distances = cdist(self._points, queries[rows], self._metric)
            parts.append(_nearest(np.ascontiguousarray(distances.T), count))
        return _joined(parts)


class ScreenSearch:
    """Euclidean search in many dimensions.

    A matrix product gives a guaranteed lower bound on every squared distance. Only the bundles of
    points with the lowest bounds are then measured exactly, and the next bound is the horizon.
    """

    BUNDLE = 8
    TILE = 1024
    QUERIES = 128
    FAN_OUT = 16

    def __init__(self, points: Array) -> None:
        self._n_points, width = points.shape
        padded = np.zeros((-(-len(points) // self.TILE) * self.TILE, width))
        padded[: len(points)] = points
        self._bundles = padded.reshape(-1, self.BUNDLE, width)
        self._unit = float(power_of_two_above(np.abs(points).max()))
        self._tiles: dict[type, Array] = {}
        self._lock = threading.Lock()

    def _augmented(self, points: Array, precision: type) -> Array:
        """Rows [x, |x|^2 less the most that rounding can add, 1], in units that cannot overflow."""
        width = points.shape[1]
        limits: Any = np.finfo(precision)
        out: Array = np.ones((len(points), width + 2), precision)
        out[:, :width] = points / self._unit
        squares = np.einsum("ij,ij->i", points, points) / self._unit**2
        out[:, width] = squares * (1 - (width + 8) * float(limits.eps)) - width * float(limits.tiny)
        return out

    def _tiles_in(self, precision: type) -> Array:
        with self._lock:
            if precision not in self._tiles:
                rows = self._augmented(self._bundles.reshape(-1, self._bundles.shape[2]), precision)
                rows[self._n_points :, -2] = 1e30
                # Members of a bundle go to separate slabs, so its minimum is an elementwise one.
                tiles = rows.reshape(-1, self.TILE // self.BUNDLE, self.BUNDLE, rows.shape[1])
                self._tiles[precision] = tiles.swapaxes(1, 2).reshape(len(tiles), self.TILE, -1)
            return self._tiles[precision]

    def query(self, queries: Array, count: int) -> Found:
        found = self._query(queries, count, np.float32)
        # Tight clusters far from the centre are a blur in single precision.
        blurred = np.flatnonzero(found.horizon < 0.9 * found.distances[:, -1])
        if len(blurred):
            for whole, part in zip(
                found, self._query(queries[blurred], count, np.float64), strict=True
            ):
                whole[blurred] = part
        return found

    def _query(self, queries: Array, count: int, precision: type) -> Found:
        size = max(1, min(self.QUERIES, 2**25 // len(self._bundles)))
        parts = []
        with np.errstate(all="ignore"):
            for rows in row_blocks(len(queries), size):
                bundles, bound = self._lowest(self._bounds(queries[rows], precision), count)
                found = self._measure(queries[rows], bundles, count)
                # A query too far out for this precision has no bound at all.
                usable = np.abs(queries[rows]).max(axis=1) < 1e9 * self._unit
                bound = np.where(usable | (count >= len(self._bundles)), np.maximum(bound, 0), 0)
                horizon = np.minimum(found.horizon, np.sqrt(bound, dtype=np.float64) * self._unit)
                parts.append(found._replace(horizon=horizon))
        return _joined(parts)

    def _bounds(self, queries: Array, precision: type) -> Array:
        """Bundles x queries: a lower bound on the squared distance to each bundle."""
        tiles = self._tiles_in(precision)
        rows = self._augmented(queries, precision)
        right = np.vstack([-2 * rows[:, :-2].T, rows[:, -1], rows[:, -2]])
        bounds: Array = np.empty((len(tiles), self.TILE // self.BUNDLE, len(queries)), precision)
        scores: Array = np.empty((self.TILE, len(queries)), precision)
        slabs = scores.reshape(self.BUNDLE, -1, len(queries))
        for tile, out in zip(tiles, bounds, strict=True):
            np.matmul(tile, right, out=scores)
            np.minimum.reduce(slabs, axis=0, out=out)
        return bounds.reshape(-1, len(queries))

    def _lowest(self, bounds: Array, count: int) -> tuple[Array, Array]:
        """Each query's `count` lowest bundles, and the bound on all the others."""
        n_bundles, n_queries = bounds.shape
        query = np.arange(n_queries)[:, None]
        candidates = np.broadcast_to(np.arange(n_bundles), (n_queries, n_bundles))
        if count >= n_bundles:
            return candidates, np.full(n_queries, np.inf)
        n_sets = n_bundles // self.FAN_OUT
        if n_sets > count:  # the lowest bundles lie in the sets with the lowest minima
            minima = np.ascontiguousarray(bounds.reshape(self.FAN_OUT, n_sets, -1).min(axis=0).T)
            sets = np.argpartition(minima, count, axis=1)[:, : count + 1, None]
            candidates = (sets + n_sets * np.arange(self.FAN_OUT)).reshape(n_queries, -1)
        values = bounds.take(candidates * n_queries + query)
        order = np.argpartition(values, count, axis=1)
        return candidates[query, order[:, :count]], values[query[:, 0], order[:, count]]

    def _measure(self, queries: Array, bundles: Array, count: int) -> Found:
        members = (bundles[:, :, None] * self.BUNDLE + np.arange(self.BUNDLE)).reshape(
            len(queries), -1
        )
        squares = np.empty(members.shape)
        for rows in row_blocks(
            len(queries), max(1, 2**17 // (members.shape[1] * queries.shape[1]))
        ):
            gaps = self._bundles.take(bundles[rows], 0).reshape(
                -1, members.shape[1], queries.shape[1]
            )
            gaps -= queries[rows, None]
            np.einsum("ijk,ijk->ij", gaps, gaps, out=squares[rows])
        squares[members >= self._n_points] = np.inf
        nearest = _nearest(squares, count)
        distances = np.sqrt(nearest.distances)
        indices = np.minimum(np.take_along_axis(members, nearest.indices, 1), self._n_points - 1)
        return Found(distances, indices, distances[:, -1])
