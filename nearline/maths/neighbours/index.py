"""Training rows made ready for search: identical rows merged, and a search method chosen."""

import threading
from dataclasses import dataclass, fields
from math import ceil
from typing import Any

import numpy as np

from nearline.arrays import Array
from nearline.maths.doubledouble import EPSILON
from nearline.maths.matrix import UNSEEN
from nearline.maths.neighbours.choice import make_search, tree_is_faster
from nearline.maths.neighbours.ordering import distinct, spatial_order
from nearline.maths.neighbours.points import POWER, Distance, Points, Search, size_of

# How many roundings can set apart two distances that are equal on paper, for each source:
DISTANCE_ROUNDINGS = 32  # summing the columns, relative to the distance
OFFSET_ROUNDINGS = 2  # storing the cells, relative to the centre that was later subtracted
POSITION_ROUNDINGS = 8  # centring and scaling them, relative to the query's place

# Queries in a block of work. Small blocks are quick to interrupt, large ones worth sending.
MIN_BLOCK, MAX_SCREEN_BLOCK, MAX_TREE_BLOCK = 256, 1024, 4096
MIN_BLOCKS = 8  # so that threads share a small job evenly

_build_lock = threading.Lock()


@dataclass
class Index:
    points: Points  # distinct and centred
    counts: Array  # rows at each point
    sums: Array  # of those rows' targets
    metric: Distance
    offset: float  # how far centring moved the points
    use_tree: bool

    @classmethod
    def build(
        cls,
        rows: Points,
        targets: Array,
        metric: Distance,
        offset: float,
        n_queries: int | None = None,
    ) -> tuple["Index", Array]:
        """The index, and the point at which each row lies.

        It suits about `n_queries` queries, or else as many as there are rows.
        """
        points, owner = rows, np.arange(len(rows))
        if merged := distinct(rows):
            first, owner = merged
            points = rows.take(first)
        use_tree = tree_is_faster(points, metric, n_queries or len(rows))
        if use_tree:
            order = spatial_order(points.numbers)
            points, rank = points.take(order), np.empty_like(order)
            rank[order] = np.arange(len(order))
            owner = rank.take(owner)
        sums = np.column_stack([np.bincount(owner, column) for column in targets.T])
        return cls(points, np.bincount(owner), sums, metric, offset, use_tree), owner

    @property
    def search(self) -> Search:
        """Built on first use, by whichever process does the searching."""
        with _build_lock:
            if not hasattr(self, "_search"):
                self._search = make_search(self.points, self.metric, self.use_tree)
            return self._search

    def __getstate__(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def query(self, queries: Points, count: int) -> tuple[Array, Array, Array]:
        """The nearest points' distances and indices, and a distance that no other is below."""
        starts = queries.starts_of_runs()
        if starts.all():
            sizes, indices, horizon = self.search.query(queries, count)
        else:  # discrete data has runs of identical queries, which need one search each
            found = self.search.query(queries.take(np.flatnonzero(starts)), count)
            sizes, indices, horizon = (part[np.cumsum(starts) - 1] for part in found)
        # An unseen level has no 0/1 column of its own, so it differs from others in one place only.
        unseen = np.sum(queries.codes == UNSEEN, axis=1)
        root = 1 / POWER[self.metric]
        distances = (sizes - unseen[:, None]) ** root
        return distances, indices, np.maximum(horizon - unseen, 0) ** root

    def tie_tolerance(self, queries: Points, distances: Array) -> Array:
        """How far rounding can set apart two distances that are equal on paper."""
        size = size_of(queries.numbers, self.metric) + queries.n_categories
        position = size ** (1 / POWER[self.metric])
        stored = EPSILON * (OFFSET_ROUNDINGS * self.offset + POSITION_ROUNDINGS * position)
        return np.asarray(DISTANCE_ROUNDINGS * EPSILON * distances + stored[:, None])

    def blocks(self, queries: Points) -> list[Array]:
        """The queries of each block of work. They never depend on the number of threads."""
        order = np.arange(len(queries))
        if merged := distinct(queries):  # side by side, identical queries share a search
            order = np.argsort(merged[1], kind="stable")
        order = order[self.search.order(queries.take(order))]
        largest = MAX_TREE_BLOCK if self.use_tree else MAX_SCREEN_BLOCK
        n_blocks = max(1, ceil(len(order) / largest), min(MIN_BLOCKS, len(order) // MIN_BLOCK))
        return np.array_split(order, n_blocks)
