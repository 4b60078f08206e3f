"""Intervals for cross-validated scores and their differences (Nadeau and Bengio, 2003).

Training folds overlap, so their scores are correlated and the usual standard error is too small.
"""

from typing import NamedTuple

import numpy as np

from nearline.arrays import Array
from nearline.maths.statistics import critical_t, two_sided_p
from nearline.results.records import FoldScores

ALPHA = 0.05


class Estimate(NamedTuple):
    value: float
    low: float
    high: float
    p: float

    def times(self, factor: float) -> "Estimate":
        low, high = sorted((self.low * factor, self.high * factor))
        return Estimate(self.value * factor, low, high, self.p)


def _degrees_of_freedom(folds: FoldScores) -> int:
    """Repeats reshuffle the same rows or groups, so each adds less than its number of folds."""
    count = len(folds.test_rows)
    per_repeat = round(1 + sum(folds.train_rows) / sum(folds.test_rows))
    return min(count - 1, 2 * per_repeat, (folds.groups or count) - 1)


def _mean(values: Array, folds: FoldScores) -> Estimate:
    """The mean over rows of per-fold values, and the test that it is zero."""
    weights = np.array(folds.test_rows) / np.mean(folds.test_rows)
    count, mean = len(values), float(np.mean(weights * values))
    variance = np.sum((weights * (values - mean)) ** 2) / (count - 1)
    error = float(np.sqrt((1 / count + sum(folds.test_rows) / sum(folds.train_rows)) * variance))
    df = _degrees_of_freedom(folds)
    margin = critical_t(df, ALPHA) * error
    p = float(two_sided_p(df, mean / error)) if error else float(mean == 0)
    return Estimate(mean, mean - margin, mean + margin, p)


def score(scores: dict[str, list[float]], metric: str, folds: FoldScores) -> Estimate:
    """One model's pooled RMSE or accuracy."""
    if metric == "accuracy":
        value, low, high, p = _mean(np.array(scores[metric]), folds)
        return Estimate(value, max(low, 0), min(high, 1), p)
    value, low, high, p = _mean(np.square(scores["rmse"]), folds)
    return Estimate(value**0.5, max(low, 0) ** 0.5, high**0.5, p)


def difference(
    first: dict[str, list[float]], second: dict[str, list[float]], metric: str, folds: FoldScores
) -> Estimate:
    """The first model's score less the second's, averaged over the same folds."""
    if metric == "r2":
        squared = np.square(second["rmse"]) - np.square(first["rmse"])
        return _mean(squared / folds.target_variance, folds)
    return _mean(np.subtract(first[metric], second[metric]), folds)
