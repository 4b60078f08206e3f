"""Lower bounds on the size between every query and every point, in low precision.

A size is a term for the point, a term for the query, and -2 times their overlap. The terms are
made smaller by the most that rounding can add, so no bound exceeds the true size.
"""

from abc import ABC, abstractmethod
from math import ceil
from typing import Any, Literal

import numpy as np

from nearline.arrays import Array
from nearline.maths.neighbours.levels import Levels
from nearline.maths.neighbours.points import MISMATCH, POWER, Metric, Points, size_of
from nearline.maths.neighbours.space import CACHED_CELLS
from nearline.system.threads import row_blocks

MAX_TILE = 4096  # points in one call; few, long calls keep threads from queueing for Python
OTHER_ROUNDINGS = 8  # beside one for each column: storing both rows, and adding their terms
# In units of the largest coordinate, and with room to spare in single precision:
FARTHEST_QUERY = 1e9
PADDING_SIZE = 1e30


class Bounds(ABC):
    """The points lie in tiles of equal size, each with a row [coordinates, own term, 1]."""

    metric: Metric
    order: Literal["C", "F"]  # of the points x queries that `_fill` writes fastest

    def __init__(self, points: Points, precision: type, multiple: int) -> None:
        n_tiles = ceil(len(points) / MAX_TILE)
        self.tile_size = ceil(len(points) / (n_tiles * multiple)) * multiple
        spans = row_blocks(len(points), self.tile_size)
        self._precision, self._levels = precision, Levels(points.codes, spans)
        numbers = points.numbers
        largest = max(numbers.max(initial=0), -numbers.min(initial=0), min(points.n_categories, 1))
        self._unit = np.ldexp(1.0, np.frexp(largest)[1])  # a power of two divides exactly
        self._size_unit = self._unit ** POWER[self.metric]

        width = points.n_numbers + self._levels.n_columns + 2
        rows: Array = np.zeros((len(spans) * self.tile_size, width), precision)
        rows[len(points) :, -2] = PADDING_SIZE
        for block in row_blocks(len(points), max(1, CACHED_CELLS // width)):
            rows[block] = self._rows(points.block(block))
        self._tiles = rows.reshape(len(spans), self.tile_size, width)

    @abstractmethod
    def _own_terms(self, numbers: Array, slack: float) -> Array: ...

    @abstractmethod
    def _prepared(self, queries: Array) -> Array:
        """The queries' rows as `_fill` takes them."""

    @abstractmethod
    def _fill(self, tile: Array, queries: Array, out: Array) -> None: ...

    def least(self, queries: Points, bundle: int) -> Array:
        """Bundles x queries: the least bound of each bundle of points, in this object's units."""
        scores = np.empty((self.tile_size, len(queries)), self._precision, order=self.order)
        least: Array = np.empty(
            (len(self._tiles), self.tile_size // bundle, len(queries)), self._precision
        )
        point_step, query_step = np.array(scores.strides) // scores.itemsize
        match = self._precision(MISMATCH / self._size_unit) if queries.n_categories else 0
        holders, rare = self._levels.rare(queries.codes)
        with np.errstate(all="ignore"):
            prepared = self._prepared(self._rows(queries))
            for position, tile in enumerate(self._tiles):
                self._fill(tile, prepared, scores)
                if len(rare):
                    points, offsets = self._levels.matches(position, holders * query_step, rare)
                    np.subtract.at(scores.ravel("K"), points * point_step + offsets, match)
                scores.reshape(bundle, -1, len(queries)).min(axis=0, out=least[position])
        return least.reshape(-1, len(queries))

    def members(self, bundles: Array, bundle: int) -> Array:
        """Each row's points. They lie evenly through a tile, so their minimum is elementwise."""
        per_tile = self.tile_size // bundle
        tile, first = np.divmod(bundles, per_tile)
        members = (tile * self.tile_size + first)[:, :, None] + per_tile * np.arange(bundle)
        return np.asarray(members.reshape(len(bundles), -1))

    def as_sizes(self, bounds: Array, queries: Points) -> Array:
        """One bound for each query. One so far out that it could overflow has none."""
        is_near = np.abs(queries.numbers).max(axis=1, initial=0) < FARTHEST_QUERY * self._unit
        return np.where(is_near, np.fmax(bounds, 0, dtype=np.float64) * self._size_unit, 0)

    def _rows(self, points: Points) -> Array:
        limits: Any = np.finfo(self._precision)
        roundings = points.n_numbers + points.n_categories + OTHER_ROUNDINGS
        slack, numbers = roundings * float(limits.eps), points.numbers / self._unit
        own = self._own_terms(numbers, slack) - roundings * float(limits.tiny)
        rows: Array = np.zeros(
            (len(points), points.n_numbers + self._levels.n_columns + 2), self._precision
        )
        if points.n_categories:
            holders, columns = self._levels.common(points.codes)
            rows[holders, points.n_numbers + columns] = 1 / self._unit
            own += points.n_categories / self._size_unit * (1 - 2 * slack)
        rows[:, : points.n_numbers], rows[:, -2], rows[:, -1] = numbers, own, 1
        return rows


class EuclideanBounds(Bounds):
    """|p - q|^2 = |p|^2 + |q|^2 - 2 p.q, which is one matrix product."""

    metric, order = "euclidean", "C"

    def _own_terms(self, numbers: Array, slack: float) -> Array:
        return size_of(numbers, self.metric) * (1 - slack)

    def _prepared(self, queries: Array) -> Array:
        return np.vstack([-2 * queries[:, :-2].T, queries[:, -1], queries[:, -2]])

    def _fill(self, tile: Array, queries: Array, out: Array) -> None:
        np.matmul(tile, queries, out=out)


class ManhattanBounds(Bounds):
    """|p - q| = p + q - 2 min(p, q), which leaves one operation and a sum for each pair."""

    metric, order = "manhattan", "F"

    def _own_terms(self, numbers: Array, slack: float) -> Array:
        return np.asarray(numbers.sum(axis=1) - 2 * slack * size_of(numbers, self.metric))

    def _prepared(self, queries: Array) -> Array:
        return queries

    def _fill(self, tile: Array, queries: Array, out: Array) -> None:
        columns = np.ascontiguousarray(tile.T)
        coordinates, minus_two = columns[:-2], np.full(len(columns) - 2, -2, tile.dtype)
        for rows in row_blocks(len(queries), max(1, 4 * CACHED_CELLS // tile.size)):
            overlaps = np.minimum(coordinates, queries[rows, :-2, None])
            np.matmul(minus_two, overlaps, out=out.T[rows])
        out += columns[-2, :, None]
        out += queries[:, -2]
