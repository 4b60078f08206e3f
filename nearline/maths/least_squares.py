"""Least squares, refined until every coefficient has about 13 correct digits or more."""

from dataclasses import dataclass
from fractions import Fraction
from functools import partial

import numpy as np

from nearline.arrays import Array
from nearline.maths.basis import Basis, Rows, spaced_rows, typical_values
from nearline.maths.doubledouble import (
    ALL_SLICES,
    EPSILON,
    SLICE_BITS,
    DoubleDouble,
    add,
    exact_sum,
)
from nearline.maths.factorisation import (
    GRAM_LIMIT,
    QR_LIMIT,
    SLICED_CELLS,
    Factor,
    Problem,
    factorise,
)
from nearline.system.threads import map_threads, row_blocks

TOLERANCE = 2e-14  # relative, on an estimate of the error: 13 digits with a margin
NULL_TOLERANCE = 1e-11  # in standard errors
ALWAYS_EXACT_ROWS = 20_000  # up to here, exact refinement costs milliseconds
_MAX_REFINEMENTS = 12


@dataclass
class Solution:
    basis: Basis
    factor: Factor
    target_shift: Array
    weights: Array  # on the kept basis columns; predictions use these
    to_terms: Array  # maps weights to the user's kept columns
    coefficients: Array  # on the user's kept columns
    n_rows: int
    residual_squares: Array  # exactly 0 for a fit that is perfect within rounding
    total_squares: Array  # about the mean
    uncentred_squares: Array

    def kept_block(self, source: Rows, rows: slice) -> Array:
        block = self.basis.block(source, rows)
        return block if len(self.factor.kept) == block.shape[1] else block[:, self.factor.kept]

    def blocks(self, source: Rows) -> list[slice]:
        return row_blocks(source.n_rows, max(256, 2**18 // self.basis.width))

    def predict(self, source: Rows) -> Array:
        def block(rows: slice) -> Array:
            return np.asarray(self.kept_block(source, rows) @ self.weights + self.target_shift)

        return np.concatenate(list(map_threads(block, self.blocks(source))))


def solve(
    source: Rows, targets: Array, basis: Basis, *, predictions_only: bool = False
) -> Solution:
    """Fit each target column. `predictions_only` skips work that predictions cannot show."""
    n_rows, width = source.n_rows, basis.width
    shift = typical_values(targets[spaced_rows(n_rows)]) * basis.intercept
    problem = Problem(basis, source, targets, shift)
    gram = problem.gram()
    factor = factorise(problem, gram)
    expansion = _Expansion(basis, factor, shift)
    fit = _Fit(problem, factor, expansion, gram)
    if predictions_only and factor.amplification < QR_LIMIT:
        if factor.amplification > GRAM_LIMIT:
            fit.refine()
    else:
        fit.reach_tolerance()

    squares = np.diag(gram)[width:]
    if basis.intercept:
        total = np.maximum(squares - gram[0, width:] ** 2 / n_rows, 0)
        squares = total + n_rows * (shift + gram[0, width:] / n_rows) ** 2
    else:
        total = n_rows * targets.var(axis=0)
    sizes = basis.uncentred_norms(np.sqrt(np.diag(gram)[:width]), n_rows)[factor.kept]
    from_features = np.minimum(EPSILON * sizes @ np.abs(fit.weights.high), 1e-12 * np.sqrt(total))
    rounding = EPSILON * np.sqrt(squares) + from_features
    perfect = (fit.residual_squares <= rounding**2) | (len(factor.kept) == n_rows)
    return Solution(
        basis,
        factor,
        shift,
        fit.weights.high,
        expansion.to_terms,
        expansion.rough(fit.weights) if predictions_only else expansion.exact(fit.weights),
        n_rows,
        np.where(perfect, 0.0, fit.residual_squares),
        total,
        squares,
    )


class _Expansion:
    """Turns weights on the basis into coefficients of the user's columns."""

    def __init__(self, basis: Basis, factor: Factor, target_shift: Array) -> None:
        self._kept, self._shift, self._width = factor.kept, target_shift, basis.width
        self._entries = list(basis.expansion())
        matrix = np.zeros((basis.width, basis.width))
        for term, column, weight in self._entries:
            matrix[term, column] = weight
        # A kept power can expand onto an aliased lower one, whose share goes to what it depends on.
        self._aliased = np.setdiff1d(np.arange(basis.width), factor.kept, assume_unique=True)
        kept = matrix[:, factor.kept]
        self._handover = np.zeros_like(factor.dependencies)
        if kept[self._aliased].any():
            null = matrix[:, self._aliased] - kept @ factor.dependencies
            self._handover = -null[factor.kept] @ np.linalg.inv(null[self._aliased])
        self.to_terms = self._on_kept(kept)

    def _on_kept(self, values: Array) -> Array:
        return np.asarray(values[self._kept] + self._handover @ values[self._aliased])

    def rough(self, weights: DoubleDouble) -> Array:
        coefficients: Array = self.to_terms @ weights.high
        coefficients[:1] += self._shift
        return coefficients

    def exact(self, weights: DoubleDouble) -> Array:
        """In fractions, because an intercept is often a small difference of large numbers."""
        fractions = np.frompyfunc(Fraction, 1, 1)
        by_column = np.zeros((self._width, len(self._shift)), object)
        by_column[self._kept] = fractions(weights.high) + fractions(weights.low)
        terms = np.zeros_like(by_column)
        terms[0] = fractions(self._shift)
        for term, column, weight in self._entries:
            terms[term] += by_column[column] if weight == 1 else by_column[column] * weight
        return self._on_kept(terms.astype(np.float64))


class _Fit:
    """The weights, improved by solving R'R step = X'(y - X weights) with ever better residuals."""

    def __init__(
        self, problem: Problem, factor: Factor, expansion: _Expansion, gram: Array
    ) -> None:
        self._problem, self._factor, self._expansion = problem, factor, expansion
        width = problem.basis.width
        self._target_squares = np.diag(gram)[width:]
        self.weights = DoubleDouble.of(np.zeros((len(factor.kept), len(self._target_squares))))
        self._step(gram[factor.kept, width:], self._target_squares)

    def _step(self, gradient: Array, residual_squares: Array) -> Array:
        explained = self._factor.inverse.T @ gradient
        step: Array = self._factor.inverse @ explained
        self.weights = add(self.weights, DoubleDouble.of(step))
        self.residual_squares = np.maximum(residual_squares - np.sum(explained**2, axis=0), 0)
        return step

    def reach_tolerance(self) -> None:
        """Do the cheapest refinement whose estimated error is small enough."""
        n_rows, width = self._problem.source.n_rows, len(self._factor.kept)
        if self._factor.amplification >= QR_LIMIT:
            return self._refine_exactly(ALL_SLICES)
        is_large = n_rows > ALWAYS_EXACT_ROWS
        unrefined, refined = self._errors(lenient=is_large)
        if is_large and unrefined < 1:
            return None
        if is_large and refined < 1:
            for _ in range(1 if self._factor.amplification < GRAM_LIMIT else 2):
                self.refine()
            return None
        # A slice is cut below its column's largest value, which can be the whole of its norm.
        with_one_slice = refined * 2.0 ** (2 - SLICE_BITS) * (n_rows + width) ** 0.5
        return self._refine_exactly(1 if with_one_slice < 1 else ALL_SLICES)

    def _errors(self, *, lenient: bool) -> tuple[float, float]:
        """The worst error as a share of what is allowed: now, and after steps in plain doubles."""
        factor, n_rows = self._factor, self._problem.source.n_rows
        weights, norms = np.abs(self.weights.high), factor.norms[:, None]
        size = np.sqrt(self._target_squares + np.sum((weights * norms) ** 2, axis=0))
        residual = np.sqrt(self.residual_squares)
        roots = self._expansion.to_terms @ factor.inverse
        sensitivity, spread = (
            (roots @ factor.inverse.T) ** 2,
            np.linalg.norm(roots, axis=1)[:, None],
        )
        estimates, errors = (
            np.abs(self._expansion.rough(self.weights)),
            spread * residual / n_rows**0.5,
        )
        # Significant digits mean nothing for a coefficient that is zero but for noise.
        allowed = np.where(
            lenient & (estimates < 5 * errors), NULL_TOLERANCE * errors, TOLERANCE * estimates
        )

        # Rounding in a long sum has a part that grows with the sum and one that averages out.
        averaged, triangle = 16 * EPSILON / n_rows**0.5, np.abs(factor.triangle)
        in_gram = 8 * EPSILON * triangle.T @ (triangle @ weights) + averaged * norms * size
        unrefined = np.sqrt(sensitivity @ in_gram**2)
        refined = averaged * (np.sqrt(sensitivity @ norms**2) * residual + spread * size / 4)
        # The residual's own size must be resolved too.
        return (
            float(np.max(np.maximum(unrefined / allowed, 1e-2 * size / residual), initial=0)),
            float(np.max(np.maximum(refined / allowed, 1e-5 * size / residual), initial=0)),
        )

    def refine(self) -> None:
        """One step with residuals in plain double precision."""
        problem, width = self._problem, self._problem.basis.width
        n_targets = len(self._target_squares)
        combination = np.vstack([np.zeros((width, n_targets)), np.eye(n_targets)])
        combination[self._factor.kept] = -self.weights.high

        def products(rows: slice) -> Array:
            block = problem.block(rows)
            residuals = block @ combination
            return np.vstack([block.T @ residuals, np.sum(residuals**2, axis=0)])

        total: Array = problem.total(products, np.add)
        self.weights = DoubleDouble.of(self.weights.high)
        self._step(total[self._factor.kept], total[-1])

    def _refine_exactly(self, slices: int) -> None:
        previous, factor = np.inf, self._factor
        spread = np.linalg.norm(self._expansion.to_terms @ factor.inverse, axis=1)[:, None]
        contraction = 100 * EPSILON * factor.amplification  # the most that a step leaves over
        for _ in range(_MAX_REFINEMENTS):
            products = partial(self._exact_products, slices=slices)
            total = self._problem.total(products, add, SLICED_CELLS).high
            step = self._step(total[:-1], total[-1])
            moved = float(np.linalg.norm(factor.triangle @ step))
            left = np.abs(self._expansion.to_terms @ step)
            if factor.amplification < GRAM_LIMIT:  # then a further step need not confirm this one
                left = np.minimum(left, contraction * moved * spread)
            allowed = TOLERANCE / 20 * np.abs(self._expansion.rough(self.weights))
            settled = (left <= allowed).all() and (self.residual_squares >= total[-1] / 2).all()
            if settled or moved >= previous / 2 or moved**2 < 1e-58 * self._target_squares.sum():
                return
            previous = moved

    def _exact_products(self, rows: slice, slices: int) -> DoubleDouble:
        """X'r, and under it r'r, for one block."""
        problem = self._problem
        block = problem.sliced_block(rows, self._factor.kept, slices)
        targets = exact_sum(problem.targets[rows], -problem.target_shift)
        residuals = add(targets, block.times(self.weights).negated())
        high, low = block.transposed_times(residuals)
        squares = np.sum(residuals.high**2, axis=0)
        return DoubleDouble(np.vstack([high, squares]), np.vstack([low, 0 * squares]))
