"""A bounded sample of rows for estimating squared errors, whatever the order of the rows.

Unusual rows make most of the errors, so they are likelier to be drawn, and then count for less.
This is priority sampling, with a hash of each row in place of a random number.
"""

import numpy as np

from nearline.arrays import Array
from nearline.maths.columns import column_blocks
from nearline.maths.matrix import Matrix
from nearline.maths.row_keys import row_keys

SAMPLE_ROWS = 2000  # docs/neighbours.md has what a sample of this size loses


def sample_weights(matrix: Matrix, targets: Array, rows: Array) -> Array:
    """How many of `rows` each row of the table stands for: 0 unless it is drawn.

    Identical rows are drawn together, and count as one towards the size of the sample.
    """
    weights = np.zeros(len(targets))
    if len(rows) <= SAMPLE_ROWS:
        weights[rows] = 1
        return weights
    importance = (1 + _unusualness(matrix.numbers) + _unusualness(targets))[rows]
    draws = row_keys(matrix, targets)[rows] / 2.0**64 / importance
    different = np.unique(draws)
    threshold = different[SAMPLE_ROWS] if len(different) > SAMPLE_ROWS else np.inf
    chance = np.minimum(1, threshold * importance)
    weights[rows] = np.where(draws < threshold, 1 / chance, 0)
    return weights


def _unusualness(table: Array) -> Array:
    """Each row's mean squared z-score."""
    total = np.zeros(len(table))
    for _, columns in column_blocks(table):
        # Less its minimum, a constant column is exactly 0, and no rounding passes for a spread.
        columns -= columns.min(axis=1, keepdims=True)
        squares = (columns - columns.mean(axis=1, keepdims=True)) ** 2
        variances = squares.mean(axis=1, keepdims=True)
        total += (squares / np.where(variances > 0, variances, 1)).sum(axis=0)
    return total / max(1, table.shape[1])
