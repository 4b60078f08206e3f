"""Least squares: factorise, solve, refine."""

from dataclasses import dataclass

import numpy as np

from nearline.arrays import Array
from nearline.maths.doubledouble import ALL_SLICES, EPSILON
from nearline.maths.linear.expansion import Expansion
from nearline.maths.linear.factorisation import GRAM_LIMIT, QR_LIMIT, Factor, factorise
from nearline.maths.linear.fit import Inferable, term_spreads
from nearline.maths.linear.problem import Problem
from nearline.maths.linear.refinement import Refinement
from nearline.maths.matrix import Matrix

_LARGEST_PERFECT_RESIDUAL = 1e-12  # of the target's spread, however coarse the features' rounding


@dataclass
class Solution(Inferable):
    residual_squares: Array  # exactly 0 for a fit that is perfect within rounding
    total_squares: Array  # about the mean
    uncentred_squares: Array
    koenker: float  # n R² of the squared residuals on the terms, for a single target

    @property
    def residual_df(self) -> int:
        return self.n_rows - len(self.kept)

    @property
    def residual_variance(self) -> float:
        return float(self.residual_squares[0] / self.residual_df) if self.residual_df else np.nan


def solve(problem: Problem, *, predictions_only: bool = False) -> Solution:
    """Fit each target column. `predictions_only` skips work that predictions cannot show."""
    basis, n_rows, shift = problem.basis, problem.source.n_rows, problem.target_shift
    factor = factorise(problem, predictions_only=predictions_only)
    expansion = Expansion(basis, factor.kept, factor.dependencies)
    fit, koenker = Refinement(problem, factor, expansion), 0.0

    slices = 0 if predictions_only else fit.slices_needed()
    if factor.amplification >= QR_LIMIT:
        slices = ALL_SLICES
    if slices:
        fit.refine_exactly(slices)
    elif factor.amplification >= GRAM_LIMIT:
        fit.plain_step(*problem.products(fit.residuals, len(shift)))
    if not predictions_only:
        products, squares, koenker = _last_pass(problem, factor, fit)
        if not slices:
            fit.plain_step(products, squares)

    total_squares, uncentred_squares = _target_squares(problem)
    from_features = np.minimum(
        EPSILON * problem.sizes @ np.abs(fit.weights.high),
        _LARGEST_PERFECT_RESIDUAL * np.sqrt(total_squares),
    )
    rounding = EPSILON * np.sqrt(uncentred_squares) + from_features
    is_perfect = (fit.residual_squares <= rounding**2) | (len(factor.kept) == n_rows)
    return Solution(
        basis=basis,
        n_rows=n_rows,
        means=problem.means,
        spreads=term_spreads(problem),
        target_shift=shift,
        weights=fit.weights.high,
        coefficients=fit.coefficients if predictions_only else expansion.exact(fit.weights, shift),
        inverse=factor.inverse,
        amplification=factor.amplification,
        kept=factor.kept,
        dependencies=factor.dependencies,
        mixed=expansion.mixed,
        mixed_roots=factor.times_inverse(expansion.mixing),
        residual_squares=np.where(is_perfect, 0.0, fit.residual_squares),
        total_squares=total_squares,
        uncentred_squares=uncentred_squares,
        koenker=koenker,
    )


def _last_pass(problem: Problem, factor: Factor, fit: Refinement) -> tuple[Array, Array, float]:
    """The residuals' products and squares, and from the same pass Koenker's statistic."""
    n_rows, count = problem.targets.shape
    variance = fit.residual_squares[0] / n_rows

    def with_relative_squares(block: Matrix) -> Array:
        # Written in place, since on a narrow table each temporary adds to the pass.
        columns = np.empty((block.n_rows, count + 1), order="F")
        columns[:, :count] = fit.residuals(block)
        relative = np.square(columns[:, 0], out=columns[:, count])
        relative *= 1 / variance
        relative -= 1
        return columns

    products, squares = problem.products(with_relative_squares, count + 1)
    explained = np.sum((products[:, -1] @ factor.inverse) ** 2) / squares[-1]
    return products[:, :-1], squares[:-1], float(np.nan_to_num(n_rows * explained, posinf=0))


def _target_squares(problem: Problem) -> tuple[Array, Array]:
    """About the mean, and about 0."""
    n_rows, width = problem.source.n_rows, problem.basis.width
    squares = problem.moments.squares[width:]
    if not problem.basis.intercept:
        return n_rows * problem.targets.var(axis=0), squares
    offsets = problem.moments.with_first[width:] / n_rows
    centred = np.maximum(squares - n_rows * offsets**2, 0)
    return centred, centred + n_rows * (problem.target_shift + offsets) ** 2
