"""The k nearest of some dense points, for a caller that does its own averaging."""

import numpy as np

from nearline.arrays import Array
from nearline.maths.neighbours.index import _tree_is_faster
from nearline.maths.neighbours.screen import EuclideanScreen
from nearline.maths.neighbours.tree import TreeSearch
from nearline.system.threads import map_threads, row_blocks, single_threaded_blas


def nearest(points: Array, queries: Array, k: int) -> tuple[Array, Array]:
    """Euclidean distances and positions of each query's k nearest points, nearest first.

    Which of several equally distant points is taken depends on the order of the points.
    """
    points = np.ascontiguousarray(points, np.float64)
    queries = np.ascontiguousarray(queries, np.float64)
    distances, indices = np.empty((len(queries), k)), np.empty((len(queries), k), np.intp)

    def fill(block: slice) -> None:
        pending, width = np.arange(block.start, block.stop), k + 1
        while len(pending):
            found = search.query(queries[pending], min(width, len(points)))
            distances[pending], indices[pending] = found.distances[:, :k], found.indices[:, :k]
            pending = pending[(found.horizon < found.distances[:, k - 1]) & (width < len(points))]
            width *= 3

    with single_threaded_blas():
        use_tree = _tree_is_faster(points, "euclidean")
        search = TreeSearch(points, "euclidean") if use_tree else EuclideanScreen(points)
        list(map_threads(fill, row_blocks(len(queries), 1024)))
    return distances, indices
