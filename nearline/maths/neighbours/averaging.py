"""Averaging the targets of the k nearest rows, for one k or for every k at once.

Rows tied with the k-th distance share the remaining weight, which is the average over all
tie-breaks.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from nearline.arrays import Array
from nearline.maths.neighbours.index import Index, spatial_order
from nearline.maths.statistics import top_classes
from nearline.system.threads import map_blocks, row_blocks

Weights = Literal["uniform", "distance"]
_CELLS = 2**20  # bounds the memory of a block, however wide its ties


@dataclass
class Job:
    """One block of queries."""

    queries: Array
    k: int
    weights: Weights
    width: int  # how many points to fetch at first
    targets: Array | None = None  # the truth, when errors are wanted
    own_points: Array | None = None  # for leave-one-out: the point at which each query lies


class _Neighbourhood(NamedTuple):
    """Queries x nearest points, reaching past every tie with the k-th row."""

    distances: Array
    tolerance: Array
    counts: Array
    sums: Array  # has a third axis, for the targets


def predict(index: Index, queries: Array, k: int, weights: Weights) -> tuple[Array, Array]:
    """The averages, and for classes a mask of those still in the lead after the distance rule."""
    order = spatial_order(queries) if index.use_tree else np.arange(len(queries))
    blocks = row_blocks(len(queries), index.block_size)
    width = _first_width(index, queries, k)
    jobs = [Job(queries.take(order[rows], 0), k, weights, width) for rows in blocks]
    averages = np.empty((len(queries), index.sums.shape[1]))
    leading = np.empty(averages.shape, bool)
    for rows, result in zip(blocks, map_blocks(_predict_block, index, jobs), strict=True):
        averages[order[rows]], leading[order[rows]] = result
    return averages, leading


def squared_errors(index: Index, queries: Array, targets: Array, k: int, weights: Weights) -> Array:
    """The sum of squared errors on other rows, for each k from 1."""
    order = spatial_order(queries)
    parts = [order[rows] for rows in row_blocks(len(order), index.block_size)]
    width = _first_width(index, queries, k)
    jobs = [Job(queries.take(part, 0), k, weights, width, targets[part]) for part in parts]
    return np.asarray(np.sum(map_blocks(_error_block, index, jobs), axis=0))


def leave_one_out_errors(
    index: Index, owner: Array, targets: Array, k: int, weights: Weights
) -> Array:
    """The same for the training rows, each predicted from all the others."""
    order = np.argsort(owner, kind="stable")
    parts = [order[rows] for rows in row_blocks(len(order), index.block_size)]
    width = _first_width(index, index.points, k + 1)
    # The queries are in the index already, so they need not travel with the job.
    jobs = [Job(np.empty(0), k, weights, width, targets[part], owner[part]) for part in parts]
    return np.asarray(np.sum(map_blocks(_error_block, index, jobs), axis=0))


def _first_width(index: Index, queries: Array, k: int) -> int:
    """Enough points to hold k rows and, as a sample of the queries suggests, their ties."""
    width = -(-k * len(index.points) // int(index.counts.sum())) + 1
    if len(queries) < 1000:
        return width
    needed = []
    for _, near in _neighbourhoods(index, Job(queries[:: len(queries) // 48], k, "uniform", width)):
        reached = np.cumsum(near.counts, axis=1) >= k
        edge = near.distances[np.arange(len(reached)), reached.argmax(axis=1)]
        needed.append(np.sum(near.distances <= edge[:, None] + near.tolerance, axis=1))
    return int(np.quantile(np.concatenate(needed), 0.9)) + 1


def _predict_block(index: Index, job: Job) -> tuple[Array, Array]:
    averages = np.empty((len(job.queries), index.sums.shape[1]))
    leading = np.ones(averages.shape, bool)
    for rows, near in _neighbourhoods(index, job):
        averages[rows] = shares = _averages(near, np.array([job.k]), job.weights)[:, 0]
        if shares.shape[1] > 1:
            leading[rows] = _leading_classes(near, shares)
    return averages, leading


def _error_block(index: Index, job: Job) -> Array:
    assert job.targets is not None
    total = np.zeros(job.k)
    for rows, near in _neighbourhoods(index, job):
        errors = _averages(near, np.arange(1, job.k + 1), job.weights) - job.targets[rows, None]
        total += np.einsum("ijk,ijk->j", errors, errors)
    return total


def _leading_classes(near: _Neighbourhood, shares: Array) -> Array:
    """The classes with the top vote; among several, those with the nearest neighbour."""
    leading = top_classes(shares)
    tied = np.flatnonzero(leading.sum(axis=1) > 1)
    first = (near.sums[tied] > 0).argmax(axis=1)
    nearest = np.where(leading[tied], near.distances[tied[:, None], first], np.inf)
    margin = near.tolerance[tied[:, None], first]
    leading[tied] = nearest <= nearest.min(axis=1, keepdims=True) + margin
    return leading


def _neighbourhoods(index: Index, job: Job) -> Iterator[tuple[Array, _Neighbourhood]]:
    """Search ever wider, until a clear gap in distance follows each query's k-th row."""
    own = job.own_points
    queries = job.queries if own is None else index.points.take(own, 0)
    n_points, n_targets = index.sums.shape
    width, pending = job.width, np.arange(len(queries))
    while len(pending):
        width = min(width, n_points)
        unsettled = []
        for part in row_blocks(len(pending), max(1, _CELLS // (max(width, job.k) * n_targets))):
            rows = pending[part]
            distances, indices, horizon = _search(index, queries[rows], width)
            counts, sums = index.counts.take(indices), index.sums.take(indices, 0)
            if own is not None and job.targets is not None:
                at, column = np.nonzero(indices == own[rows, None])
                counts[at, column] -= 1
                sums[at, column] -= job.targets[rows[at]]
            near = _Neighbourhood(
                distances, index.tie_tolerance(queries[rows], distances), counts, sums
            )
            certain = np.minimum(distances, horizon[:, None])
            gaps = certain[:, 1:] - certain[:, :-1] > near.tolerance[:, 1:]
            settled = (gaps & (np.cumsum(counts[:, :-1], axis=1) >= job.k)).any(axis=1)
            if width == n_points or settled.all():
                yield rows, near
                continue
            unsettled.append(rows[~settled])
            if settled.any():
                yield rows[settled], _Neighbourhood(*(array[settled] for array in near))
        pending = np.concatenate(unsettled) if unsettled else pending[:0]
        width *= 3


def _search(index: Index, queries: Array, width: int) -> tuple[Array, ...]:
    """Search once for each run of identical queries, as discrete data has many."""
    fresh = np.concatenate([[True], (queries[1:] != queries[:-1]).any(axis=1)])
    if fresh.all():
        return index.search.query(queries, width)
    return tuple(part[np.cumsum(fresh) - 1] for part in index.search.query(queries[fresh], width))


def _averages(near: _Neighbourhood, ks: Array, weights: Weights) -> Array:
    """Queries x ks x targets."""
    distances, tolerance, counts, sums = near
    mass = counts
    if weights == "distance":
        present = counts > 0
        exact = present & (distances <= tolerance)
        inverse = present / np.where(distances > tolerance, distances, np.inf)
        weight = np.where(exact.any(axis=1, keepdims=True), exact, inverse)  # exact matches decide
        mass, sums = counts * weight, sums * weight[:, :, None]

    starts_tie = np.ones((len(counts), counts.shape[1] + 1), bool)
    starts_tie[:, 1:-1] = distances[:, 1:] - distances[:, :-1] > tolerance[:, 1:]
    rows_before, sums_before = _running_totals(counts), _running_totals(sums)
    mass_before = rows_before if mass is counts else _running_totals(mass)
    if starts_tie.all() and (counts == counts[0]).all() and counts.max() == 1:
        ends = np.searchsorted(rows_before[0], ks)  # no ties and no merged rows
        return np.asarray(sums_before[:, ends] / mass_before[:, ends, None])

    # The tie that holds the k-th row spans the points from `low` up to `high`.
    n_queries, n_edges = starts_tie.shape
    edges = np.flatnonzero(starts_tie)
    stride = np.arange(n_queries)[:, None] * (rows_before[:, -1].max() + 1)
    after = np.searchsorted((rows_before + stride).take(edges), ks + stride)
    low, high = edges[after - 1], edges[after]
    taken = (ks - rows_before.take(low)) / (rows_before.take(high) - rows_before.take(low))
    total_mass = mass_before.take(low) * (1 - taken) + mass_before.take(high) * taken
    flat, taken = sums_before.reshape(n_queries * n_edges, -1), taken[:, :, None]
    total = flat.take(low, 0) * (1 - taken) + flat.take(high, 0) * taken
    return np.asarray(total / total_mass[:, :, None])


def _running_totals(values: Array) -> Array:
    """Cumulative sums along the neighbours, starting from 0."""
    totals = np.zeros((len(values), values.shape[1] + 1, *values.shape[2:]), values.dtype)
    np.cumsum(values, axis=1, out=totals[:, 1:])
    return totals
