"""The k nearest of some dense points, for a caller that does its own averaging."""

import numpy as np

from nearline.arrays import Array
from nearline.maths.neighbours.choice import make_search, tree_is_faster
from nearline.maths.neighbours.index import MAX_SCREEN_BLOCK
from nearline.maths.neighbours.neighbourhoods import WIDENING
from nearline.maths.neighbours.points import Points
from nearline.system.threads import map_threads, row_blocks, single_threaded_blas


def nearest(points: Array, queries: Array, k: int) -> tuple[Array, Array]:
    """Euclidean distances and positions of each query's k nearest points, nearest first.

    Which of several equally distant points is taken depends on the order of the points.
    """
    known, asked = (Points.of(np.ascontiguousarray(one, np.float64)) for one in (points, queries))
    sizes, indices = np.empty((len(asked), k)), np.empty((len(asked), k), np.intp)

    def fill(pending: Array) -> None:
        width = k
        while len(pending):
            found = search.query(asked.take(pending), min(width, len(known)))
            sizes[pending], indices[pending] = found.sizes[:, :k], found.indices[:, :k]
            pending = pending[(found.horizon < found.sizes[:, k - 1]) & (width < len(known))]
            width *= WIDENING

    with single_threaded_blas():
        search = make_search(
            known, "euclidean", tree_is_faster(known, "euclidean", max(1, len(asked)))
        )
        order = search.order(asked)
        list(map_threads(fill, [order[rows] for rows in row_blocks(len(asked), MAX_SCREEN_BLOCK)]))
    return np.sqrt(sizes), indices
