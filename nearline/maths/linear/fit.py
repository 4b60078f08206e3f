"""What every fitted linear predictor holds, and what it says about rows."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from nearline.arrays import Array
from nearline.maths.gram import blocks_of, gram_of_blocks, total
from nearline.maths.linear.basis import Basis
from nearline.maths.linear.factorisation import LOOSE_GRAM_LIMIT
from nearline.maths.linear.problem import Problem
from nearline.maths.matrix import Matrix
from nearline.system.threads import map_threads

FULL_LEVERAGE = 1 - 1e-9  # but for rounding: the fit passes through such a row whatever its target
_FEW_DIRECTIONS = 100  # writing these out costs less than looking up each pair of a row's levels


@dataclass
class Fit:
    """Arrays have a row for each term, and a column for each target."""

    basis: Basis
    n_rows: int
    means: Array  # of the basis columns
    spreads: Array  # each term's standard deviation; without an intercept, about 0
    target_shift: Array
    weights: Array  # on the basis; predictions use these
    coefficients: Array  # of the user's terms
    inverse: Array  # the basis times this is Q, whose columns are orthonormal
    amplification: float  # about the squared condition number of the basis

    def by_blocks(self, source: Matrix, work: Callable[[Matrix], Array], extra: int = 0) -> Array:
        """Do work on each block of the basis, which may hold `extra` more columns at once."""
        width = len(self.basis.block(source, slice(0, 1)).positions) + extra
        blocks = blocks_of(source.n_rows, width) or [slice(0, 0)]
        parts = map_threads(lambda rows: work(self.basis.block(source, rows)), blocks)
        return np.concatenate(list(parts))

    def predict(self, source: Matrix) -> Array:
        return self.by_blocks(source, lambda block: block.times(self.weights) + self.target_shift)

    def residuals(self, source: Matrix, targets: Array) -> Array:
        """Both sides lose the shift first, so a large offset costs no digits."""
        fitted = self.by_blocks(source, lambda block: block.times(self.weights))
        return np.asarray((targets - self.target_shift) - fitted)

    def parts(self, source: Matrix) -> tuple[Array, Array]:
        """The mean prediction, and rows x (numbers, then categories) x targets that add to it."""
        basis, first = self.basis, self.basis.linear.start
        block = basis.block(source, slice(None))

        def part(column: int) -> Array:
            at = [first + column]
            if column in basis.powered:
                at = basis.powers_of(basis.powered.index(column))
            centred = np.column_stack([block.number(one) - self.means[one] for one in at])
            return np.asarray(centred @ self.weights[at])

        parts = [part(column) for column in source.positions.tolist()]
        for category in source.categories:
            weights, means = (
                one[basis.linear][category.span] for one in (self.weights, self.means)
            )
            parts.append(category.by_level(weights)[category.codes] - means @ weights)
        return self.means @ self.weights + self.target_shift, np.stack(parts, axis=1)

    def orthonormal(self, source: Matrix) -> Array:
        """Rows of Q."""
        return self.basis.block(source, slice(None)).times(self.inverse)

    def _works_by_codes(self, source: Matrix) -> bool:
        """That spares writing out Q for many levels, but squares the condition number."""
        is_long = source.n_rows > self.basis.width
        return is_long and bool(source.wide_categories) and self.amplification < LOOSE_GRAM_LIMIT

    def quadratic_forms(self, source: Matrix, matrix: Array | None = None) -> Array:
        """q'Mq for each row q of Q. Without M, these are the leverages."""
        if self._works_by_codes(source):
            left = self.inverse if matrix is None else self.inverse @ matrix
            on_basis = left @ self.inverse.T
            return np.maximum(self.basis.block(source, slice(None)).quadratic_forms(on_basis), 0)

        def work(block: Matrix) -> Array:
            q = block.times(self.inverse)
            return np.asarray(
                np.maximum(np.einsum("ij,ij->i", q if matrix is None else q @ matrix, q), 0)
            )

        return self.by_blocks(source, work, self.inverse.shape[1])

    def squared_lengths(self, source: Matrix, directions: Array) -> Array:
        """Of each row of Q along some orthonormal directions."""
        count = directions.shape[1]
        if count > _FEW_DIRECTIONS and self._works_by_codes(source):
            return self.quadratic_forms(source, directions @ directions.T)
        on_basis = self.inverse @ directions
        return self.by_blocks(source, lambda rows: np.sum(rows.times(on_basis) ** 2, axis=1), count)

    def weighted_gram(self, source: Matrix, weights: Array) -> Array:
        """Q'WQ."""
        if self._works_by_codes(source):
            gram = gram_of_blocks(lambda rows: self.basis.block(source, rows), source, weights)
            return np.asarray(self.inverse.T @ gram @ self.inverse)

        def work(rows: slice) -> Array:
            scaled = self.orthonormal(source.block(rows)) * np.sqrt(weights[rows, None])
            return np.asarray(scaled.T @ scaled)

        gram = total(work, blocks_of(source.n_rows, self.basis.width), np.add)
        return np.asarray(gram)

    def left_out(self, source: Matrix, target: Array) -> Array:
        """Training rows, each predicted by the fit to all others. NaN where that cannot be."""
        leverages = self.quadratic_forms(source)
        room = np.where(leverages > FULL_LEVERAGE, np.nan, 1 - leverages)
        return np.asarray(target - self.residuals(source, target[:, None])[:, 0] / room)


@dataclass
class Inferable(Fit):
    """A fit whose coefficients have standard errors. An aliased term's rows are 0 throughout."""

    kept: Array  # the terms that are not aliased
    dependencies: Array  # terms x aliased: each as a combination of the kept earlier ones
    mixed: Array  # the terms whose coefficient is not simply their weight,
    mixed_roots: Array  # and what maps coefficients on Q to them

    @property
    def aliased(self) -> Array:
        return np.delete(np.arange(self.basis.width), self.kept)

    @property
    def roots(self) -> Array:
        """Maps coefficients on Q to those of the user's terms."""
        roots = self.inverse.copy()
        roots[self.mixed] = self.mixed_roots
        return roots


def term_spreads(problem: Problem) -> Array:
    basis, spreads = problem.basis, problem.spreads.copy()
    spreads[basis.linear] /= basis.scale
    for which, column in enumerate(basis.powered):
        values = problem.source.number(column)
        unit = np.abs(values).max() or 1.0  # keeps the squares of high powers finite
        for power, at in enumerate(basis.powers_of(which)[1:], 2):
            powers = (values / unit) ** power
            centre = powers.mean() if basis.intercept else 0
            spreads[at] = np.sqrt(np.mean((powers - centre) ** 2)) * unit**power
    return spreads
