"""A least-squares problem, and the passes over its rows that solving it takes."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from nearline.arrays import Array
from nearline.maths.doubledouble import DoubleDouble, SlicedMatrix, add, exact_sums
from nearline.maths.gram import BLOCK_CELLS, blocks_of, gram_of_blocks, total
from nearline.maths.linear.basis import Basis, typical_values
from nearline.maths.matrix import Matrix
from nearline.maths.samples import spaced_rows

SLICED_CELLS = BLOCK_CELLS // 4  # in a block that is held in several slices at once


class NotFiniteError(ArithmeticError):
    """The data hold NaN or infinity, or their squares overflow."""


class Moments(NamedTuple):
    """Of the basis columns, and after them the targets."""

    squares: Array
    with_first: Array  # products with the first column: the sums, if that is the intercept
    with_targets: Array


class ExactBlock:
    """Rows of the basis, whose products are free of rounding."""

    def __init__(self, basis: Basis, source: Matrix, rows: slice, slices: int) -> None:
        self._block = basis.block(source, rows)
        numbers = DoubleDouble(self._block.numbers, basis.rounding(source, rows, self._block))
        self._numbers = SlicedMatrix(numbers, slices)

    def times(self, weights: DoubleDouble) -> DoubleDouble:
        positions = self._block.positions
        product = self._numbers.times(DoubleDouble(weights.high[positions], weights.low[positions]))
        for one in self._block.categories:
            high, low = (one.by_level(half[one.span])[one.codes] for half in weights)
            product = add(product, DoubleDouble(high, low))
        return product

    def transposed_times(self, values: DoubleDouble) -> DoubleDouble:
        block = self._block
        high, low = np.empty((2, block.n_columns, values.high.shape[1]))
        high[block.positions], low[block.positions] = self._numbers.transposed_times(values)
        for one in block.categories:
            high[one.span], low[one.span] = exact_sums(one.column_sums, values)
        return DoubleDouble(high, low)


@dataclass
class Problem:
    """A basis over some rows, and the targets to fit, less a typical value."""

    basis: Basis
    source: Matrix
    targets: Array
    target_shift: Array

    @classmethod
    def of(cls, basis: Basis, source: Matrix, targets: Array) -> "Problem":
        typical = typical_values(targets[spaced_rows(len(targets))])
        return cls(basis, source, targets, typical if basis.intercept else np.zeros_like(typical))

    def take(self, rows: Array) -> "Problem":
        return Problem(self.basis, self.source.take(rows), self.targets[rows], self.target_shift)

    @cached_property
    def layout(self) -> Matrix:
        """A row of the basis, which shows where its numbers and categories stand."""
        return self.basis.block(self.source, slice(0, 1))

    @property
    def is_wide(self) -> bool:
        return self.basis.width > self.source.n_rows

    def block(self, rows: slice) -> Matrix:
        """The basis with the shifted targets beside it."""
        count = self.targets.shape[1]
        block = self.basis.block(self.source, rows, spare=count)
        np.subtract(
            self.targets[rows],
            self.target_shift,
            out=block.numbers[:, len(block.positions) - count :],
        )
        return block

    def blocks(self, extra: int = 0, cells: int = BLOCK_CELLS) -> list[slice]:
        """For work that holds the numbers and `extra` more columns."""
        return blocks_of(self.source.n_rows, len(self.layout.positions) + extra, cells)

    @cached_property
    def gram(self) -> Array:
        return gram_of_blocks(self.block, self.source)

    @cached_property
    def moments(self) -> Moments:
        width = self.basis.width
        if self.is_wide:  # then the Gram matrix is larger than the table, and of no other use
            whole = self.block(slice(None)).dense()
            moments = Moments(
                np.sum(whole**2, axis=0), whole[:, 0] @ whole, whole.T @ whole[:, width:]
            )
        else:
            moments = Moments(np.diag(self.gram), self.gram[0], self.gram[:, width:])
        if not np.isfinite(moments.squares).all():
            raise NotFiniteError
        return moments

    @cached_property
    def norms(self) -> Array:
        return np.sqrt(self.moments.squares[: self.basis.width])

    @cached_property
    def means(self) -> Array:
        """Of the basis columns. Without an intercept nothing is centred, so they count as 0."""
        if not self.basis.intercept:
            return np.zeros(self.basis.width)
        return np.asarray(self.moments.with_first[: self.basis.width] / self.source.n_rows)

    @cached_property
    def spreads(self) -> Array:
        """The basis columns' root mean squares about `means`."""
        return np.asarray(
            np.sqrt(np.maximum(self.norms**2 / self.source.n_rows - self.means**2, 0))
        )

    @cached_property
    def sizes(self) -> Array:
        """The columns' norms before centring, which their rounding errors scale with."""
        return self.basis.uncentred_norms(self.norms, self.source.n_rows)

    def products(self, values: Callable[[Matrix], Array], count: int) -> tuple[Array, Array]:
        """X'V and the squares of V, for `count` columns V that are worked out from each block."""

        def work(rows: slice) -> Array:
            block = self.block(rows)
            columns = values(block)
            squares = np.einsum("ij,ij->j", columns, columns)
            return np.vstack([block.transposed_times(columns)[: self.basis.width], squares])

        sums: Array = total(work, self.blocks(count), np.add)
        return sums[:-1], sums[-1]
