"""Search with a library's k-d tree."""

from functools import cache
from typing import Any

import numpy as np
from threadpoolctl import ThreadpoolController

from nearline.arrays import Array
from nearline.maths.neighbours.search import Found, Metric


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
