"""The way back from weights on the basis to coefficients of the user's terms."""

from collections.abc import Iterator
from fractions import Fraction
from math import comb

import numpy as np

from nearline.arrays import Array
from nearline.maths.doubledouble import DoubleDouble
from nearline.maths.linear.basis import Basis


def _entries(basis: Basis, kept: Array) -> Iterator[tuple[int, int, Fraction]]:
    """Exact (i, j, weight): basis column j is the user's column j, plus these of columns i."""
    first, shift = basis.linear.start, basis.shift
    is_changed = (shift != 0) | (basis.scale != 1)
    if not basis.powered:  # then no aliased column matters, and a wide table has thousands
        is_changed &= np.isin(first + np.arange(len(shift)), kept)
    for column in np.flatnonzero(is_changed).tolist():
        if shift[column]:
            yield 0, first + column, Fraction(-shift[column] * basis.scale[column])
        if basis.scale[column] != 1:
            yield first + column, first + column, Fraction(basis.scale[column]) - 1

    uncentred = 0 if basis.intercept else 1  # factors of x in each power that stay as they are
    for which, column in enumerate(basis.powered):
        centre, scale = Fraction(basis.centre[column]), Fraction(basis.scale[column])
        at = [0, *basis.powers_of(which)]
        for power in range(2, basis.degree + 1):
            yield at[power], at[power], scale**power - 1
            centred = power - uncentred
            for lower in range(centred):  # by the binomial theorem
                weight = comb(centred, lower) * (-centre) ** (centred - lower) * scale**power
                if weight:
                    yield at[lower + uncentred], at[power], weight


class Expansion:
    """Most terms' coefficients are their own weights. Those of `mixed` are `mixing @ weights`."""

    def __init__(self, basis: Basis, kept: Array, dependencies: Array) -> None:
        self._aliased = np.delete(np.arange(basis.width), kept)
        self._entries = list(_entries(basis, kept))
        self.mixed = np.unique([0, *(term for term, _, _ in self._entries)])
        self.mixing = np.zeros((len(self.mixed), basis.width))
        self.mixing[np.arange(len(self.mixed)), self.mixed] = 1
        rows = {term: row for row, term in enumerate(self.mixed.tolist())}
        for term, column, weight in self._entries:
            row = rows[term]
            self.mixing[row, column] = float(weight + 1 if term == column else weight)

        # A kept power can expand onto an aliased lower one, whose share goes to what it depends on.
        self._handover = None
        if self.mixing[np.isin(self.mixed, self._aliased)][:, kept].any():
            whole = self.apply(np.eye(basis.width))
            null = whole[:, self._aliased] - whole @ dependencies
            self._handover = -null @ np.linalg.inv(null[self._aliased])
            self.mixed = np.arange(basis.width)
            self.mixing = whole + self._handover @ whole[self._aliased]

    def apply(self, weights: Array) -> Array:
        terms = weights.copy()
        terms[self.mixed] = self.mixing @ weights
        return terms

    def exact(self, weights: DoubleDouble, target_shift: Array) -> Array:
        """In fractions, because an intercept is often a small difference of large numbers."""
        fractions = np.frompyfunc(Fraction, 1, 1)
        involved = {0}.union(*({term, column} for term, column, _ in self._entries))
        own = {at: fractions(weights.high[at]) + fractions(weights.low[at]) for at in involved}
        sums = {**own, 0: own[0] + fractions(target_shift)}
        for term, column, weight in self._entries:
            sums[term] = sums[term] + own[column] * weight
        terms = weights.high.copy()
        terms[list(sums)] = np.array(list(sums.values()), np.float64)
        return terms if self._handover is None else terms + self._handover @ terms[self._aliased]
