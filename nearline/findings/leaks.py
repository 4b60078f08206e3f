"""Features that give the target away.

An honest feature leaves noise, however strong it is. One that was computed from the target
leaves none: it keeps the target's order, or cuts it at sharp edges.
"""

from dataclasses import dataclass
from statistics import NormalDist

import numpy as np
import pandas as pd

from nearline.arrays import Array
from nearline.findings.record import Finding
from nearline.maths.ranks import as_codes
from nearline.splits.hashes import as_numbers

_FEWEST_ROWS = 20
_FEW_VALUES = 20  # a column of numbers with no more may be a set of codes
# The share of the variance of the target's ranks that a leak leaves, and that a suspect leaves.
_LEAK_LEFT, _SUSPECT_LEFT = 0.005, 0.02
# The share of chance's confusion between classes that a leak leaves.
_CONFUSION_LEFT = 0.02
# Chance must have had room for this many exceptions before their absence means anything.
_EXPECTED_EXCEPTIONS = 15
_EXPECTED_OVERLAPS = 6
_OVERLAPS_LEFT = 0.1  # of those expected, as where a few rows of a leak are wrong
_NORMAL = NormalDist()
_NORMAL_IQR = 2 * _NORMAL.inv_cdf(0.75)


def find_leaks(features: pd.DataFrame, target: pd.Series) -> list[Finding]:
    """The work grows with the rows, so give it a sample of a large table."""
    actual = as_numbers(target)
    outcomes = as_codes(actual)
    has_classes = target.dtype == "category"
    findings = []
    for name, column in features.items():
        feature = _Feature.of(column)
        is_leak, left = False, 1.0
        if has_classes or outcomes.max() < _FEW_VALUES:
            is_leak = any(_fixes_classes(one, outcomes) for one in (feature, feature.blanks()))
        if not has_classes and not is_leak:
            left = _left_of_ranks(feature, outcomes)
            known = feature.known
            is_leak = left < _LEAK_LEFT or _cuts_sharply(feature.levels[known], actual[known])
        if is_leak or left < _SUSPECT_LEFT:
            findings.append(_finding(name, target.name, is_leak))
    return findings


@dataclass
class _Feature:
    levels: Array  # codes in the order of the values, and the blanks' last
    is_blank: Array
    is_ordered: bool
    is_coded: bool  # whether each value may stand for a thing of its own

    @classmethod
    def of(cls, column: pd.Series) -> "_Feature":
        values, is_ordered = as_numbers(column), column.dtype != "category"
        levels = as_codes(values)
        return cls(
            levels, np.isnan(values), is_ordered, not is_ordered or levels.max() < _FEW_VALUES
        )

    @property
    def known(self) -> Array:
        """Among codes, a blank is one more."""
        return np.asarray(~self.is_blank | self.is_coded)

    def blanks(self) -> "_Feature":
        """Whether a cell is filled can give a class away, as a date of cancellation does."""
        return _Feature(self.is_blank.astype(int), self.is_blank, is_ordered=False, is_coded=True)


def _finding(name: str, target: str, is_leak: bool) -> Finding:
    remedy = "Unless it is known at the time of prediction, put it in data.exclude."
    if is_leak:
        text = (
            f"{name} gives the target away: it follows {target} without the noise of a real "
            f"predictor. Scores that use it would not hold on new rows. {remedy}"
        )
        return Finding("leak", "void", text, column=name)
    text = f"{name} alone nearly fixes {target}, so the scores rest on it. {remedy}"
    return Finding("near_leak", "caution", text, column=name)


def _left_of_ranks(feature: _Feature, outcomes: Array) -> float:
    """The share of the variance of the target's ranks that this feature alone leaves."""
    left, filled = 1.0, ~feature.is_blank
    if feature.is_coded:
        left = _left_within_levels(feature.levels, _centred_ranks(outcomes))
    if feature.is_ordered and filled.sum() >= _FEWEST_ROWS:
        left = min(left, _left_by_order(feature.levels[filled], outcomes[filled]))
    return left


