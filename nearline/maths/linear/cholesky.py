"""Inverse Cholesky factors: W with W'GW = I, so that the inverse of G is WW'."""

from contextlib import suppress

import numpy as np

from nearline.arrays import Array
from nearline.maths.matrix import Category, Matrix

# A column's pivot is 1 - R² of its regression on the earlier ones, times its square. Rounding in
# the Gram matrix hides whether one below this share is zero.
SMALLEST_PIVOT = 1e-9
_LEAF = 48  # up to this size, the general inverse costs less than splitting further


def widest_category(layout: Matrix) -> Category | None:
    return max(layout.wide_categories, key=lambda category: category.width, default=None)


def inverse_factor(gram: Array, layout: Matrix) -> tuple[Array, Array]:
    """The columns that clearly add to the earlier ones, and W, with rows of 0 for the others."""
    diagonal, size = np.diag(gram), len(gram)
    if (widest := widest_category(layout)) and diagonal[levels := widest.span].all():
        others = absorb(gram, levels, np.zeros(size))
        # Which of some dependent columns is aliased depends on their order, so then keep that.
        if others.shape[1] + widest.width == size:
            inverse = np.zeros((size, size))
            np.fill_diagonal(inverse[levels, levels], diagonal[levels] ** -0.5)
            inverse[:, np.delete(np.arange(size), levels)] = others
            return np.arange(size), inverse
    return _left_to_right(gram, SMALLEST_PIVOT * diagonal)


def absorb(gram: Array, levels: slice, penalties: Array) -> Array:
    """The other columns of W if a category comes first, with `penalties` on the diagonal of G.

    The category's block is diagonal, so eliminating it only takes each level's mean.
    """
    diagonal, rest = np.diag(gram) + penalties, np.delete(np.arange(len(gram)), levels)
    means = gram[levels, rest] / diagonal[levels, None]
    within = gram[np.ix_(rest, rest)] + np.diag(penalties[rest]) - gram[rest, levels] @ means
    _, inner = _left_to_right(within, SMALLEST_PIVOT * diagonal[rest])
    columns = np.empty((len(gram), inner.shape[1]))
    columns[levels], columns[rest] = -means @ inner, inner
    return columns


def _left_to_right(gram: Array, floors: Array) -> tuple[Array, Array]:
    """Factor the first half, then what it leaves unexplained of the second."""
    size = len(gram)
    if size <= _LEAF:
        with suppress(np.linalg.LinAlgError):
            triangle = np.linalg.cholesky(gram).T
            if (np.diag(triangle) ** 2 > floors).all():
                return np.arange(size), np.linalg.inv(triangle)
        if size == 1:
            return np.arange(0), np.empty((1, 0))

    half = size // 2
    first_kept, first = _left_to_right(gram[:half, :half], floors[:half])
    along = first.T @ gram[:half, half:]
    second_kept, second = _left_to_right(gram[half:, half:] - along.T @ along, floors[half:])
    inverse = np.block(
        [[first, -first @ (along @ second)], [np.zeros((size - half, len(first_kept))), second]]
    )
    return np.concatenate([first_kept, half + second_kept]), inverse
