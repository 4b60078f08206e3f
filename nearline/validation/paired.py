"""Intervals for cross-validated scores and their differences (Nadeau and Bengio, 2003).

Training folds overlap, so their scores are correlated and the usual standard error is too small.
"""

from math import hypot, inf, nan, sqrt
from typing import NamedTuple

import numpy as np

from nearline.arrays import Array
from nearline.maths.statistics import critical_t, two_sided_p
from nearline.results.records import ByFold, FoldScores
from nearline.validation.metrics import METRICS

ALPHA = 0.05


class Estimate(NamedTuple):
    value: float
    low: float
    high: float
    p: float

    def times(self, factor: float) -> "Estimate":
        low, high = sorted((self.low * factor, self.high * factor))
        return Estimate(self.value * factor, low, high, self.p)


def score(scores: ByFold, metric: str, folds: FoldScores, alpha: float = ALPHA) -> Estimate:
    """One model's score, pooled over the folds."""
    power, bounds = METRICS[metric].power, METRICS[metric].bounds
    *powers, p = _mean(np.array(scores[metric], float) ** power, metric, folds, alpha)
    value, low, high = (np.clip(powers, *np.power(bounds, power)) ** (1 / power)).tolist()
    return Estimate(value, low, high, p)


def difference(
    first: ByFold, second: ByFold, metric: str, folds: FoldScores, alpha: float = ALPHA
) -> Estimate:
    """The first model's score less the second's, averaged over the same folds."""
    one, two = np.array(first[metric], float), np.array(second[metric], float)
    if folds.forward and METRICS[metric].relative:
        # Errors grow and shrink over time. On one scale, that does not pass for noise in the lead.
        sizes = one + two
        scale = np.divide(np.nanmean(sizes), sizes, out=np.ones(len(sizes)), where=sizes > 0)
        return _mean((one - two) * scale, metric, folds, alpha)
    return _mean(one - two, metric, folds, alpha)


def _mean(by_fold: Array, metric: str, folds: FoldScores, alpha: float) -> Estimate:
    """The mean over rows of the folds that have a value, and the test that it is zero."""
    defined = ~np.isnan(by_fold)
    values, sizes = by_fold[defined], np.array(folds.test_rows)[defined]
    if (count := len(values)) < 2:
        return Estimate(float(values[0]) if count else nan, -inf, inf, 1.0)
    weights = sizes / sizes.mean()
    mean = float(np.mean(weights * values))
    spread = hypot(*(weights * (values - mean))) / sqrt(count - 1)  # hypot cannot overflow
    error = spread * sqrt(1 / count + sum(folds.test_rows) / sum(folds.train_rows))
    if folds.has_classes:
        error *= METRICS[metric].widening_for_classes
    df = _degrees_of_freedom(count, folds)
    margin = critical_t(df, alpha) * error
    p = float(two_sided_p(df, mean / error)) if error else float(mean == 0)
    return Estimate(mean, mean - margin, mean + margin, p)


def _degrees_of_freedom(count: int, folds: FoldScores) -> int:
    """Repeats reshuffle the same rows or groups, so each adds less than its number of folds."""
    per_repeat = round(1 + sum(folds.train_rows) / sum(folds.test_rows))
    return min(count - 1, 2 * per_repeat, (folds.groups or count) - 1)
