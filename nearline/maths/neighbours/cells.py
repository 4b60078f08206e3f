"""Search with k-d trees among points that also have categories.

A point that differs from the query in a given set of categories lies at the size of its numbers
plus a constant. So each such set has a tree of the numbers, which looks only among the points
that share the query's other levels: its cell. The sets are tried from the smallest up, and
most queries are soon done, because a further mismatch would put a point too far away.
"""

import threading
from functools import cached_property
from itertools import combinations
from math import comb, prod

import numpy as np

from nearline.arrays import Array
from nearline.maths.neighbours.ordering import spatial_order
from nearline.maths.neighbours.points import MISMATCH, Distance, Found, Points, smallest
from nearline.maths.neighbours.screen import Screen
from nearline.maths.neighbours.tree import Tree

MAX_TREES = 16  # each holds a copy of the numbers; four categories need this many at most
MAX_CELL_NUMBER = 2**53  # a double holds each cell's number exactly
CELL_SPACING = 2.0**400  # beyond any distance, yet the square of every cell's place is finite


def most_mismatches(n_categories: int) -> int:
    """How many mismatches the trees cover. A query that needs more goes to the screen."""
    trees = np.cumsum(
        [comb(n_categories, size) for size in range(min(n_categories, MAX_TREES) + 1)]
    )
    return int(np.sum(trees <= MAX_TREES)) - 1


def level_counts(codes: Array) -> list[int]:
    """For each category, with one more for all the levels that no point has."""
    return [int(column.max()) + 2 for column in codes.T]


def can_number_cells(codes: Array) -> bool:
    return prod(level_counts(codes)) <= MAX_CELL_NUMBER


class CellSearch:
    def __init__(self, points: Points, metric: Distance) -> None:
        self._points, self._metric = points, metric
        self._level_counts = np.array(level_counts(points.codes))
        self._trees: dict[tuple[int, ...], Tree] = {}
        self._lock = threading.Lock()

    def order(self, queries: Points) -> Array:
        return spatial_order(queries.numbers)

    def query(self, queries: Points, count: int) -> Found:
        categories = range(queries.n_categories)
        sizes, indices = self._differing_in((), queries, count)
        for mismatches in range(1, len(categories) + 1):
            rows = np.flatnonzero(sizes[:, -1] > MISMATCH * mismatches)
            if not len(rows):
                break
            pending = queries.take(rows)
            if mismatches > most_mismatches(len(categories)):
                horizon = sizes[:, -1].copy()
                sizes[rows], indices[rows], horizon[rows] = self._screen.query(pending, count)
                return Found(sizes, indices, horizon)
            candidates = [(sizes[rows], indices[rows])]
            for different in combinations(categories, mismatches):
                candidates.append(self._differing_in(different, pending, count))
            all_sizes, all_indices = map(np.hstack, zip(*candidates, strict=True))
            sizes[rows], indices[rows] = smallest(all_sizes, all_indices, count)
        return Found(sizes, indices, sizes[:, -1])

    def _differing_in(
        self, different: tuple[int, ...], queries: Points, count: int
    ) -> tuple[Array, Array]:
        """Sizes and indices of the near points that differ in just these categories."""
        with self._lock:
            if different not in self._trees:
                self._trees[different] = Tree(self._in_cells(self._points, different), self._metric)
        placed = Points.of(self._in_cells(queries, different))
        sizes, indices, _ = self._trees[different].query(placed, count, within=CELL_SPACING / 2)
        indices[np.isinf(sizes)] = 0
        for category in different:
            # A point that shares this level too was found by an earlier tree, or is too far.
            sizes[self._points.codes[indices, category] == queries.codes[:, [category]]] = np.inf
        return sizes + MISMATCH * len(different), indices

    def _in_cells(self, points: Points, ignored: tuple[int, ...]) -> Array:
        """The numbers and one more axis, along which the cells lie too far apart to mix."""
        shared = np.delete(np.arange(points.n_categories), ignored)
        if not len(shared):
            return points.numbers
        counts = self._level_counts[shared]
        # Both UNSEEN, which is -1, and any code beyond the points' own become the spare level.
        codes = np.minimum(points.codes[:, shared], counts - 1) % counts
        cells = np.ravel_multi_index(tuple(codes.T), tuple(counts))
        return np.column_stack([points.numbers, cells * CELL_SPACING])

    @cached_property
    def _screen(self) -> Screen:
        return Screen(self._points, self._metric)
