"""Correcting least-squares weights until every coefficient has about 13 correct digits.

Each step adds the least-squares fit of the residuals. What it achieves depends on how well the
residuals and their products with the columns are known: in plain doubles, or in slices.
"""

from functools import partial

import numpy as np

from nearline.arrays import Array
from nearline.maths.doubledouble import (
    ALL_SLICES,
    EPSILON,
    SLICE_BITS,
    DoubleDouble,
    add,
    exact_sum,
)
from nearline.maths.gram import total
from nearline.maths.linear.expansion import Expansion
from nearline.maths.linear.factorisation import GRAM_LIMIT, QR_LIMIT, Factor
from nearline.maths.linear.problem import SLICED_CELLS, ExactBlock, Problem
from nearline.maths.matrix import Matrix

TOLERANCE = 2e-14  # relative, on an estimate of the error: 13 digits with a margin of 5
ALWAYS_EXACT_ROWS = 20_000  # up to here, exact refinement costs milliseconds
# On more rows, a coefficient this close to zero is mostly noise, so its digits mean nothing. It
# is held to NULL_TOLERANCE instead. Both are in standard errors.
NULL_RANGE = 5
NULL_TOLERANCE = 1e-11
_RESIDUAL_TOLERANCE = 1e-11  # relative: standard errors keep 10 digits
# A sum of n products of either sign errs by about this times the product of the columns' norms,
# over the root of n. It allows 16 roundings for each product, as the sums run over many of them.
_SUM_ERROR = 16 * EPSILON
# A fitted value errs by a few roundings of its largest term.
_ROW_ERROR = 4 * EPSILON
_STEP_ERROR = 100 * EPSILON  # times the amplification, the share of an error that a step leaves
_SETTLED = TOLERANCE / 20  # a step this small a share of its coefficient changes no wanted digit
_FINEST_MOVE = 1e-29  # of the target's norm: double-doubles resolve no more
_MAX_STEPS = 12


class Refinement:
    def __init__(self, problem: Problem, factor: Factor, expansion: Expansion) -> None:
        self._problem, self._factor, self._expansion = problem, factor, expansion
        width = problem.basis.width
        self._target_squares = problem.moments.squares[width:]
        self.weights = DoubleDouble.of(np.zeros((width, len(self._target_squares))))
        self._step(problem.moments.with_targets[:width], self._target_squares)

    @property
    def coefficients(self) -> Array:
        """In plain doubles."""
        terms = self._expansion.apply(self.weights.high)
        terms[0] += self._problem.target_shift
        return terms

    def residuals(self, block: Matrix) -> Array:
        return block.times(np.vstack([-self.weights.high, np.eye(len(self._target_squares))]))

    def _step(self, products: Array, squares: Array) -> tuple[Array, float]:
        """Fit residuals with these products and squares. Gives the step and how far it moves."""
        explained = self._factor.inverse.T @ products
        step: Array = self._factor.inverse @ explained
        self.weights = add(self.weights, DoubleDouble.of(step))
        self.residual_squares = np.maximum(squares - np.sum(explained**2, axis=0), 0)
        return step, float(np.linalg.norm(explained))

    def plain_step(self, products: Array, squares: Array) -> None:
        self.weights = DoubleDouble.of(self.weights.high)  # as the residuals were worked out
        self._step(products, squares)

    def slices_needed(self) -> int:
        """How finely residuals must be worked out. 0 means that plain doubles will do."""
        n_rows = self._problem.source.n_rows
        if self._factor.amplification >= QR_LIMIT:
            return ALL_SLICES
        is_large = n_rows > ALWAYS_EXACT_ROWS
        excess = self._excess_in_plain_doubles(is_large)
        if is_large and excess < 1:
            return 0
        # A slice is cut below a power of two above its column's largest value, on both sides of
        # a product, and that value can be the whole of the column's norm.
        slice_gain = 2.0**SLICE_BITS / (4 * np.sqrt(n_rows + len(self._factor.kept)))
        return 1 if excess < slice_gain else ALL_SLICES

    def _excess_in_plain_doubles(self, is_large: bool) -> float:
        """The worst error that plain steps would leave, as a multiple of what is allowed."""
        factor, root_n = self._factor, np.sqrt(self._problem.source.n_rows)
        term_squares = np.sum((self.weights.high * factor.norms[:, None]) ** 2, axis=0)
        size, residual = (
            np.sqrt(self._target_squares + term_squares),
            np.sqrt(self.residual_squares),
        )
        residual_excess = EPSILON * size / residual / _RESIDUAL_TOLERANCE

        # Errors are counted in standard errors. Those of the fitted values act as more noise,
        # and those of the sums are magnified by the columns' collinearity.
        from_rows = _ROW_ERROR * size / residual
        if is_large and self._problem.source.wide_categories:
            # Judging each of thousands of levels would cost more than the fit.
            worst = from_rows + _SUM_ERROR * np.sqrt(factor.amplification)
            return float(np.max([worst / NULL_TOLERANCE, residual_excess]))
        roots = self._expansion.apply(factor.inverse)[factor.kept]
        unit_errors = np.linalg.norm(roots, axis=1, keepdims=True)
        sensitivity = np.linalg.norm(roots @ factor.inverse.T * factor.norms, axis=1, keepdims=True)
        errors = from_rows + _SUM_ERROR * sensitivity / unit_errors
        t = np.abs(self.coefficients[factor.kept]) / (unit_errors * residual / root_n)
        allowed = np.where(is_large & (t < NULL_RANGE), NULL_TOLERANCE, TOLERANCE * t)
        return float(np.max(np.vstack([errors / allowed, residual_excess])))

    def refine_exactly(self, slices: int) -> None:
        factor, blocks = self._factor, self._problem.blocks(cells=SLICED_CELLS)
        unit_errors = np.linalg.norm(self._expansion.apply(factor.inverse), axis=1, keepdims=True)
        finest, previous = _FINEST_MOVE * np.sqrt(self._target_squares.sum()), np.inf
        for _ in range(_MAX_STEPS):
            sums = total(partial(self._exact_products, slices=slices), blocks, add).high
            products, squares = sums[:-1], sums[-1]
            step, moved = self._step(products, squares)
            left = np.abs(self._expansion.apply(step))
            if factor.amplification < GRAM_LIMIT:  # then a further step need not confirm this one
                left = np.minimum(left, _STEP_ERROR * factor.amplification * moved * unit_errors)
            is_settled = (left <= _SETTLED * np.abs(self.coefficients))[factor.kept].all()
            # If the step explained most of the residuals, what is left of them has few digits.
            is_resolved = (self.residual_squares >= squares / 2).all()
            is_stuck = moved >= previous / 2 or moved < finest
            if (is_settled and is_resolved) or is_stuck:
                return
            previous = moved

    def _exact_products(self, rows: slice, slices: int) -> DoubleDouble:
        """X'r, and under it r'r, for one block."""
        problem = self._problem
        block = ExactBlock(problem.basis, problem.source, rows, slices)
        targets = exact_sum(problem.targets[rows], -problem.target_shift)
        residuals = add(targets, block.times(self.weights).negated())
        high, low = block.transposed_times(residuals)
        squares = np.sum(residuals.high**2, axis=0)
        return DoubleDouble(np.vstack([high, squares]), np.vstack([low, np.zeros_like(squares)]))
