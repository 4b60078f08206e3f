"""Naming the training rows that a prediction comes from."""

import numpy as np

from nearline.arrays import Array
from nearline.maths.neighbours.index import Index
from nearline.maths.neighbours.neighbourhoods import Job, in_blocks, neighbourhoods
from nearline.maths.neighbours.points import ranges


def nearest_labels(index: Index, job: Job, owner: Array, labels: Array) -> Array:
    """Queries x k: the nearest rows' labels. Of equally distant rows, the lowest come first."""
    by_point, starts = labels[np.lexsort((labels, owner))], np.cumsum(index.counts) - index.counts
    found = np.empty((len(job.queries), job.k), labels.dtype)
    for block, parts in in_blocks(_points_and_ties, index, job):
        for rows, points, ties in parts:
            lengths = np.minimum(index.counts[points], job.k)
            candidates = by_point[ranges(starts[points].ravel(), lengths.ravel())]
            per_query = lengths.sum(axis=1)
            query = np.repeat(np.arange(len(rows)), per_query)
            order = np.lexsort((candidates, np.repeat(ties, lengths.ravel()), query))
            first = np.cumsum(per_query) - per_query
            found[block[rows]] = candidates[order[first[:, None] + np.arange(job.k)]]
    return found


def _points_and_ties(index: Index, job: Job) -> list[tuple[Array, Array, Array]]:
    """Some queries at a time, with their nearest points and the rank of each point's tie."""
    return [
        (rows, near.indices, np.cumsum(near.starts_tie()[:, :-1], axis=1))
        for rows, near in neighbourhoods(index, job)
    ]
