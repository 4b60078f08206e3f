"""Search with a library's k-d tree, for numbers that fill few dimensions."""

from functools import cache
from typing import Any

import numpy as np
from threadpoolctl import ThreadpoolController

from nearline.arrays import Array
from nearline.maths.neighbours.ordering import spatial_order
from nearline.maths.neighbours.points import Distance, Found, Points

LEAF_SIZE = 32
MAX_COLUMNS = 127  # that pykdtree takes


@cache
def _openmp() -> Any:
    return ThreadpoolController().select(user_api="openmp")


class Tree:
    def __init__(self, numbers: Array, metric: Distance) -> None:
        self._metric = metric
        if metric == "euclidean":  # the faster library has no other metric
            from pykdtree.kdtree import KDTree

            self._tree: Any = KDTree(numbers, leafsize=LEAF_SIZE)
        else:
            from scipy.spatial import cKDTree

            self._tree = cKDTree(numbers, leafsize=LEAF_SIZE, balanced_tree=False)

    def order(self, queries: Points) -> Array:
        return spatial_order(queries.numbers)

    def query(self, queries: Points, count: int, within: float = np.inf) -> Found:
        """Where fewer than `count` points lie `within` that distance, sizes end in infinity."""
        options = {"k": count, "distance_upper_bound": within}
        if self._metric == "euclidean":
            with _openmp().limit(limits=1):  # the blocks already run on threads
                sizes, indices = self._tree.query(queries.numbers, sqr_dists=True, **options)
        else:
            sizes, indices = self._tree.query(queries.numbers, p=1, **options)
        sizes = sizes.reshape(len(queries), count)
        return Found(sizes, indices.reshape(sizes.shape).astype(np.intp), sizes[:, -1])
