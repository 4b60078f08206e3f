"""Filling blanks with their expected value, given everything else in their row.

A constant such as the median breaks the correlations between columns, so that other terms pick up
the effect of the one that is missing. Here each incomplete column is regressed on the complete
ones, and what that leaves is predicted from the incomplete columns that the row does have.
"""

from dataclasses import dataclass, replace

import numpy as np

from nearline.arrays import Array
from nearline.maths.gram import gram
from nearline.maths.matrix import Matrix
from nearline.system.threads import row_blocks

_BLOCK_CELLS = 2**20
_LEAST_VARIANCE = 1e-6  # of any combination of standardised residuals


@dataclass
class Imputer:
    centre: Array  # of the complete numbers
    weights: Array  # (intercept and complete columns) x incomplete columns
    spread: Array  # of each column's residuals
    precision: Array  # the inverse of the residuals' correlations
    low: Array  # a filled value stays within the training range, and so in any term's domain
    high: Array

    @classmethod
    def learn(cls, known: Matrix, values: Array) -> "Imputer":
        centre, blank = known.numbers.mean(axis=0), np.isnan(values)
        known = _with_intercept(known, centre)
        weights = _regressions(known, values)
        residuals = values - known.times(weights)
        spread = np.sqrt(np.nanmean(residuals**2, axis=0))
        spread[spread == 0] = 1
        precision = _precision(np.where(blank, 0, residuals / spread), ~blank)
        low, high = np.nanmin(values, axis=0), np.nanmax(values, axis=0)
        return cls(centre, weights, spread, precision, low, high)

    def fill(self, known: Matrix, values: Array) -> Array:
        expected, blank = _with_intercept(known, self.centre).times(self.weights), np.isnan(values)
        pulls = np.where(blank, 0, (values - expected) / self.spread) @ self.precision
        counts = blank.sum(axis=1)
        # Rows with equally many blanks are solved in one batch, whichever columns they lack.
        for count in np.unique(counts[counts > 0]):
            alike = np.flatnonzero(counts == count)
            for part in row_blocks(len(alike), _BLOCK_CELLS // count**2):
                rows = alike[part, None]
                columns = np.nonzero(blank[alike[part]])[1].reshape(-1, count)
                systems = self.precision[columns[:, :, None], columns[:, None, :]]
                residuals = -np.linalg.solve(systems, pulls[rows, columns, None])[:, :, 0]
                expected[rows, columns] += residuals * self.spread[columns]
        return np.where(blank, np.clip(expected, self.low, self.high), values)


def _regressions(known: Matrix, values: Array) -> Array:
    """Each column's weights, from the rows that have it."""
    blank, means = np.isnan(values), np.nanmean(values, axis=0)
    whole, products = gram(known), known.transposed_times(np.where(blank, 0, values - means))
    lengths = np.sqrt(np.where(np.diag(whole) > 0, np.diag(whole), 1))
    # The ridge penalty of a prior under which the columns together explain about half.
    penalty = np.eye(known.n_columns) * known.n_columns / known.n_rows
    penalty[0, 0] = 0
    weights = np.empty(products.shape)
    for column, rows in enumerate(blank.T):
        present = whole - gram(known.take(np.flatnonzero(rows)))
        system = present / np.outer(lengths, lengths) + penalty
        weights[:, column] = np.linalg.solve(system, products[:, column] / lengths) / lengths
    weights[0] += means
    return weights


def _precision(residuals: Array, present: Array) -> Array:
    """From the rows that each pair of columns shares. Blank residuals are 0."""
    present = present.astype(np.float64)
    shared, squares = present.T @ present, (residuals**2).T @ present
    lengths = np.sqrt(squares * squares.T)
    correlations = residuals.T @ residuals / np.where(lengths > 0, lengths, 1)
    correlations *= shared / (shared + len(shared))  # a few shared rows show little
    np.fill_diagonal(correlations, 1)
    # Pairs from different rows need not agree. A negative variance shows the size of that noise.
    variances, axes = np.linalg.eigh(correlations)
    floor = max(_LEAST_VARIANCE, -2 * variances[0])
    return np.asarray(axes / np.maximum(variances, floor) @ axes.T)


def _with_intercept(matrix: Matrix, centre: Array) -> Matrix:
    numbers = np.column_stack([np.ones(matrix.n_rows), matrix.numbers - centre])
    categories = [replace(one, start=one.start + 1) for one in matrix.categories]
    return Matrix(numbers, np.append(0, matrix.positions + 1), categories)
