"""Exact search in many dimensions, by screening every point in single precision.

The screen gives a guaranteed lower bound on every size. Only the bundles of points with the
lowest bounds are then measured in double precision, and the next bound is the horizon.
"""

import threading

import numpy as np

from nearline.arrays import Array
from nearline.maths.neighbours.bounds import Bounds, EuclideanBounds, ManhattanBounds
from nearline.maths.neighbours.points import Found, Metric, Points, smallest
from nearline.maths.neighbours.space import CACHED_CELLS
from nearline.system.threads import row_blocks

MAX_QUERIES = 128  # in one pass over the points; enough for BLAS to reach its full speed
MAX_BOUNDS = 2**25  # held at a time by one thread
FAN_OUT = 16  # bundles in a set, of which the lowest is looked at first
MAX_BUNDLE = 16
# Measuring one column of a bundle's member, for each of a typical query's 16 bundles, takes as
# long as keeping this many bounds. The bundle that costs least makes the two totals equal.
BOUNDS_PER_MEASURE = 64
BLURRED = 0.8  # a horizon below this share of the last size found is of little use


class Screen:
    def __init__(self, points: Points, metric: Metric) -> None:
        self._points, self._metric = points, metric
        self._width = points.n_numbers + points.n_categories
        balanced = np.sqrt(len(points) / (BOUNDS_PER_MEASURE * self._width))
        self._bundle = 2 ** round(np.log2(np.clip(balanced, 1, MAX_BUNDLE)))
        self._bounds: dict[type, Bounds] = {}
        self._lock = threading.Lock()

    def query(self, queries: Points, count: int) -> Found:
        found = self._query(queries, count, np.float32)
        # Tight clusters far from the centre are a blur in single precision.
        blurred = np.flatnonzero(found.horizon < BLURRED * found.sizes[:, -1])
        if len(blurred):
            sharper = self._query(queries.take(blurred), count, np.float64)
            for whole, part in zip(found, sharper, strict=True):
                whole[blurred] = part
        return found

    def _query(self, queries: Points, count: int, precision: type) -> Found:
        bounds, parts = self._bounds_in(precision), []
        at_once = np.clip(MAX_BOUNDS * self._bundle // len(self._points), 1, MAX_QUERIES)
        for block in map(queries.block, row_blocks(len(queries), int(at_once))):
            if count * self._bundle >= len(self._points):
                members = np.tile(np.arange(len(self._points)), (len(block), 1))
                beyond = np.full(len(block), np.inf)
            else:
                bundles, bound = _lowest(bounds.least(block, self._bundle), count)
                members = bounds.members(bundles, self._bundle)
                beyond = bounds.as_sizes(bound, block)
            sizes, indices = self._measure(block, members, count)
            parts.append((sizes, indices, np.minimum(sizes[:, -1], beyond)))
        return Found(*map(np.concatenate, zip(*parts, strict=True)))

    def _bounds_in(self, precision: type) -> Bounds:
        with self._lock:
            if precision not in self._bounds:
                kind = EuclideanBounds if self._metric == "euclidean" else ManhattanBounds
                self._bounds[precision] = kind(self._points, precision, self._bundle * FAN_OUT)
            return self._bounds[precision]

    def _measure(self, queries: Points, members: Array, count: int) -> tuple[Array, Array]:
        is_padding, sizes = members >= len(self._points), np.empty(members.shape)
        members[is_padding] = 0
        at_once = max(1, CACHED_CELLS // (members.shape[1] * self._width))
        for rows in row_blocks(len(queries), at_once):
            sizes[rows] = self._points.sizes_to(queries.block(rows), members[rows], self._metric)
        sizes[is_padding] = np.inf
        return smallest(sizes, members, count)


def _lowest(bounds: Array, count: int) -> tuple[Array, Array]:
    """From bundles x queries: each query's `count` lowest bundles, and the next lowest bound."""
    n_bundles, n_queries = bounds.shape
    query, n_sets = np.arange(n_queries)[:, None], n_bundles // FAN_OUT
    candidates = np.broadcast_to(np.arange(n_bundles), (n_queries, n_bundles))
    if n_sets > count:  # the lowest bundles lie in the sets with the lowest minima
        minima = bounds.reshape(FAN_OUT, n_sets, n_queries).min(axis=0).T
        sets = np.argpartition(minima, count, axis=1)[:, : count + 1, None]
        candidates = (sets + n_sets * np.arange(FAN_OUT)).reshape(n_queries, -1)
    theirs = bounds.take(candidates * n_queries + query)
    order = np.argpartition(theirs, count, axis=1)
    return candidates[query, order[:, :count]], theirs[query[:, 0], order[:, count]]
