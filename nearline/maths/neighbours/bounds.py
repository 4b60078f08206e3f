"""Lower bounds on the size between queries and a tile of points, in low precision.

A size is a term for the point, a term for the query, and -2 times their overlap. The terms are
made smaller by the most that rounding can add, so no bound exceeds the true size.
"""

from abc import ABC, abstractmethod
from typing import Any, Literal

import numpy as np

from nearline.arrays import Array
from nearline.maths.columns import CACHED_CELLS
from nearline.maths.doubledouble import power_of_two_above
from nearline.maths.neighbours.levels import Levels
from nearline.maths.neighbours.points import MISMATCH, POWER, Distance, Points, size_of
from nearline.maths.neighbours.tiles import Tiles
from nearline.system.threads import row_blocks

OTHER_ROUNDINGS = 8  # beside one for each column: storing both rows, and adding their terms
OVERLAP_CELLS = 2**18  # of the Manhattan overlaps at a time: 1 MB, which stays in the cache
PADDING = 1e30  # the bound of the rows that fill up the last tile


class Bounds(ABC):
    """Coordinates are divided by `unit`, which is above the largest, so nothing overflows."""

    metric: Distance
    order: Literal["C", "F"]  # of the points x queries that `_fill` writes fastest

    def __init__(self, points: Points, tiles: Tiles, precision: type) -> None:
        self._precision = precision
        self._levels = Levels(points.codes.take(tiles.order, 0), tiles.spans)
        largest = max(points.numbers.max(initial=0), -points.numbers.min(initial=0))
        if points.n_categories:
            largest = max(largest, 1)
        self.unit = power_of_two_above(np.array(largest))  # which divides exactly
        self.size_unit = self.unit ** POWER[self.metric]

        self._width = points.n_numbers + self._levels.n_columns + 2
        rows: Array = np.zeros((len(tiles.spans) * tiles.size, self._width), precision)
        rows[len(points) :, -2] = PADDING
        for block in row_blocks(len(points), CACHED_CELLS // self._width):
            rows[block] = self._rows(points.take(tiles.order[block]))
        self._tiles = rows.reshape(-1, tiles.size, self._width)

    @abstractmethod
    def _own_terms(self, numbers: Array, slack: float) -> Array: ...

    @abstractmethod
    def query_rows(self, queries: Points) -> Array: ...

    @abstractmethod
    def _fill(self, tile: Array, queries: Array, out: Array) -> None: ...

    def of_tile(self, tile: int, query_rows: Array, codes: Array, memory: Array) -> Array:
        """Points x queries, written to the start of `memory`."""
        shape = self._tiles.shape[1], len(query_rows)
        bounds = memory[: shape[0] * shape[1]].reshape(shape, order=self.order)
        self._fill(self._tiles[tile], query_rows, bounds)
        if codes.size:
            steps = [stride // bounds.itemsize for stride in bounds.strides]
            shared = self._levels.rare_matches(tile, codes, *steps)
            np.subtract.at(memory, shared, self._precision(MISMATCH / self.size_unit))
        return bounds

    def _rows(self, points: Points) -> Array:
        """[numbers, 0/1 columns, own term, 1]"""
        limits: Any = np.finfo(self._precision)
        roundings = points.n_numbers + points.n_categories + OTHER_ROUNDINGS
        slack, numbers = roundings * float(limits.eps), points.numbers / self.unit
        own = self._own_terms(numbers, slack) - roundings * float(limits.tiny)
        rows: Array = np.zeros((len(points), self._width), self._precision)
        if points.n_categories:
            holders, columns = self._levels.common(points.codes)
            rows[holders, points.n_numbers + columns] = 1 / self.unit
            own += points.n_categories / self.size_unit * (1 - 2 * slack)
        rows[:, : points.n_numbers], rows[:, -2], rows[:, -1] = numbers, own, 1
        return rows


class EuclideanBounds(Bounds):
    """|p - q|^2 = |p|^2 + |q|^2 - 2 p.q, which is one matrix product."""

    metric, order = "euclidean", "C"

    def _own_terms(self, numbers: Array, slack: float) -> Array:
        return size_of(numbers, self.metric) * (1 - slack)

    def query_rows(self, queries: Points) -> Array:
        rows = self._rows(queries)
        return np.column_stack([-2 * rows[:, :-2], rows[:, -1], rows[:, -2]])

    def _fill(self, tile: Array, queries: Array, out: Array) -> None:
        np.matmul(tile, queries.T, out=out)


class ManhattanBounds(Bounds):
    """|p - q| = p + q - 2 min(p, q), which leaves one operation and a sum for each pair."""

    metric, order = "manhattan", "F"

    def _own_terms(self, numbers: Array, slack: float) -> Array:
        return np.asarray(numbers.sum(axis=1) - 2 * slack * size_of(numbers, self.metric))

    def query_rows(self, queries: Points) -> Array:
        return self._rows(queries)

    def _fill(self, tile: Array, queries: Array, out: Array) -> None:
        columns = np.ascontiguousarray(tile.T)
        coordinates, minus_two = columns[:-2], np.full(len(columns) - 2, -2, tile.dtype)
        for rows in row_blocks(len(queries), OVERLAP_CELLS // tile.size):
            overlaps = np.minimum(coordinates, queries[rows, :-2, None])
            np.matmul(minus_two, overlaps, out=out.T[rows])
        out += columns[-2, :, None]
        out += queries[:, -2]
