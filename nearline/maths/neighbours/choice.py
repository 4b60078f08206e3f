"""Choosing between trees and the screen, by the time that each would take.

The times are in nanoseconds, fitted to both searches on normal points in 2 to 16 dimensions.
Only their ratios matter, and a wrong choice costs time, never a wrong neighbour.
"""

from dataclasses import dataclass

import numpy as np

from nearline.arrays import Array
from nearline.maths.neighbours.cells import MAX_TREES, CellSearch, can_number_cells
from nearline.maths.neighbours.levels import common_columns
from nearline.maths.neighbours.ordering import distinct
from nearline.maths.neighbours.points import Metric, Points, Search, size_of
from nearline.maths.neighbours.screen import Screen
from nearline.maths.neighbours.tree import LEAF_SIZE, Tree


@dataclass
class Times:
    tree_coordinate: float  # of a point in a leaf that a query visits
    screen_column: float  # for each pair of a query and a point


TIMES = {"euclidean": Times(1.0, 0.013), "manhattan": Times(3.0, 0.1)}
TREE_QUERY = 1000  # beside the leaves
TREE_BUILD = 80  # for each point
SCREEN_QUERY = 4000  # choosing and measuring the candidates
SCREEN_PAIR = 0.1  # beside the columns
SCREEN_BUILD = 4  # for each point and column
LEAF_GROWTH = 1.83  # a query visits this many times more leaves with each dimension
MAX_TREE_COLUMNS = 100  # pykdtree takes up to 127
FEW_COLUMNS = 5  # too few to need an estimate of the dimensions that they fill

SAMPLE_POINTS, PROBES, PROBED_NEIGHBOURS = 4096, 48, 10
CLUSTER_RADIUS = 3  # times the distance to the last probed neighbour
FULL_CELL = 32  # points, which is enough for most queries to end in their own cell


def make_search(points: Points, metric: Metric, use_tree: bool) -> Search:
    if not use_tree:
        return Screen(points, metric)
    return CellSearch(points, metric) if points.n_categories else Tree(points.numbers, metric)


def tree_is_faster(points: Points, metric: Metric, n_queries: int) -> bool:
    if not 0 < points.n_numbers <= MAX_TREE_COLUMNS or not _cells_suit(points):
        return False
    times, sample = TIMES[metric], points.block(slice(0, None, 1 + len(points) // SAMPLE_POINTS))
    columns = points.n_numbers + common_columns(sample.codes)
    screen_query = SCREEN_QUERY + len(points) * (SCREEN_PAIR + columns * times.screen_column)
    screen = len(points) * columns * SCREEN_BUILD + n_queries * screen_query

    n_trees = min(2**points.n_categories, MAX_TREES)
    coordinates = _points_visited(sample.numbers, len(points)) * points.n_numbers
    tree_query = TREE_QUERY + coordinates * times.tree_coordinate
    # Between one tree and all of them answer a query.
    trees = n_trees * len(points) * TREE_BUILD + n_queries * np.sqrt(n_trees) * tree_query
    return bool(trees < screen)


def _cells_suit(points: Points) -> bool:
    """With many categories, the trees cover only queries that find neighbours near their cell."""
    if not can_number_cells(points.codes):
        return False
    if 2**points.n_categories <= MAX_TREES:
        return True
    merged = distinct(Points(points.numbers[:, :0], points.codes))
    return merged is not None and bool(np.median(np.bincount(merged[1])[merged[1]]) >= FULL_CELL)


def _points_visited(sample: Array, n_points: int) -> float:
    """By one query of a tree. That grows with the dimensions that the points fill."""
    width = sample.shape[1]
    if width <= FEW_COLUMNS or len(sample) <= PROBES:
        return float(min(n_points, LEAF_SIZE * LEAF_GROWTH**width))
    probes = sample[:: len(sample) // PROBES]
    squares = size_of(sample, "euclidean") - 2 * probes @ sample.T
    squares += size_of(probes, "euclidean")[:, None]
    nearest = np.partition(squares, PROBED_NEIGHBOURS, axis=1)[:, : PROBED_NEIGHBOURS + 1]
    nearest = np.sort(nearest, axis=1)[:, 1:]  # the first is the probe itself
    with np.errstate(all="ignore"):
        # Levina and Bickel's estimate of the intrinsic dimension, from squared distances.
        filled = np.fmin(width, 2 / np.mean(np.log(nearest[:, -1:] / nearest[:, :-1])))
    # Where the points form clusters, a tree scans one cluster at worst.
    cluster = n_points * np.mean(squares <= CLUSTER_RADIUS**2 * nearest[:, -1:])
    return float(min(LEAF_SIZE * LEAF_GROWTH**filled, cluster))
