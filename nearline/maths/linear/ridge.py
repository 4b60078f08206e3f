"""Ridge regression: least squares plus penalty x |standardised slopes|², at many penalties."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from nearline.arrays import Array
from nearline.maths.doubledouble import EPSILON
from nearline.maths.gram import total
from nearline.maths.linear.cholesky import absorb, inverse_factor, widest_category
from nearline.maths.linear.fit import Fit, term_spreads
from nearline.maths.linear.problem import Problem
from nearline.maths.matrix import Category, Matrix

# For a block: its fit as rows x penalties x targets, and if asked, leverages as rows x penalties.
Evaluation = Callable[[Matrix, bool], tuple[Array, Array | float]]
_EIGH_WORK = 10  # times size³, in multiply-adds of a matrix product


def candidate_penalties(n_rows: int) -> Array:
    """Four to a decade, from next to nothing to one that flattens the fit."""
    return np.asarray(10.0 ** np.arange(-3, np.log10(n_rows) + 2.25, 0.25))


def penalty_units(problem: Problem, is_measured: Array) -> Array:
    """The unit in which each slope is penalised: a standard deviation, or 1 for a 0/1 column."""
    basis, spreads = problem.basis, problem.spreads[1:]
    varies = spreads > 2 * EPSILON * np.abs(basis.centre * basis.scale)
    return np.where(is_measured & varies, spreads, 1.0)


def principal_axes(problem: Problem, units: Array) -> tuple[Array, Array]:
    """The sums of squares of the slopes' principal components, and their weights on the basis."""
    width, means = problem.basis.width, problem.means[1:] / units
    if problem.is_wide:  # XX' has the same eigenvalues as X'X, and is smaller
        whole = problem.basis.block(problem.source, slice(None)).dense()
        centred = whole[:, 1:] / units - means
        squares, scores = np.linalg.eigh(centred @ centred.T)
        is_real = squares > EPSILON * width * squares[-1]
        squares, axes = squares[is_real], centred.T @ scores[:, is_real] / np.sqrt(squares[is_real])
    else:
        scaled = problem.gram[1:width, 1:width] / np.outer(units, units)
        squares, axes = np.linalg.eigh(scaled - problem.source.n_rows * np.outer(means, means))
    return np.maximum(squares, 0), np.vstack([-means @ axes, axes / units[:, None]])


class RidgePath:
    """The problem's basis must have an intercept, which is not penalised."""

    def __init__(self, problem: Problem, units: Array) -> None:
        self._problem, self._units, self._width = problem, units, problem.basis.width
        self._products = problem.moments.with_targets[: self._width]
        self._penalised = np.append(0, units**2)

    @cached_property
    def _principal_axes(self) -> tuple[Array, Array]:
        return principal_axes(self._problem, self._units)

    def fit(self, penalty: float) -> Fit:
        problem, basis, width = self._problem, self._problem.basis, self._width
        if problem.is_wide:
            squares, axes = self._principal_axes
            constant = np.eye(width, 1) / np.sqrt(problem.source.n_rows)
            inverse = np.hstack([constant, axes / np.sqrt(squares + penalty)])
        else:
            gram = problem.gram[:width, :width] + np.diag(penalty * self._penalised)
            _, inverse = inverse_factor(gram, problem.layout)
        weights = inverse @ (inverse.T @ self._products)
        slopes = weights[1:] * basis.scale[:, None]
        return Fit(
            basis=basis,
            n_rows=problem.source.n_rows,
            means=problem.means,
            spreads=term_spreads(problem),
            target_shift=problem.target_shift,
            weights=weights,
            coefficients=np.vstack(
                [weights[0] + problem.target_shift - basis.centre @ slopes, slopes]
            ),
            inverse=inverse,
            amplification=0.0,  # the penalty keeps it low where there are rows
        )

    def squared_errors(self, penalties: Array, held_out: Problem | None = None) -> Array:
        """The sum of squared errors at each penalty: on other rows, or else by leave-one-out."""
        scored, width = held_out or self._problem, self._width
        widest = widest_category(self._problem.layout)
        others = width - widest.width if widest else width
        by_axes = _EIGH_WORK * width**3 + scored.source.n_rows * width * len(penalties)
        by_absorbing = (width + scored.source.n_rows) * others**2 * len(penalties)
        if widest and by_absorbing < by_axes and not self._problem.is_wide:
            evaluate, held = self._absorbing(widest, penalties), others * len(penalties)
        else:
            evaluate, held = self._by_axes(penalties), min(width, self._problem.source.n_rows)

        def work(rows: slice) -> Array:
            block = scored.basis.block(scored.source, rows)
            fitted, leverages = evaluate(block, held_out is None)
            residuals = (scored.targets[rows] - scored.target_shift)[:, None] - fitted
            squares = np.einsum("rpt,rpt->rp", residuals, residuals)
            return np.asarray(np.sum(squares / (1 - leverages) ** 2, axis=0))

        return total(work, scored.blocks(held + len(penalties) * scored.targets.shape[1]), np.add)

    def _by_axes(self, penalties: Array) -> Evaluation:
        """One eigendecomposition serves every penalty."""
        (squares, axes), n_rows = self._principal_axes, self._problem.source.n_rows
        shrinkage = 1 / (squares[:, None] + penalties)
        weights = shrinkage[:, :, None] * (axes.T @ self._products)[:, None]

        def evaluate(block: Matrix, with_leverages: bool) -> tuple[Array, Array | float]:
            components = block.times(axes)
            fitted = self._products[0] / n_rows + np.tensordot(components, weights, 1)
            return fitted, 1 / n_rows + components**2 @ shrinkage if with_leverages else 0

        return evaluate

    def _absorbing(self, category: Category, penalties: Array) -> Evaluation:
        """With a category absorbed, what is left is small enough to factor for each penalty."""
        gram, levels = self._problem.gram[: self._width, : self._width], category.span
        shrinkage = 1 / (np.diag(gram)[levels, None] + penalties)
        factors = np.zeros((self._width, len(penalties), self._width - category.width))
        for at, penalty in enumerate(penalties):
            columns = absorb(gram, levels, penalty * self._penalised)
            factors[:, at, : columns.shape[1]] = columns
        weights = np.einsum("cpk,pkt->cpt", factors, np.tensordot(factors, self._products, (0, 0)))
        weights[levels] += shrinkage[:, :, None] * self._products[levels, None]

        def evaluate(block: Matrix, with_leverages: bool) -> tuple[Array, Array | float]:
            fitted = block.times(weights)
            if not with_leverages:
                return fitted, 0
            codes = next(one.codes for one in block.categories if one.span == levels)
            q = block.times(factors)
            return fitted, category.by_level(shrinkage)[codes] + np.einsum("rpk,rpk->rp", q, q)

        return evaluate
