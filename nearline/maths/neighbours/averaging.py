"""Averaging the targets of the k nearest rows, for one k or for every k at once.

Rows tied with the k-th distance share the remaining weight, which is the average over all
tie-breaks.
"""

from functools import partial
from typing import Literal

import numpy as np

from nearline.arrays import Array
from nearline.maths.classes import top_classes
from nearline.maths.neighbours.index import Index
from nearline.maths.neighbours.neighbourhoods import Job, Neighbourhood, in_blocks, neighbourhoods

Weights = Literal["uniform", "distance"]


def predict(index: Index, job: Job, weights: Weights) -> tuple[Array, Array]:
    """The averages, and for classes a mask of those still in the lead after the distance rule."""
    averages = np.empty((len(job.queries), index.sums.shape[1]))
    leading = np.empty(averages.shape, bool)
    for rows, result in in_blocks(partial(_predict_block, weights), index, job):
        averages[rows], leading[rows] = result
    return averages, leading


def squared_errors(index: Index, job: Job, weights: Weights) -> Array:
    """Queries x every k from 1 to the job's."""
    squares = np.empty((len(job.queries), job.k))
    for rows, result in in_blocks(partial(_error_block, weights), index, job):
        squares[rows] = result
    return squares


def _predict_block(weights: Weights, index: Index, job: Job) -> tuple[Array, Array]:
    averages = np.empty((len(job.queries), index.sums.shape[1]))
    leading = np.ones(averages.shape, bool)
    for rows, near in neighbourhoods(index, job):
        averages[rows] = shares = _averages(near, np.array([job.k]), weights)[:, 0]
        if shares.shape[1] > 1:
            leading[rows] = _leading_classes(near, shares)
    return averages, leading


def _error_block(weights: Weights, index: Index, job: Job) -> Array:
    assert job.targets is not None
    squares = np.empty((len(job.queries), job.k))
    for rows, near in neighbourhoods(index, job):
        errors = _averages(near, np.arange(1, job.k + 1), weights) - job.targets[rows, None]
        squares[rows] = np.einsum("ijk,ijk->ij", errors, errors)
    return squares


def _leading_classes(near: Neighbourhood, shares: Array) -> Array:
    """The classes with the top vote; among several, those with the nearest neighbour."""
    leading = top_classes(shares)
    tied = np.flatnonzero(leading.sum(axis=1) > 1)
    first = (near.sums[tied] > 0).argmax(axis=1)
    nearest = np.where(leading[tied], near.distances[tied[:, None], first], np.inf)
    margin = near.tolerance[tied[:, None], first]
    leading[tied] = nearest <= nearest.min(axis=1, keepdims=True) + margin
    return leading


def _averages(near: Neighbourhood, ks: Array, weights: Weights) -> Array:
    """Queries x ks x targets."""
    rows_before = _running_totals(near.counts)
    if weights == "uniform":
        mass_before, sums_before = rows_before, _running_totals(near.sums)
    else:
        weight = _inverse_distances(near)
        mass_before = _running_totals(near.counts * weight)
        sums_before = _running_totals(near.sums * weight[:, :, None])

    starts_tie = near.starts_tie()
    if starts_tie.all() and (near.counts == near.counts[0]).all() and near.counts.max() == 1:
        ends = np.searchsorted(rows_before[0], ks)  # no ties and no merged rows
        return np.asarray(sums_before[:, ends] / mass_before[:, ends, None])

    low, high = _tie_of_kth_row(starts_tie, rows_before, ks)
    taken = (ks - rows_before.take(low)) / (rows_before.take(high) - rows_before.take(low))
    mass = mass_before.take(low) * (1 - taken) + mass_before.take(high) * taken
    flat, taken = sums_before.reshape(starts_tie.size, -1), taken[:, :, None]
    total = flat.take(low, 0) * (1 - taken) + flat.take(high, 0) * taken
    return np.asarray(total / mass[:, :, None])


def _inverse_distances(near: Neighbourhood) -> Array:
    """Each point's weight. Where a query has exact matches, they take all of it."""
    present, apart = near.counts > 0, near.distances > near.tolerance
    exact, inverse = present & ~apart, 1 / np.where(present & apart, near.distances, np.inf)
    return np.where(exact.any(axis=1, keepdims=True), exact, inverse)


def _tie_of_kth_row(starts_tie: Array, rows_before: Array, ks: Array) -> tuple[Array, Array]:
    """Queries x ks: where that tie starts and where the next does, as flat positions."""
    edges = np.flatnonzero(starts_tie)
    # Lifting each query's counts above the one before lets one sorted search serve them all.
    lift = np.arange(len(starts_tie))[:, None] * (rows_before[:, -1].max() + 1)
    after = np.searchsorted((rows_before + lift).take(edges), ks + lift)
    return edges[after - 1], edges[after]


def _running_totals(values: Array) -> Array:
    """Cumulative sums along the neighbours, starting from 0."""
    totals = np.zeros((len(values), values.shape[1] + 1, *values.shape[2:]), values.dtype)
    np.cumsum(values, axis=1, out=totals[:, 1:])
    return totals
