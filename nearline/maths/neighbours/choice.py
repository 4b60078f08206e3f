"""Choosing between trees and the screen. A wrong choice costs time, never a wrong neighbour.

The constants come from timing both searches on 5,000 to 400,000 points in 4 to 20 columns.
"""

import numpy as np

from nearline.arrays import Array
from nearline.maths.neighbours.cells import MAX_TREES, CellSearch, can_number_cells
from nearline.maths.neighbours.ordering import distinct
from nearline.maths.neighbours.points import Distance, Points, Search, size_of
from nearline.maths.neighbours.screen import Screen
from nearline.maths.neighbours.tree import LEAF_SIZE, MAX_COLUMNS, Tree

# In 4, 6, 8 and 10 dimensions a tree's query takes 2.5, 7, 23 and 71 microseconds.
LEAF_GROWTH = 1.8  # so it visits this many times more leaves with each dimension

TREE_NS_PER_COORDINATE = 1  # of the points that a query visits
TREE_BUILD_NS_PER_POINT = 70
SCREEN_NS_PER_QUERY = 10_000
SCREEN_NS_PER_PAIR = 0.02  # of a query and a point; where a tree can compete, most are skipped
SCREEN_NS_PER_PAIR_WITH_LEVELS = 0.4  # tiles are cut by the numbers alone, so few are skipped
SCREEN_HANDICAP = {"euclidean": 1, "manhattan": 3}  # the latter has no matrix product

FULL_CELL = 32  # points, which is enough for most queries to end in their own cell

# For estimating how many dimensions the points fill:
SAMPLE_POINTS, PROBES, PROBED_NEIGHBOURS = 4096, 48, 10
CLUSTER_RADIUS = 3  # times the distance to the last probed neighbour


def make_search(points: Points, metric: Distance, use_tree: bool) -> Search:
    if not use_tree:
        return Screen(points, metric)
    return CellSearch(points, metric) if points.n_categories else Tree(points.numbers, metric)


def tree_is_faster(points: Points, metric: Distance, n_queries: int) -> bool:
    if not 0 < points.n_numbers < MAX_COLUMNS or not _cells_suit(points):
        return False
    affordable = _affordable_visits(points, metric, n_queries)
    if min(len(points), _points_visited(points.n_numbers)) <= affordable:
        return True
    if affordable < LEAF_SIZE:
        return False
    dimensions, cluster_share = _shape_of(points.numbers)
    # Where the points form clusters, a tree scans one cluster at worst.
    return min(_points_visited(dimensions), cluster_share * len(points)) <= affordable


def _affordable_visits(points: Points, metric: Distance, n_queries: int) -> float:
    """How many points a query can visit in each tree, in the time that the screen would take."""
    per_pair = SCREEN_NS_PER_PAIR_WITH_LEVELS if points.n_categories else SCREEN_NS_PER_PAIR
    screen = (SCREEN_NS_PER_QUERY + per_pair * len(points)) * SCREEN_HANDICAP[metric]
    n_trees: int = min(2**points.n_categories, MAX_TREES)
    # The first tree is built about as fast as the screen's tiles.
    building = (n_trees - 1) * len(points) * TREE_BUILD_NS_PER_POINT / n_queries
    return (screen - building) / (n_trees * points.n_numbers * TREE_NS_PER_COORDINATE)


def _cells_suit(points: Points) -> bool:
    if not can_number_cells(points.codes):
        return False
    if 2**points.n_categories <= MAX_TREES:
        return True
    # The trees do not cover every set of mismatches, so the neighbours must be near at hand.
    if (cells := distinct(Points(points.numbers[:, :0], points.codes))) is None:
        return False
    _, cell_of_point = cells
    return bool(np.median(np.bincount(cell_of_point)[cell_of_point]) >= FULL_CELL)


def _points_visited(dimensions: float) -> float:
    return float(LEAF_SIZE * LEAF_GROWTH**dimensions)


def _shape_of(numbers: Array) -> tuple[float, float]:
    """The dimensions that the points fill, and the share of them in a typical point's cluster."""
    sample = numbers[:: 1 + len(numbers) // SAMPLE_POINTS]
    probes = sample[:: 1 + len(sample) // PROBES]
    squares = size_of(sample, "euclidean") - 2 * probes @ sample.T
    squares += size_of(probes, "euclidean")[:, None]
    nearest = np.partition(squares, PROBED_NEIGHBOURS, axis=1)[:, : PROBED_NEIGHBOURS + 1]
    nearest = np.sort(nearest, axis=1)[:, 1:]  # the first is the probe itself
    with np.errstate(all="ignore"):
        # Levina and Bickel's estimate of the intrinsic dimension, from squared distances.
        dimensions = 2 / np.mean(np.log(nearest[:, -1:] / nearest[:, :-1]))
    cluster_share = np.mean(squares <= CLUSTER_RADIUS**2 * nearest[:, -1:])
    return float(np.fmin(dimensions, numbers.shape[1])), float(cluster_share)
