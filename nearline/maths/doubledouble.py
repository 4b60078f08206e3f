"""Arithmetic with about 32 digits: each number is the unevaluated sum of two doubles."""

from collections.abc import Callable
from functools import reduce
from typing import NamedTuple

import numpy as np

from nearline.arrays import Array

EPSILON = float(np.finfo(np.float64).eps)
# Products of two slices, summed over up to 2**15 terms, fit a double exactly.
SLICE_BITS = 19
ALL_SLICES = 3


class DoubleDouble(NamedTuple):
    high: Array
    low: Array

    @classmethod
    def of(cls, values: Array) -> "DoubleDouble":
        return cls(values, np.zeros_like(values))

    def negated(self) -> "DoubleDouble":
        return DoubleDouble(-self.high, -self.low)

    def scaled(self, power_of_two: Array) -> "DoubleDouble":
        return DoubleDouble(self.high * power_of_two, self.low * power_of_two)


def exact_sum(a: Array, b: Array) -> DoubleDouble:
    """Knuth's error-free sum."""
    total = a + b
    from_b = total - a
    error = from_b - total  # from here in place, as fresh memory costs more than the sums
    error += a
    from_b -= b
    error -= from_b
    return DoubleDouble(total, error)


def add(a: DoubleDouble, b: DoubleDouble) -> DoubleDouble:
    total, error = exact_sum(a.high, b.high)
    return exact_sum(total, error + (a.low + b.low))


def multiply(a: DoubleDouble, b: DoubleDouble) -> DoubleDouble:
    """Dekker's product: halves of 26 bits multiply without rounding."""
    (a1, a2), (b1, b2) = _halves(a.high), _halves(b.high)
    product = a.high * b.high
    error = ((a1 * b1 - product) + a1 * b2 + a2 * b1) + a2 * b2
    return exact_sum(product, error + (a.high * b.low + a.low * b.high))


def _halves(values: Array) -> tuple[Array, Array]:
    spread = values * (2.0**27 + 1)
    high = spread - (spread - values)
    return high, values - high


def power_of_two_above(magnitudes: Array) -> Array:
    return np.ldexp(1.0, np.frexp(magnitudes)[1])


def _rounded(values: Array, bits: int) -> Array:
    """Values below 1, to a multiple of 2**-bits: a sum with this constant has no finer bits."""
    rounder = 1.5 * 2.0 ** (52 - bits)
    rounded = values + rounder
    rounded -= rounder
    return rounded


def exact_sums(sums: Callable[[Array], Array], values: DoubleDouble) -> DoubleDouble:
    """Apply `sums`, which adds up rows, to leading bits that add exactly, and to the rest."""
    scale = power_of_two_above(np.abs(values.high).max(axis=0))
    leading = _rounded(values.high / scale, 2 * SLICE_BITS) * scale
    return exact_sum(sums(leading), sums((values.high - leading) + values.low))


class SlicedMatrix:
    """A matrix cut into slices of few bits, whose products BLAS computes without rounding.

    This is Ozaki's scheme. Each slice adds SLICE_BITS to the precision of a product, and all
    of them give double-double products at the speed of matrix multiplication.
    """

    def __init__(self, matrix: DoubleDouble, count: int = ALL_SLICES) -> None:
        rest = np.abs(matrix.high)
        self._scale = power_of_two_above(rest.max(axis=0, initial=0))
        np.divide(matrix.high, self._scale, out=rest)
        self._count, self._slices = count, []
        for level in range(1, count + 1):
            piece = _rounded(rest, SLICE_BITS * level)
            rest -= piece
            self._slices.append(piece)
        rest += matrix.low / self._scale
        self._slices.append(rest)

    def times(self, other: DoubleDouble) -> DoubleDouble:
        right = SlicedMatrix(other.scaled(self._scale[:, None]), self._count)
        return right._left_product(self._slices)

    def transposed_times(self, other: DoubleDouble) -> DoubleDouble:
        right = SlicedMatrix(other, self._count)
        return right._left_product([piece.T for piece in self._slices]).scaled(self._scale[:, None])

    def _left_product(self, left: list[Array]) -> DoubleDouble:
        right, count = self._slices, self._count
        # Products too small to need their rounding errors kept.
        low = reduce(np.add, (a @ reduce(np.add, right[count - i :]) for i, a in enumerate(left)))
        products = (a @ b for i, a in enumerate(left) for b in right[: count - i])
        high = next(products)
        for product in products:
            high, error = exact_sum(high, product)
            low += error
        return exact_sum(high, low).scaled(self._scale)