def _centred_ranks(codes: Array) -> Array:
    """From codes in the order of the values. Ties share their mean rank."""
    sizes = np.bincount(codes)
    return np.asarray((np.cumsum(sizes) - sizes / 2 - len(codes) / 2)[codes])


def _left_by_order(first: Array, second: Array) -> float:
    """1 less the square of Spearman's correlation, between two columns of ordered codes."""
    one, two = _centred_ranks(first), _centred_ranks(second)
    squares = np.sum(one**2) * np.sum(two**2)
    return float(1 - np.sum(one * two) ** 2 / squares) if squares else 1.0


def _left_within_levels(levels: Array, ranks: Array) -> float:
    """The variance within levels, as a share of the whole. A level seen once tells nothing."""
    sizes = np.bincount(levels)
    spare = len(levels) - len(sizes)
    if spare < _EXPECTED_EXCEPTIONS or not ranks.any():
        return 1.0
    within = ranks - (np.bincount(levels, ranks) / sizes)[levels]
    return float(np.sum(within**2) / spare / ranks.var(ddof=1))


def _cuts_sharply(levels: Array, target: Array) -> bool:
    """Whether the levels are bands of the target, as rounding or binning it makes them.

    A strong honest effect can keep its levels apart too, but then by a wide gap. So this counts
    the rows that noise would have carried across the edges, and compares those that are across.
    """
    sizes = np.bincount(levels)
    if len(sizes) < 2 or 2 * len(sizes) > len(levels):
        return False
    grouped, starts = target[np.lexsort((target, levels))], np.cumsum(sizes) - sizes
    low, middle, high = (grouped[starts + (sizes - 1) * quarter // 4] for quarter in (1, 2, 3))
    order = np.argsort(middle, kind="stable")
    bands = np.argsort(order)[levels]
    # Among equal targets the higher band goes first, so that a shared value counts as an overlap.
    across = np.count_nonzero(bands[np.lexsort((-bands, target))] != np.sort(bands))
    if across > _OVERLAPS_LEFT * len(levels):
        return False

    spread, sizes = ((high - low) / _NORMAL_IQR)[order], sizes[order]
    steps, noises = np.diff(middle[order]), spread[1:] + spread[:-1]
    rows_at_edges = 2 * np.minimum(sizes[1:], sizes[:-1])
    expected = sum(
        rows * _NORMAL.cdf(-step / noise)
        for rows, step, noise in zip(rows_at_edges, steps, noises, strict=True)
        if noise
    )
    return bool(expected > _EXPECTED_OVERLAPS + across / _OVERLAPS_LEFT)


def _fixes_classes(feature: _Feature, classes: Array) -> bool:
    """Whether rows with the same value, or the next, are all but always of the same class."""
    levels, n_classes = feature.levels, classes.max() + 1
    counts = np.bincount(levels * n_classes + classes, minlength=(levels.max() + 1) * n_classes)
    counts = counts.reshape(-1, n_classes)
    sizes = counts.sum(axis=1)
    by_chance = 1 - np.sum((counts.sum(axis=0) / len(levels)) ** 2)

    def are_few(changes: float, pairs: int) -> bool:
        expected = by_chance * pairs
        return bool(expected >= _EXPECTED_EXCEPTIONS and changes <= _CONFUSION_LEFT * expected)

    # How often the class changes from one row to the next, with equal values in a random order.
    within = np.sum(sizes - np.sum(counts**2, axis=1) / np.maximum(sizes, 1))
    if feature.is_coded and are_few(within, len(levels) - len(sizes)):
        return True
    if not feature.is_ordered:
        return False
    shares = counts / sizes[:, None]
    between = np.sum(1 - np.sum(shares[1:] * shares[:-1], axis=1)) - (n_classes - 1)
    return are_few(within + between, len(levels) - n_classes)
