"""The error of every k on held-out training rows, of which a large table gives a sample."""

from dataclasses import dataclass

import numpy as np

from nearline.arrays import Array, Split
from nearline.maths.matrix import Matrix
from nearline.maths.neighbours.averaging import Weights, squared_errors
from nearline.maths.neighbours.index import Index
from nearline.maths.neighbours.neighbourhoods import Job
from nearline.maths.neighbours.ordering import distinct
from nearline.maths.neighbours.points import Points
from nearline.maths.neighbours.sampling import SAMPLE_ROWS, sample_weights


@dataclass
class Trial:
    """Both methods estimate the sum of squared errors over all held-out rows, for k from 1."""

    index: Index
    owner: Array  # the point at which each row lies
    matrix: Matrix
    targets: Array
    weights: Weights

    def leaving_one_out(self, max_k: int) -> Array:
        every = np.arange(len(self.targets))
        rows, stand_for = self._drawn(every, sample_weights(self.matrix, self.targets, every))
        job = Job(self._points(rows), max_k, self.targets[rows], own_points=self.owner[rows])
        return np.asarray(stand_for @ squared_errors(self.index, job, self.weights))

    def on_splits(self, splits: list[Split], max_k: int) -> Array:
        held_out = np.concatenate([test for _, test in splits])
        sample, errors = sample_weights(self.matrix, self.targets, held_out), np.zeros(max_k)
        metric, offset = self.index.metric, self.index.offset
        for train, test in splits:
            rows, stand_for = self._drawn(test, sample)
            if not len(rows):
                continue
            inner, _ = Index.build(
                self._points(train), self.targets[train], metric, offset, n_queries=len(rows)
            )
            job = Job(self._points(rows), max_k, self.targets[rows])
            errors += stand_for @ squared_errors(inner, job, self.weights)
        return errors

    def _points(self, rows: Array) -> Points:
        return self.index.points.take(self.owner[rows])

    def _drawn(self, rows: Array, sample: Array) -> tuple[Array, Array]:
        """Those in the sample, with their weights. One row stands for all that are identical."""
        rows = rows[sample[rows] > 0]
        if merged := distinct(Points(self.targets[rows], self.owner[rows, None])):
            first, copy_of = merged
            return rows[first], np.bincount(copy_of, sample[rows])
        return rows, sample[rows]


def enough_group_splits(splits: list[Split], groups: Array) -> list[Split]:
    """Each split needs an index of its own, and the first few may hold a whole sample of groups."""
    held = np.cumsum([len(np.unique(groups[test])) for _, test in splits])
    return splits[: np.searchsorted(held, SAMPLE_ROWS) + 1]
