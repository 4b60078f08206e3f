"""The inverse of a positive definite matrix, as a triangular root.

SciPy has this, but importing it takes longer than most fits do. Unlike `linear/cholesky.py`, which
must find the dependent columns, this can factor the whole matrix at once.
"""

import numpy as np

from nearline.arrays import Array

JITTER = 1e-10  # of the diagonal: more than a Gram matrix's rounding, so equal columns do no harm
_SMALL = 32  # up to this size a general inverse is quicker than halving


def inverse_root(matrix: Array) -> Array:
    """The lower triangular R for which R'R is the inverse. Overwrites `matrix`."""
    np.fill_diagonal(matrix, matrix.diagonal() * (1 + JITTER))
    lower = np.linalg.cholesky(matrix)
    _invert(lower)
    return lower


def _invert(lower: Array) -> None:
    """In place and by halves, so that nearly all of the work is matrix products."""
    if len(lower) <= _SMALL:
        lower[:] = np.linalg.inv(lower)
        return
    half = len(lower) // 2
    first, corner, second = lower[:half, :half], lower[half:, :half], lower[half:, half:]
    _invert(first)
    _invert(second)
    corner[:] = -(second @ corner @ first)
