"""Finding each query's k nearest rows, together with every row that ties with the k-th."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from math import ceil
from typing import NamedTuple, TypeVar

import numpy as np

from nearline.arrays import Array
from nearline.maths.neighbours.index import Index
from nearline.maths.neighbours.points import Points
from nearline.system.threads import map_blocks, row_blocks

Result = TypeVar("Result")
BLOCK_ENTRIES = 2**20  # bounds the memory of a block, however wide its ties
WIDENING = 3  # each further search fetches this many times more points
PROBES = 48  # queries that show how wide the ties are
MIN_PROBED_JOB = 20 * PROBES  # on fewer queries, probing would not pay
SETTLED_AT_ONCE = 0.9  # the share of queries that the first search should be wide enough for


@dataclass
class Job:
    queries: Points
    k: int
    targets: Array | None = None  # the truth, where it is known
    own_points: Array | None = None  # to leave each query's own row out: the point where it lies
    width: int = 0  # how many points to fetch at first

    def take(self, rows: Array, width: int) -> "Job":
        targets = None if self.targets is None else self.targets[rows]
        own_points = None if self.own_points is None else self.own_points[rows]
        return Job(self.queries.take(rows), self.k, targets, own_points, width)


class Neighbourhood(NamedTuple):
    """Queries x nearest points, reaching past every tie with the k-th row."""

    indices: Array
    distances: Array
    tolerance: Array
    counts: Array
    sums: Array  # has a third axis, for the targets

    def starts_tie(self) -> Array:
        """Queries x (points + 1): whether a clear gap precedes each point. One ends the row."""
        starts = np.ones((len(self.counts), self.counts.shape[1] + 1), bool)
        starts[:, 1:-1] = self.distances[:, 1:] - self.distances[:, :-1] > self.tolerance[:, 1:]
        return starts


def in_blocks(
    work: Callable[[Index, Job], Result], index: Index, job: Job
) -> Iterator[tuple[Array, Result]]:
    """Each block's queries and its result, from threads or a cluster."""
    blocks, width = index.blocks(job.queries), _first_width(index, job)
    jobs = [job.take(rows, width) for rows in blocks]
    return zip(blocks, map_blocks(work, index, jobs), strict=True)


def neighbourhoods(index: Index, job: Job) -> Iterator[tuple[Array, Neighbourhood]]:
    """Search ever wider, until a clear gap in distance follows each query's k-th row."""
    n_points, n_targets = index.sums.shape
    width, pending = job.width, np.arange(len(job.queries))
    while len(pending):
        width, unsettled = min(width, n_points), []
        for part in row_blocks(len(pending), BLOCK_ENTRIES // (max(width, job.k) * n_targets)):
            rows = pending[part]
            near, settled = _search(index, job.take(rows, width))
            unsettled.append(rows[~settled])
            if settled.all():
                yield rows, near
            elif settled.any():
                yield rows[settled], Neighbourhood(*(array[settled] for array in near))
        width, pending = WIDENING * width, np.concatenate(unsettled)


def _search(index: Index, job: Job) -> tuple[Neighbourhood, Array]:
    """The nearest points, and a mask of the queries that need no more."""
    distances, indices, horizon = index.query(job.queries, job.width)
    counts, sums = index.counts.take(indices), index.sums.take(indices, 0)
    if job.own_points is not None and job.targets is not None:
        query, column = np.nonzero(indices == job.own_points[:, None])
        counts[query, column] -= 1
        sums[query, column] -= job.targets[query]
    tolerance = index.tie_tolerance(job.queries, distances)
    certain = np.minimum(distances, horizon[:, None])
    gaps = certain[:, 1:] - certain[:, :-1] > tolerance[:, 1:]
    settled = (gaps & (np.cumsum(counts[:, :-1], axis=1) >= job.k)).any(axis=1)
    near = Neighbourhood(indices, distances, tolerance, counts, sums)
    return near, np.asarray(settled | (job.width == len(index.points)))


def _first_width(index: Index, job: Job) -> int:
    """Enough points to hold k rows and, as a sample of the queries suggests, their ties."""
    n_rows = job.k if job.own_points is None else job.k + 1
    width = ceil(n_rows / float(index.counts.mean())) + 1
    if len(job.queries) < MIN_PROBED_JOB:
        return width
    probes, needed = np.arange(0, len(job.queries), len(job.queries) // PROBES), []
    for _, near in neighbourhoods(index, job.take(probes, width)):
        reached = np.cumsum(near.counts, axis=1) >= job.k
        edge = near.distances[np.arange(len(reached)), reached.argmax(axis=1)]
        needed.append(np.sum(near.distances <= edge[:, None] + near.tolerance, axis=1))
    return int(np.quantile(np.concatenate(needed), SETTLED_AT_ONCE)) + 1
