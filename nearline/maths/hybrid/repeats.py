"""Numbers whose exact values matter, as a year, a price point or a school's mean can.

Rows that share such a value share something that no smooth curve follows. So the number is also
taken as a category, and each value gets an effect of its own.
"""

from dataclasses import dataclass, field, replace

import numpy as np

from nearline.arrays import Array
from nearline.maths.matrix import Category, Matrix
from nearline.maths.ranks import as_codes

MIN_EVIDENCE = 4  # standard errors by which rows with the same value must share their residuals
MAX_VALUES = 400  # of all numbers together, since a solve takes the cube of the columns


@dataclass
class Repeats:
    numbers: list[int] = field(default_factory=list)
    values: list[Array] = field(default_factory=list)  # of each, in order

    @classmethod
    def learn(cls, numbers: Array, residuals: Array) -> "Repeats":
        """The clearest numbers first, each with its commonest values."""
        ordered = np.sort(numbers, axis=0)
        repeating = np.flatnonzero((ordered[1:] == ordered[:-1]).any(axis=0)).tolist()
        evidence = {number: _evidence(numbers[:, number], residuals) for number in repeating}
        found, room = cls(), MAX_VALUES
        for number in sorted(evidence, key=evidence.__getitem__, reverse=True):
            if evidence[number] > MIN_EVIDENCE and room:
                values, counts = np.unique(numbers[:, number], return_counts=True)
                commonest = np.argsort(-counts, kind="stable")[: min(room, np.sum(counts > 1))]
                found.numbers.append(number)
                found.values.append(np.sort(values[commonest]))
                room -= len(commonest)
        return found

    def beside(self, matrix: Matrix) -> Matrix:
        """With one more category for each number. Its last level stands for any other value."""
        categories, start = list(matrix.categories), matrix.n_columns
        for number, values in zip(self.numbers, self.values, strict=True):
            column = matrix.numbers[:, number]
            at = np.searchsorted(values, column)
            codes = np.where(values.take(at, mode="clip") == column, at, len(values))
            categories.append(Category(codes, np.zeros(len(values) + 1), None, start))
            start += len(values) + 1
        return replace(matrix, categories=categories)


def _evidence(column: Array, residuals: Array) -> float:
    """The products of the residuals of every two rows with one value, in standard errors."""
    codes = as_codes(column)

    def over_pairs(values: Array) -> Array:
        sums = [np.sum(np.bincount(codes, output) ** 2) for output in values.T]
        return np.asarray((sums - np.sum(values**2, axis=0)) / 2)

    # The classes' residuals mirror each other, so their errors add up and not their variances.
    error = np.sqrt(np.maximum(over_pairs(residuals**2), 0)).sum()
    return float(over_pairs(residuals).sum() / error) if error else 0.0
