"""The well-conditioned columns that least squares works on, and the way back to the user's.

In order: the intercept, each column less a typical value, then powers of the centred columns.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from math import comb
from typing import Literal, Protocol

import numpy as np

from nearline.arrays import Array
from nearline.maths.doubledouble import DoubleDouble, exact_sum, multiply, power_of_two_above


class Rows(Protocol):
    """A matrix that is built a block of rows at a time."""

    n_rows: int
    n_columns: int
    order: Literal["C", "F"]  # the memory layout that `fill` writes fastest

    def fill(self, rows: slice, out: Array) -> None: ...

    def take(self, rows: Array) -> "Rows": ...


def spaced_rows(n_rows: int) -> slice:
    return slice(0, n_rows, max(1, n_rows // 256))


def read_rows(source: Rows, rows: slice) -> Array:
    out = np.empty((len(range(source.n_rows)[rows]), source.n_columns), order=source.order)
    source.fill(rows, out)
    return out


def middle_values(sample: Array) -> Array:
    """Each column's median, always one of its own values."""
    return np.asarray(np.sort(sample, axis=0)[len(sample) // 2])


def typical_values(sample: Array) -> Array:
    """Each column's median, where it is far from zero. Subtracting a data value is often exact."""
    median = middle_values(sample)
    return np.where(np.abs(median) > np.abs(sample - median).mean(axis=0) / 2, median, 0.0)


@dataclass
class Basis:
    intercept: bool
    centre: Array
    scale: Array  # powers of two, so scaling is exact
    powered: list[int]
    degree: int

    @classmethod
    def choose(cls, source: Rows, intercept: bool, powered: list[int], degree: int) -> "Basis":
        sample = read_rows(source, spaced_rows(source.n_rows))
        centre = typical_values(sample)
        spread = power_of_two_above(np.abs(sample - centre).max(axis=0))
        # Scaling changes no digit, so only columns that could overflow or underflow get it.
        at_risk = np.abs(np.log2(spread)) * degree > 100
        scale = np.where(at_risk, 1 / spread, 1.0)
        return cls(intercept, centre, scale, powered if degree > 1 else [], degree)

    @property
    def width(self) -> int:
        return self.intercept + len(self.centre) + len(self.powered) * (self.degree - 1)

    @property
    def _linear(self) -> slice:
        return slice(int(self.intercept), self.intercept + len(self.centre))

    @property
    def _shift(self) -> Array:
        return self.centre * self.intercept  # without an intercept, a shift changes the model

    def _positions(self, power: int) -> Array:
        """Where the powered columns stand at one power."""
        if power == 1:
            return np.array([column + self.intercept for column in self.powered], int)
        return np.arange(self._linear.stop + power - 2, self.width, self.degree - 1)

    def block(self, source: Rows, rows: slice, spare: int = 0) -> Array:
        """Some rows of the basis, followed by `spare` unfilled columns."""
        out = np.empty((rows.stop - rows.start, self.width + spare), order=source.order)
        out[:, : self._linear.start] = 1
        linear = out[:, self._linear]
        source.fill(rows, linear)
        centred = (linear[:, self.powered] - self.centre[self.powered]) * self.scale[self.powered]
        if self._shift.any():
            linear -= self._shift
        if (self.scale != 1).any():
            linear *= self.scale
        for power in range(2, self.degree + 1):
            out[:, self._positions(power)] = out[:, self._positions(power - 1)] * centred
        return out

    def exact_block(self, source: Rows, rows: slice) -> DoubleDouble:
        raw = np.empty((rows.stop - rows.start, self.width), order=source.order)
        raw[:, : self._linear.start], raw[:, self._linear.stop :] = 1, 0
        source.fill(rows, raw[:, self._linear])
        shift, scale = np.zeros(self.width), np.ones(self.width)
        shift[self._linear], scale[self._linear] = self._shift, self.scale
        exact = exact_sum(raw, -shift) if shift.any() else DoubleDouble.of(raw)
        high, low = exact.scaled(scale) if (scale != 1).any() else exact
        if not self.powered:
            return DoubleDouble(high, low)
        centred = exact_sum(raw[:, self._positions(1)], -self.centre[self.powered])
        centred = centred.scaled(self.scale[self.powered])
        for power in range(2, self.degree + 1):
            below, at = self._positions(power - 1), self._positions(power)
            high[:, at], low[:, at] = multiply(DoubleDouble(high[:, below], low[:, below]), centred)
        return DoubleDouble(high, low)

    def uncentred_norms(self, norms: Array, n_rows: int) -> Array:
        """How large each column is as far as rounding goes, given the basis columns' norms."""
        sizes = norms.copy()
        sizes[self._linear] += np.abs(self._shift * self.scale) * np.sqrt(n_rows)
        offset = np.abs(self.centre * self.scale)[self.powered]
        for power in range(2, self.degree + 1):
            sizes[self._positions(power)] += power * offset * norms[self._positions(power - 1)]
        return sizes

    def expansion(self) -> Iterator[tuple[int, int, Fraction]]:
        """Exact (i, j, weight): basis column j is the weighted sum of the user's columns i."""
        if self.intercept:
            yield 0, 0, Fraction(1)
        for column, (centre, scale) in enumerate(zip(self.centre, self.scale, strict=True)):
            at = [0, column + self.intercept]  # the position of each power, from the 0th
            if column not in self.powered:  # the common case, with no arithmetic on fractions
                yield at[1], at[1], Fraction(scale)
                if centre and self.intercept:
                    yield 0, at[1], Fraction(-centre * scale)
                continue
            which = self.powered.index(column)
            at += [int(self._positions(power)[which]) for power in range(2, self.degree + 1)]
            plain = int(not self.intercept)  # then one factor of x is left uncentred
            for power in range(1, len(at)):
                centred = power - plain
                for lower in range(0 if centre else centred, centred + 1):
                    weight = comb(centred, lower) * Fraction(-centre) ** (centred - lower)
                    yield at[lower + plain], at[power], weight * Fraction(scale) ** power
