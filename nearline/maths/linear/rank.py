"""Which columns depend on earlier ones, judged left to right."""

import numpy as np

from nearline.arrays import Array

ALIAS_TOLERANCE = 1e-14
_SMALLEST_SOURCE = 1e-8  # of an aliased column's norm: a column that adds less is not named


def rounding_in(sizes: Array, regressions: Array, columns: Array | int) -> Array:
    """The longest residual that rounding could leave, if columns depended exactly on others."""
    return np.asarray(ALIAS_TOLERANCE * (sizes[columns] + sizes @ np.abs(regressions)))


def independent_columns(factor: Array, sizes: Array) -> Array:
    """Positions of the columns whose residual on the kept earlier ones is more than rounding."""
    n_rows, n_columns = factor.shape
    most = min(n_rows, n_columns)
    directions, inverse = np.zeros((most, n_rows)), np.zeros((most, most))
    kept, regression = np.zeros(most, int), np.zeros(n_columns)
    rank = 0
    for column, values in enumerate(factor.T):
        if rank == most:
            break
        earlier = directions[:rank]
        along = earlier @ values
        residual = values - along @ earlier
        correction = earlier @ residual  # Gram-Schmidt needs a second pass to stay orthogonal
        residual -= correction @ earlier
        regression[kept[:rank]] = inverse[:rank, :rank] @ (along + correction)
        length = np.linalg.norm(residual)
        if length > rounding_in(sizes, regression, column):
            directions[rank], kept[rank] = residual / length, column
            inverse[:rank, rank] = -regression[kept[:rank]] / length
            inverse[rank, rank] = 1 / length
            rank += 1
    return kept[:rank]


def without_noise(regressions: Array, aliased: Array, norms: Array, sizes: Array) -> Array:
    """Regressions of aliased columns, with 0 for the columns that are in them only by rounding."""
    noise = _SMALLEST_SOURCE * norms[aliased] + rounding_in(sizes, regressions, aliased)
    return np.where(np.abs(regressions) * norms[:, None] > noise, regressions, 0.0)
