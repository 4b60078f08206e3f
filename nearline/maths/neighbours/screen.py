"""Exact search in many dimensions, by screening every point in single precision.

The screen gives a guaranteed lower bound on every distance. Only the bundles of points with the
lowest bounds are then measured in double precision, and the next bound is the horizon.
"""

import threading
from abc import ABC, abstractmethod
from typing import Any

import numpy as np

from nearline.arrays import Array
from nearline.maths.doubledouble import power_of_two_above
from nearline.maths.neighbours.search import Found
from nearline.system.threads import row_blocks

BUNDLE = 8
FAN_OUT = 16
MAX_TILE = 4096  # few, long calls keep the threads from queueing for the interpreter
MAX_QUERIES = 128


class Screen(ABC):
    power: int  # bounds and sizes are distances to this power

    def __init__(self, points: Array) -> None:
        self._n_points, width = points.shape
        n_tiles, step = -(-len(points) // MAX_TILE), BUNDLE * FAN_OUT
        self._tile = -(-len(points) // (n_tiles * step)) * step
        self._points = np.zeros((n_tiles * self._tile, width))
        self._points[: len(points)] = points
        self._bundles = self._points.reshape(-1, BUNDLE, width)
        self._unit = float(power_of_two_above(np.array(max(points.max(), -points.min()))))
        self._tiles: dict[type, Array] = {}
        self._lock = threading.Lock()

    @abstractmethod
    def _sizes(self, gaps: Array) -> Array:
        """Along the last axis."""

    @abstractmethod
    def _own_terms(self, points: Array, slack: float) -> Array:
        """The part of a distance that depends on one point alone, less what rounding can add."""

    @abstractmethod
    def _screen(self, tiles: Array, queries: Array, out: Array) -> None:
        """Fill tiles x bundles x queries with each bundle's least bound."""

    def query(self, queries: Array, count: int) -> Found:
        found = self._query(queries, count, np.float32)
        # Tight clusters far from the centre are a blur in single precision.
        blurred = np.flatnonzero(found.horizon < 0.9 * found.distances[:, -1])
        if len(blurred):
            sharper = self._query(queries[blurred], count, np.float64)
            for whole, part in zip(found, sharper, strict=True):
                whole[blurred] = part
        return found

    def _query(self, queries: Array, count: int, precision: type) -> Found:
        tiles, parts = self._tiles_in(precision), []
        for rows in row_blocks(len(queries), max(1, min(MAX_QUERIES, 2**25 // len(self._bundles)))):
            block = queries[rows]
            bounds: Array = np.empty((len(tiles), self._tile // BUNDLE, len(block)), precision)
            with np.errstate(all="ignore"):
                self._screen(tiles, self._extended(block, precision), bounds)
            bundles, bound = self._lowest(bounds.reshape(-1, len(block)), count)
            distances, indices = self._measure(block, bundles, count)
            # A query so far out that it could overflow has no bound at all.
            bound = np.where(np.abs(block).max(axis=1) < 1e9 * self._unit, bound, 0)
            horizon = np.minimum(distances[:, -1], bound ** (1 / self.power) * self._unit)
            parts.append((distances, indices, horizon))
        return Found(*map(np.concatenate, zip(*parts, strict=True)))

    def _extended(self, points: Array, precision: type) -> Array:
        """Rows [x, own term, 1], in units that cannot overflow."""
        width = points.shape[1]
        limits: Any = np.finfo(precision)
        out: Array = np.ones((len(points), width + 2), precision)
        for rows in row_blocks(len(points), max(1, 2**16 // width)):
            out[rows, :width] = scaled = points[rows] / self._unit
            own = self._own_terms(scaled, (width + 8) * float(limits.eps))
            out[rows, width] = own - width * float(limits.tiny)
        return out

    def _tiles_in(self, precision: type) -> Array:
        with self._lock:
            if precision not in self._tiles:
                rows = self._extended(self._points, precision)
                rows[self._n_points :, -2] = 1e30
                # Members of a bundle go to separate slabs, so its minimum is an elementwise one.
                tiles = rows.reshape(-1, self._tile // BUNDLE, BUNDLE, rows.shape[1])
                self._tiles[precision] = tiles.swapaxes(1, 2).reshape(len(tiles), self._tile, -1)
            return self._tiles[precision]

    def _lowest(self, bounds: Array, count: int) -> tuple[Array, Array]:
        """Each query's `count` lowest bundles, and the bound on all the others."""
        n_bundles, n_queries = bounds.shape
        query = np.arange(n_queries)[:, None]
        candidates = np.broadcast_to(np.arange(n_bundles), (n_queries, n_bundles))
        if count >= n_bundles:
            return candidates, np.full(n_queries, np.inf)
        n_sets = n_bundles // FAN_OUT
        if n_sets > count:  # the lowest bundles lie in the sets with the lowest minima
            minima = np.ascontiguousarray(bounds.reshape(FAN_OUT, n_sets, -1).min(axis=0).T)
            sets = _smallest(minima, count + 1)[0][:, :, None]
            candidates = (sets + n_sets * np.arange(FAN_OUT)).reshape(n_queries, -1)
        order, bound = _smallest(bounds.take(candidates * n_queries + query), count + 1)
        return candidates[query, order[:, :count]], bound

    def _measure(self, queries: Array, bundles: Array, count: int) -> tuple[Array, Array]:
        members = (bundles[:, :, None] * BUNDLE + np.arange(BUNDLE)).reshape(len(queries), -1)
        sizes, width = np.empty(members.shape), queries.shape[1]
        for rows in row_blocks(len(queries), max(1, 2**17 // (members.shape[1] * width))):
            gaps = self._bundles.take(bundles[rows], 0).reshape(-1, members.shape[1], width)
            gaps -= queries[rows, None]
            sizes[rows] = self._sizes(gaps)
        sizes[members >= self._n_points] = np.inf
        nearest = np.arange(len(queries))[:, None], np.argsort(sizes, axis=1)[:, :count]
        return sizes[nearest] ** (1 / self.power), members[nearest]


class EuclideanScreen(Screen):
    """|p - q|^2 = |p|^2 + |q|^2 - 2 p.q, which is one matrix product."""

    power = 2

    def _sizes(self, gaps: Array) -> Array:
        return np.asarray(np.einsum("...i,...i->...", gaps, gaps))

    def _own_terms(self, points: Array, slack: float) -> Array:
        return self._sizes(points) * (1 - slack)

    def _screen(self, tiles: Array, queries: Array, out: Array) -> None:
        right = np.vstack([-2 * queries[:, :-2].T, queries[:, -1], queries[:, -2]])
        scores = np.empty((self._tile, len(queries)), tiles.dtype)
        for tile, least in zip(tiles, out, strict=True):
            np.matmul(tile, right, out=scores)
            np.minimum.reduce(scores.reshape(BUNDLE, -1, len(queries)), axis=0, out=least)


class ManhattanScreen(Screen):
    """|p - q| = p + q - 2 min(p, q), which leaves one operation and a sum for each pair."""

    power = 1

    def _sizes(self, gaps: Array) -> Array:
        return np.asarray(np.einsum("...i->...", np.abs(gaps)))

    def _own_terms(self, points: Array, slack: float) -> Array:
        return np.asarray(points.sum(axis=1) - 2 * slack * self._sizes(points))

    def _screen(self, tiles: Array, queries: Array, out: Array) -> None:
        width = queries.shape[1] - 2
        minus_two = np.full(width, -2, tiles.dtype)
        scores = np.empty((len(queries), self._tile), tiles.dtype)
        batches = row_blocks(len(queries), max(1, 2**18 // (width * self._tile)))
        for tile, least in zip(tiles, out, strict=True):
            columns = np.ascontiguousarray(tile.T)
            for rows in batches:
                smaller = np.minimum(columns[:width], queries[rows, :width, None])
                np.matmul(minus_two, smaller, out=scores[rows])
            scores += columns[width]
            least[:] = scores.reshape(len(queries), BUNDLE, -1).min(axis=1).T + queries[:, width]


def _smallest(bounds: Array, count: int) -> tuple[Array, Array]:
    """Positions of each row's `count` smallest, and a lower bound on the last and all the rest.

    Each position rides in its value's lowest bits: `partition` is much faster than `argpartition`.
    """
    mask = (1 << bounds.shape[1].bit_length()) - 1
    keys = np.fmax(bounds, 0, dtype=np.float64).view(np.int64)
    keys &= ~mask & np.iinfo(np.int64).max
    keys |= np.arange(bounds.shape[1])
    keys.partition(count - 1, axis=1)
    return keys[:, :count] & mask, (keys[:, count - 1] & ~mask).view(np.float64)
