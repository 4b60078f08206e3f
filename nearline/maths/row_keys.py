"""A hash of each row of a fit, for choices that must not depend on the order of the rows."""

import numpy as np

from nearline.arrays import Array
from nearline.maths.columns import column_blocks
from nearline.maths.matrix import Matrix
from nearline.maths.scramble import mix

ROUNDED_BITS = 20  # of 52; the last digits of a filled-in number depend on the order of the rows


def row_keys(matrix: Matrix, targets: Array) -> Array:
    """Unsigned 64-bit keys, which the order of the columns or classes does not change either.

    So rows can share a key that differ only in the last digits, or by swapping two like columns.
    """
    keys = np.zeros(len(targets), np.uint64)
    for table in (matrix.numbers, targets, *(one.codes[:, None] for one in matrix.categories)):
        for _, columns in column_blocks(table):
            # In place of its position, a column is told apart by how many rows hold its minimum.
            at_minimum = np.sum(columns == columns.min(axis=1, keepdims=True), axis=1)
            bits = columns.view(np.uint64) >> np.uint64(ROUNDED_BITS)
            keys += mix(bits ^ mix(at_minimum)[:, None]).sum(axis=0)
    return keys
