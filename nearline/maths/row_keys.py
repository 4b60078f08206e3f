"""A hash of each row of a fit, for choices that must not depend on the order of the rows."""

import numpy as np

from nearline.arrays import Array
from nearline.maths.columns import CACHED_CELLS
from nearline.maths.matrix import Matrix
from nearline.maths.scramble import mix
from nearline.system.threads import map_threads, row_blocks

ROUNDED_BITS = 20  # of 52; the last digits of a filled-in number depend on the order of the rows


def row_keys(matrix: Matrix, targets: Array) -> Array:
    """Unsigned 64-bit keys, which the order of the columns or classes does not change either.

    So rows can share a key that differ only in the last digits, or by swapping two like columns.
    """
    tables = matrix.numbers, targets, *(one.codes[:, None] for one in matrix.categories)
    # In place of its position, a column is told apart by how many rows hold its minimum.
    salts = [mix(np.sum(table == table.min(axis=0), axis=0)) for table in tables]

    def keys_of(rows: slice) -> Array:
        keys = np.zeros(rows.stop - rows.start, np.uint64)
        for table, salt in zip(tables, salts, strict=True):
            bits = np.array(table[rows].T, np.float64, order="C").view(np.uint64)
            keys += mix((bits >> np.uint64(ROUNDED_BITS)) ^ salt[:, None]).sum(axis=0)
        return keys

    blocks = row_blocks(len(targets), CACHED_CELLS // max(matrix.numbers.shape[1], 1))
    return np.concatenate(list(map_threads(keys_of, blocks)))
