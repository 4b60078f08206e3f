"""Orthonormal columns for a least-squares problem: by Cholesky where that is safe, else by QR."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from nearline.arrays import Array
from nearline.maths.doubledouble import ALL_SLICES, SLICE_BITS, DoubleDouble, add, multiply
from nearline.maths.gram import blocks_of, total
from nearline.maths.linear.cholesky import inverse_factor
from nearline.maths.linear.problem import ExactBlock, Problem
from nearline.maths.linear.rank import (
    ALIAS_TOLERANCE,
    independent_columns,
    rounding_in,
    without_noise,
)

# Limits on `Factor.amplification`. Cholesky loses as many of a double's 16 digits as it has, and
# QR half as many, so under these a standard error keeps 10.
GRAM_LIMIT = 1e5
QR_LIMIT = 1e10
# Refinement mends the coefficients up to here, and a standard error keeps 7 digits.
LOOSE_GRAM_LIMIT = 1e8
LOOSE_QR_LIMIT = 1e20  # for a fit without standard errors; each step of refinement gains 6 digits
_MOST_QR_WORK = 1e10  # rows x columns²: about a second
_CLEARLY_KEPT = 100  # times the rounding that would alias a column


@dataclass
class Factor:
    """The basis times `inverse` is Q, whose columns are orthonormal."""

    kept: Array
    inverse: Array  # columns x rank; the row of an aliased column is 0
    dependencies: Array  # columns x aliased: each as a combination of the kept earlier ones
    norms: Array
    stages: tuple[Array, Array] | None = None  # their exact product is a better inverse

    @cached_property
    def aliased(self) -> Array:
        return np.delete(np.arange(len(self.inverse)), self.kept)

    @cached_property
    def unit_errors(self) -> Array:
        """The weights' standard errors, if the residuals' were 1."""
        return np.asarray(np.sqrt(np.einsum("ij,ij->i", self.inverse, self.inverse)))

    @cached_property
    def amplification(self) -> float:
        """The sum of the variance inflation factors: about the squared condition number."""
        return float(np.sum((self.unit_errors * self.norms) ** 2))

    def times_inverse(self, matrix: Array) -> Array:
        """matrix @ inverse, for a sparse matrix whose rows may nearly cancel."""
        if self.stages is None:
            return np.asarray(matrix @ self.inverse)
        first, second = self.stages
        high, low = np.zeros((2, len(matrix), first.shape[1]))
        for column, row in zip(matrix.T, first, strict=True):
            at = np.flatnonzero(column)
            term = multiply(DoubleDouble.of(column[at, None]), DoubleDouble.of(row))
            high[at], low[at] = add(DoubleDouble(high[at], low[at]), term)
        return np.asarray(high @ second)


def factorise(problem: Problem, *, predictions_only: bool = False) -> Factor:
    # QR writes out every level, which for thousands of them would take minutes.
    is_qr_slow = problem.source.n_rows * problem.basis.width**2 > _MOST_QR_WORK
    is_loose = predictions_only or (is_qr_slow and bool(problem.source.wide_categories))
    limit = LOOSE_GRAM_LIMIT if is_loose else GRAM_LIMIT
    return _by_cholesky(problem, limit) or _by_qr(problem, predictions_only)


def _by_cholesky(problem: Problem, limit: float) -> Factor | None:
    if problem.is_wide:
        return None
    width, norms, sizes = problem.basis.width, problem.norms, problem.sizes
    kept, inverse = inverse_factor(problem.gram[:width, :width], problem.layout)
    factor = Factor(kept, inverse, np.empty((width, 0)), norms)
    rounding = ALIAS_TOLERANCE * sizes @ factor.unit_errors  # at most, as a share of a residual
    if factor.amplification >= limit or _CLEARLY_KEPT * rounding >= 1:
        return None
    if not len(aliased := factor.aliased):
        return factor

    # The Gram matrix only suggests that these are aliased. The rows themselves must confirm it.
    is_earlier = kept[:, None] < aliased
    regressions = inverse @ np.where(is_earlier, inverse.T @ problem.gram[:width, aliased], 0)
    differences = np.zeros((len(problem.gram), len(aliased)))
    differences[:width] = -regressions
    differences[aliased, np.arange(len(aliased))] = 1
    products, squares = problem.products(lambda block: block.times(differences), len(aliased))
    along = np.where(is_earlier, inverse.T @ products, 0)
    regressions += inverse @ along
    if (squares - np.sum(along**2, axis=0) > rounding_in(sizes, regressions, aliased) ** 2).any():
        return None
    factor.dependencies = without_noise(regressions, aliased, norms, sizes)
    return factor


def _by_qr(problem: Problem, predictions_only: bool) -> Factor:
    width, norms, sizes = problem.basis.width, problem.norms, problem.sizes

    def written_out(rows: slice) -> Array:
        return problem.basis.block(problem.source, rows).dense()

    # A triangle would have no fewer rows than a wide table.
    whole = written_out(slice(None)) if problem.is_wide else _triangle(problem, written_out)
    kept = independent_columns(whole, sizes)
    while True:
        directions, triangle = np.linalg.qr(whole[:, kept])
        inverse, aliased = np.zeros((width, len(kept))), np.delete(np.arange(width), kept)
        inverse[kept] = np.linalg.inv(triangle)
        dependencies = np.zeros((width, len(aliased)))
        if not predictions_only or problem.basis.powered:
            is_earlier = kept[:, None] < aliased
            regressions = inverse @ np.where(is_earlier, directions.T @ whole[:, aliased], 0)
            dependencies = without_noise(regressions, aliased, norms, sizes)
        factor = Factor(kept, inverse, dependencies, norms)
        if factor.amplification < (LOOSE_QR_LIMIT if predictions_only else QR_LIMIT):
            return factor
        correction = _correction(problem, factor)
        # The corrected factor can expose a dependency that QR's own rounding hid.
        still_kept = independent_columns(correction @ triangle, sizes[kept])
        if len(still_kept) == len(kept):
            stages = inverse, np.linalg.inv(correction)
            return Factor(kept, stages[0] @ stages[1], dependencies, norms, stages)
        kept = kept[still_kept]


def _correction(problem: Problem, factor: Factor) -> Array:
    """Factor the nearly orthonormal basis @ inverse, formed exactly: what the first QR lost."""
    inverse = DoubleDouble.of(factor.inverse)
    cancelled_bits = np.log2(factor.amplification * problem.source.n_rows) / 2
    slices = int(np.fmin(ALL_SLICES, np.ceil(cancelled_bits / SLICE_BITS)))
    return _triangle(
        problem,
        lambda rows: ExactBlock(problem.basis, problem.source, rows, slices).times(inverse).high,
    )


def upper_factor(matrix: Array) -> Array:
    """R of its QR factorisation."""
    return np.asarray(np.linalg.qr(matrix, mode="r"))


def _triangle(problem: Problem, block: Callable[[slice], Array]) -> Array:
    """R of the QR factorisation of all blocks, stacked."""
    return total(
        lambda rows: upper_factor(block(rows)),
        blocks_of(problem.source.n_rows, problem.basis.width),
        lambda upper, lower: upper_factor(np.vstack([upper, lower])),
    )
