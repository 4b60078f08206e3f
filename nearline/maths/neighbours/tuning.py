"""The error of every k on held-out training rows, of which a large table gives a sample."""

from dataclasses import dataclass

import numpy as np

from nearline.arrays import Array
from nearline.maths.matrix import Matrix
from nearline.maths.neighbours.averaging import Weights, squared_errors
from nearline.maths.neighbours.index import Index
from nearline.maths.neighbours.neighbourhoods import Job
from nearline.maths.neighbours.space import CACHED_CELLS
from nearline.maths.scramble import mix
from nearline.system.threads import row_blocks

Splits = list[tuple[Array, Array]]
SAMPLE_ROWS = 2500  # docs/neighbours.md has what a sample of this size loses
ROUNDED_BITS = 20  # of 52; the last digits of a filled-in number depend on the order of the rows


@dataclass
class Trial:
    """Both methods estimate the sum of squared errors over all held-out rows, for k from 1."""

    index: Index
    owner: Array  # the point at which each row lies
    matrix: Matrix
    targets: Array
    weights: Weights

    def leaving_one_out(self, max_k: int) -> Array:
        rows = self._sample(np.arange(len(self.targets)))
        points = self.owner[rows]
        job = Job(self.index.points.take(points), max_k, self.targets[rows], own_points=points)
        return squared_errors(self.index, job, self.weights) * (len(self.targets) / len(rows))

    def on_splits(self, splits: Splits, max_k: int) -> Array:
        held_out = np.concatenate([test for _, test in splits])
        sample, errors, index = self._sample(held_out), np.zeros(max_k), self.index
        for train, test in splits:
            if not len(rows := test[np.isin(test, sample)]):
                continue
            known, queries = (index.points.take(self.owner[part]) for part in (train, rows))
            inner, _ = Index.build(
                known, self.targets[train], index.metric, index.offset, len(rows)
            )
            errors += squared_errors(inner, Job(queries, max_k, self.targets[rows]), self.weights)
        return errors * (len(held_out) / len(sample))

    def _sample(self, rows: Array) -> Array:
        """Rows that share a key stay together, so that their order never decides between them."""
        if len(rows) <= SAMPLE_ROWS:
            return rows
        keys = _row_keys(self.matrix, self.targets)[rows]
        ordered = np.sort(keys)
        different = ordered[np.append(True, ordered[1:] != ordered[:-1])]
        return np.asarray(rows[keys <= different[:SAMPLE_ROWS][-1]])


def enough_group_splits(splits: Splits, groups: Array) -> Splits:
    """Each split needs an index of its own, and the first few may hold a whole sample of groups."""
    held = np.cumsum([len(np.unique(groups[test])) for _, test in splits])
    return splits[: np.searchsorted(held, SAMPLE_ROWS) + 1]


def _row_keys(matrix: Matrix, targets: Array) -> Array:
    """A hash of each row, which no order of the rows, columns or classes changes."""
    keys = np.zeros(len(targets), np.uint64)
    for table in (matrix.numbers, targets, *(one.codes[:, None] for one in matrix.categories)):
        for span in row_blocks(table.shape[1], max(1, CACHED_CELLS // len(table))):
            columns = np.array(table.T[span], np.float64, order="C")
            # In place of its position, a column is told apart by how many rows hold its minimum.
            salts = mix(np.sum(columns == columns.min(axis=1, keepdims=True), 1, keepdims=True))
            keys += mix((columns.view(np.uint64) >> np.uint64(ROUNDED_BITS)) ^ salts).sum(axis=0)
    return keys
