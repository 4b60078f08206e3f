"""Exact search in many dimensions, by screening the points in single precision.

The screen gives a guaranteed lower bound on each size. Only the points with the lowest bounds are
then measured in double precision, and the next bound is the horizon.
"""

import threading

import numpy as np

from nearline.arrays import Array
from nearline.maths.columns import CACHED_CELLS
from nearline.maths.neighbours.bounds import PADDING, Bounds, EuclideanBounds, ManhattanBounds
from nearline.maths.neighbours.points import POWER, Distance, Found, Points, smallest
from nearline.maths.neighbours.shortlist import MAX_BUNDLE, Shortlist
from nearline.maths.neighbours.tiles import Tiles
from nearline.system.threads import row_blocks

BLURRED = 0.8  # a horizon below this share of the last size found is of little use
FARTHEST = 1e9  # in units of the largest coordinate; the bounds of such a query stay below PADDING


class Screen:
    def __init__(self, points: Points, metric: Distance) -> None:
        self._points, self._metric = points, metric
        self._tiles = Tiles(points.numbers, MAX_BUNDLE)
        self._bounds: dict[type, Bounds] = {}
        self._lock = threading.Lock()

    def order(self, queries: Points) -> Array:
        return self._tiles.grouped(queries.numbers)

    def query(self, queries: Points, count: int) -> Found:
        if count == len(self._points):
            every = np.tile(np.arange(count), (len(queries), 1))
            return self._measure(queries, every, np.full(len(queries), np.inf))
        found = self._measure(queries, *self._shortlist(queries, count, np.float32))
        # Tight clusters far from the centre are a blur in single precision.
        blurred = np.flatnonzero(found.horizon < BLURRED * found.sizes[:, -1])
        if len(blurred):
            again = queries.take(blurred)
            sharper = self._measure(again, *self._shortlist(again, count, np.float64))
            for whole, part in zip(found, sharper, strict=True):
                whole[blurred] = part
        return found

    def _shortlist(self, queries: Points, count: int, precision: type) -> tuple[Array, Array]:
        """Each query's `count` points with the lowest bounds, and a bound on all the others."""
        bounds, tiles = self._bounds_in(precision), self._tiles
        # A query so far out that it could overflow gets any points, and no bound.
        is_near = np.abs(queries.numbers).max(axis=1, initial=0) < FARTHEST * bounds.unit
        queries = Points(np.where(is_near[:, None], queries.numbers, 0), queries.codes)
        rows = bounds.query_rows(queries)
        memory: Array = np.empty(tiles.size * len(queries), precision)
        shortlist = Shortlist(np.full(len(queries), PADDING / 2, precision), count)

        def scan(tile: int, asking: Array, is_first: bool) -> None:
            if len(asking):
                found = bounds.of_tile(tile, rows.take(asking, 0), queries.codes[asking], memory)
                shortlist.offer(found, asking, tile * tiles.size, is_first)

        # Each query starts in its own tile, and then skips those that lie beyond its reach.
        floors = (tiles.gaps(queries.numbers) / bounds.unit) ** POWER[self._metric]
        home = floors.argmin(axis=0)
        for tile in np.unique(home):
            scan(tile, np.flatnonzero(home == tile), is_first=True)
        for tile in np.argsort(floors.sum(axis=1)):
            within_reach = (floors[tile] < shortlist.reach) & (home != tile)
            scan(tile, np.flatnonzero(within_reach), is_first=False)
        indices = tiles.order.take(shortlist.points())
        beyond = np.maximum(shortlist.reach, 0, dtype=np.float64) * bounds.size_unit
        return indices, np.where(is_near, beyond, 0)

    def _bounds_in(self, precision: type) -> Bounds:
        with self._lock:
            if precision not in self._bounds:
                kind = EuclideanBounds if self._metric == "euclidean" else ManhattanBounds
                self._bounds[precision] = kind(self._points, self._tiles, precision)
            return self._bounds[precision]

    def _measure(self, queries: Points, indices: Array, beyond: Array) -> Found:
        sizes, count = np.empty(indices.shape), indices.shape[1]
        cells = count * (queries.n_numbers + queries.n_categories)
        for rows in row_blocks(len(queries), CACHED_CELLS // cells):
            sizes[rows] = self._points.sizes_to(queries.block(rows), indices[rows], self._metric)
        sizes, indices = smallest(sizes, indices, count)
        return Found(sizes, indices, np.minimum(sizes[:, -1], beyond))
