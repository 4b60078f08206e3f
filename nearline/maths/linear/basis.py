"""The well-conditioned columns that a linear model works on.

In order: the intercept, the matrix's columns with each number less a typical value, then powers
of the centred numbers.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

import numpy as np

from nearline.arrays import Array
from nearline.maths.doubledouble import DoubleDouble, exact_sum, multiply, power_of_two_above
from nearline.maths.matrix import Matrix
from nearline.maths.samples import middle_values, spaced_rows

_SAFE_EXPONENT = 100  # numbers within 2**-100 and 2**100 can be squared twice over


def typical_values(sample: Array) -> Array:
    """Each column's median, where it is far from zero. Subtracting a data value is often exact."""
    median = middle_values(sample)
    return np.where(np.abs(median) > np.abs(sample - median).mean(axis=0) / 2, median, 0.0)


@dataclass
class Basis:
    intercept: bool
    centre: Array  # of each of the matrix's columns; 0 for a category's
    scale: Array  # powers of two, so scaling is exact
    powered: list[int]
    degree: int

    @classmethod
    def choose(cls, source: Matrix, intercept: bool, powered: list[int], degree: int) -> "Basis":
        sample = source.numbers[spaced_rows(source.n_rows)]
        typical = typical_values(sample)
        spread = power_of_two_above(np.abs(sample - typical).max(axis=0))
        # Scaling changes no digit, so only columns that could overflow or underflow get it.
        at_risk = np.abs(np.log2(spread)) * degree > _SAFE_EXPONENT
        centre, scale = np.zeros(source.n_columns), np.ones(source.n_columns)
        centre[source.positions] = typical
        scale[source.positions] = np.where(at_risk, 1 / spread, 1.0)
        return cls(intercept, centre, scale, powered if degree > 1 else [], degree)

    @cached_property
    def width(self) -> int:
        return int(self.linear.stop) + len(self.powered) * (self.degree - 1)

    @cached_property
    def linear(self) -> slice:
        """Where the matrix's own columns stand."""
        return slice(int(self.intercept), int(self.intercept) + len(self.centre))

    @property
    def shift(self) -> Array:
        """What each column loses. Without an intercept, a shift would change the model."""
        return self.centre if self.intercept else np.zeros_like(self.centre)

    def powers_of(self, which: int) -> list[int]:
        """Where one of the powered columns stands, from its first power to its highest."""
        square = self.linear.stop + which * (self.degree - 1)
        return [self.linear.start + self.powered[which], *range(square, square + self.degree - 1)]

    def block(self, source: Matrix, rows: slice, spare: int = 0) -> Matrix:
        """Some rows of the basis, followed by `spare` unfilled numbers."""
        part = source.block(rows).compact()
        block, first = self._empty_block(part, spare), self.linear.start
        linear = block.numbers[:, first : first + len(part.positions)]
        linear[:] = part.numbers  # NumPy changes the memory order fastest in a plain copy
        if self.shift.any():
            linear -= self.shift[part.positions]
        if (self.scale != 1).any():
            linear *= self.scale[part.positions]
        for which, column in enumerate(self.powered):
            centred = (part.number(column) - self.centre[column]) * self.scale[column]
            at = self.powers_of(which)
            for lower, higher in pairwise(at):
                np.multiply(block.number(lower), centred, out=block.number(higher))
        return block

    def rounding(self, source: Matrix, rows: slice, block: Matrix) -> Array:
        """What the exact basis has beyond the numbers of `block`, which are rounded."""
        part, first = source.block(rows).compact(), self.linear.start
        lost = replace(block, numbers=np.zeros_like(block.numbers))
        if self.shift.any():
            exact = exact_sum(part.numbers, -self.shift[part.positions])
            linear = lost.numbers[:, first : first + len(part.positions)]
            np.multiply(exact.low, self.scale[part.positions], out=linear)
        for which, column in enumerate(self.powered):
            centred = exact_sum(part.number(column), -self.centre[column])
            centred = centred.scaled(self.scale[column])
            lowest, *higher = self.powers_of(which)
            power = DoubleDouble(block.number(lowest), lost.number(lowest))
            for at in higher:
                power = multiply(power, centred)
                lost.number(at)[:] = (power.high - block.number(at)) + power.low
        return lost.numbers

    def _empty_block(self, part: Matrix, spare: int) -> Matrix:
        first = self.linear.start
        later = np.arange(self.linear.stop, self.width + spare)
        positions = np.concatenate([np.arange(first), first + part.positions, later])
        numbers = np.empty((part.n_rows, len(positions)), order="F")
        numbers[:, :first] = 1
        categories = [replace(one, start=first + one.start) for one in part.categories]
        return Matrix(numbers, positions, categories)

    def uncentred_norms(self, norms: Array, n_rows: int) -> Array:
        """How large each column is as far as rounding goes, given the basis columns' norms."""
        sizes = norms.copy()
        sizes[self.linear] += np.abs(self.shift * self.scale) * np.sqrt(n_rows)
        for which, column in enumerate(self.powered):
            offset, at = abs(self.centre[column] * self.scale[column]), self.powers_of(which)
            sizes[at[1:]] += np.arange(2, self.degree + 1) * offset * norms[at[:-1]]
        return sizes
