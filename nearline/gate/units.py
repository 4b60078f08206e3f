"""Noticing that a column's values are on another scale, from the base's mean and spread alone.

A heavy tail moves both a long way, so every test here needs many rows to agree.
"""

from dataclasses import dataclass
from math import sqrt

import numpy as np

from nearline.arrays import Array

BEYOND_NOISE = 4.0  # standard errors: chance gets there in fewer than 1 of 10,000 columns
_SMALLEST_FACTOR = 1.5  # just under that between miles and kilometres
_SMALLEST_CONVERSION = 0.01
_ROUNDING_SHARE = 0.002  # of the change: columns that are drawn anew seldom agree so well
_FAR = 10.0  # times the spread
_FEWEST_VALUES = 10
_FEWEST_FAR_VALUES = 3
_STORED_PRECISION = 1e-8


@dataclass
class Moments:
    count: int
    mean: float
    spread: float

    @classmethod
    def of(cls, values: Array) -> "Moments":
        return cls(len(values), float(values.mean()), float(values.std(ddof=1)))

    def matches(self, other: "Moments") -> bool:
        slack = _STORED_PRECISION * (abs(self.mean) + self.spread)
        return abs(self.mean - other.mean) <= slack and abs(self.spread - other.spread) <= slack

    def mean_differs(self, other: "Moments") -> bool:
        error = max(self.spread, other.spread) * sqrt(1 / self.count + 1 / other.count)
        return abs(self.mean - other.mean) > BEYOND_NOISE * error

    def spread_differs(self, other: "Moments") -> bool:
        return _is_large(other.spread / self.spread)


def is_in_another_unit(old: Moments, values: Array) -> bool:
    """Whether the column, or the rows added to it, are on another scale. No value is missing."""
    added = _added_values(old, values)
    fresh = values if added is None else added
    if _many_are_far_out(old, fresh):
        return True
    if np.count_nonzero(fresh) < _FEWEST_VALUES:
        return False
    if np.abs(fresh).max() < old.spread / _FAR:
        return True
    new = Moments.of(fresh)
    if not old.mean:
        return added is None and _is_large(new.spread / old.spread) and not new.mean
    by_mean, by_spread = new.mean / old.mean, new.spread / old.spread
    moved_together = old.mean_differs(new) and _are_large_and_alike(abs(by_mean), by_spread)
    if added is None:
        return moved_together or (old.count == new.count and _are_one_factor(by_mean, by_spread))
    # New rows may also cover a short stretch of a trend, where the spread says little.
    return moved_together and by_mean > 0 and not _is_large(by_spread / by_mean)


def _added_values(old: Moments, values: Array) -> Array | None:
    """The rest of the column, if the base's values are its first, last, smallest or largest."""
    if len(values) >= old.count:
        by_size = values[np.argsort(np.abs(values))]
        for ordered in (values, values[::-1], by_size, by_size[::-1]):
            if old.matches(Moments.of(ordered[: old.count])):
                return ordered[old.count :]
    return None


def _many_are_far_out(old: Moments, values: Array) -> bool:
    """More than Chebyshev's inequality allows for any source, given an estimated spread."""
    found = int(np.count_nonzero(np.abs(values - old.mean) > _FAR * old.spread))
    allowed = len(values) * (1 / _FAR**2 + 1 / old.count)
    return found >= _FEWEST_FAR_VALUES and found > allowed + BEYOND_NOISE * sqrt(allowed)


def _are_one_factor(first: float, second: float) -> bool:
    """As after converting every value and rounding it again."""
    change = abs(first - 1)
    return change > _SMALLEST_CONVERSION and abs(first - second) < _ROUNDING_SHARE * change


def _is_large(factor: float) -> bool:
    return not 1 / _SMALLEST_FACTOR < factor < _SMALLEST_FACTOR


def _are_large_and_alike(first: float, second: float) -> bool:
    return _is_large(first) and _is_large(second) and (first > 1) == (second > 1)
