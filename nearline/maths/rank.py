"""Which columns depend on earlier ones, judged left to right on a triangular factor."""

import numpy as np

from nearline.arrays import Array

ALIAS_TOLERANCE = 1e-14


def independent_columns(factor: Array, sizes: Array) -> Array:
    """Positions of the columns to keep.

    With c the regression of column j on the kept earlier columns, j is aliased when
    |residual| <= tolerance * (sizes[j] + sum |c_i| sizes[i]): rounding alone could explain it.
    """
    n_rows, n_columns = factor.shape
    most = min(n_rows, n_columns)
    directions, inverse = np.zeros((most, n_rows)), np.zeros((most, most))
    kept: list[int] = []
    for column, values in enumerate(factor.T):
        rank = len(kept)
        if rank == most:
            break
        earlier = directions[:rank]
        along = earlier @ values
        residual = values - along @ earlier
        correction = earlier @ residual  # Gram-Schmidt needs a second pass to stay orthogonal
        residual -= correction @ earlier
        regression = inverse[:rank, :rank] @ (along + correction)
        length = np.linalg.norm(residual)
        if length > ALIAS_TOLERANCE * (sizes[column] + np.abs(regression) @ sizes[kept]):
            directions[rank] = residual / length
            inverse[:rank, rank], inverse[rank, rank] = -regression / length, 1 / length
            kept.append(column)
    return np.array(kept, int)


def dependencies(factor: Array, kept: Array, aliased: Array, sizes: Array) -> Array:
    """Each aliased column as a combination of the kept earlier ones, less rounding noise."""
    directions, triangle = np.linalg.qr(factor[:, kept])
    along = (directions.T @ factor[:, aliased]) * (kept[:, None] < aliased)
    weights = np.linalg.solve(triangle, along)
    norms = np.linalg.norm(factor, axis=0)
    noise = 1e-8 * norms[aliased] + ALIAS_TOLERANCE * (
        sizes[aliased] + sizes[kept] @ np.abs(weights)
    )
    return np.where(np.abs(weights) * norms[kept, None] > noise, weights, 0.0)
