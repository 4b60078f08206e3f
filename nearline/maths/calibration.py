"""What held-out errors say about new rows: their interval, and the bias of a back-transform."""

from dataclasses import dataclass
from math import ceil
from typing import Literal, TypeAlias

import numpy as np

from nearline.arrays import Array
from nearline.maths.ranks import means_by, middle_ranks
from nearline.maths.statistics import critical_t

Transform: TypeAlias = Literal["log", "sqrt"]
ROWS_PER_KNOT = 50
MAX_KNOTS = 12
FEWEST_ROWS = 3  # to calibrate on


@dataclass
class Calibration:
    """An error is `centre + scale * z`, where both follow the prediction and z does not."""

    knots: Array  # predictions, between which centre and scale are interpolated
    centre: Array
    scale: Array
    low: float  # quantiles of z
    high: float

    @classmethod
    def learn(
        cls, predicted: Array, actual: Array, groups: Array | None, alpha: float
    ) -> "Calibration":
        errors = actual - predicted
        df = _degrees_of_freedom(errors, groups)
        weights = _knot_weights(predicted, int(np.clip(df // ROWS_PER_KNOT, 1, MAX_KNOTS)))
        knots = weights @ predicted
        centre = np.array([_weighted_median(errors, row) for row in weights])
        deviations = errors - np.interp(predicted, knots, centre)
        scale = weights @ np.abs(deviations)
        # Where nearly all errors are equal, the next row's may not be.
        scale = np.maximum(scale, np.abs(deviations).mean() / ROWS_PER_KNOT)
        if not scale.any():
            return cls(knots, centre, scale, 0.0, 0.0)
        low, high = _tails(deviations / np.interp(predicted, knots, scale), df, alpha)
        return cls(knots, centre, scale, low, high)

    def margins(self, predicted: Array) -> Array:
        """Rows x (below, above): how far each interval reaches from its prediction."""
        centre = np.interp(predicted, self.knots, self.centre)
        scale = np.interp(predicted, self.knots, self.scale)
        below, above = -(centre + scale * self.low), centre + scale * self.high
        return np.column_stack([below, above]).clip(min=0)


def _knot_weights(predicted: Array, count: int) -> Array:
    """Knots x rows: triangles over the ranks of the predictions, each summing to 1."""
    if count == 1:
        return np.full((1, len(predicted)), 1 / len(predicted))
    positions = middle_ranks(predicted) / len(predicted) * (count - 1)
    weights = np.maximum(1 - np.abs(positions - np.arange(count)[:, None]), 0)
    weights = weights[weights.any(axis=1)]  # equal predictions can leave a knot without rows
    return np.asarray(weights / weights.sum(axis=1, keepdims=True))


def _weighted_median(values: Array, weights: Array) -> float:
    return float(np.quantile(values, 0.5, weights=weights, method="inverted_cdf"))


def _degrees_of_freedom(errors: Array, groups: Array | None) -> float:
    """Satterthwaite's, for a variance that lies partly between groups and partly within."""
    n_rows = len(errors)
    if groups is None or not errors.var():
        return n_rows - 1
    _, codes, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    if not 1 < len(sizes) < n_rows:
        return n_rows - 1
    within = errors - means_by(codes, errors)[codes]
    share = min(1.0, np.sum(within**2) / (n_rows - len(sizes)) / errors.var(ddof=1))
    between_df = max(1.0, n_rows**2 / np.sum(sizes**2) - 1)  # large groups count for more
    return float(1 / ((1 - share) ** 2 / between_df + share**2 / (n_rows - len(sizes))))


def _tails(z: Array, df: float, alpha: float) -> tuple[float, float]:
    ordered, n_rows = np.sort(z), len(z)
    # A new row is as likely to fall in any of the n + 1 gaps between these.
    rank = ceil((n_rows + 1) * (1 - alpha / 2))
    if rank > n_rows:  # too few rows to show the tails, so the normal law must stand in
        reach = critical_t(df, alpha) * np.sqrt(np.mean(z**2) * (1 + 2 / df))
        return float(min(ordered[0], -reach)), float(max(ordered[-1], reach))
    low, high = float(ordered[n_rows - rank]), float(ordered[rank - 1])
    if df == n_rows - 1:  # the factor below would be 1, and takes an import of SciPy
        return low, high
    for_groups = float(critical_t(df, alpha) / critical_t(n_rows - 1, alpha))
    return low * for_groups, high * for_groups


def smearing(transform: Transform, predicted: Array, actual: Array) -> float:
    """What `back_transformed` needs to give a mean. Both arrays are on the transformed scale."""
    # One wild prediction must not move every other.
    predicted = np.clip(predicted, actual.min(), actual.max())
    if transform == "sqrt":
        return float(np.mean(actual**2 - predicted**2))
    # Duan's factor is the steadier, but misses the total if large rows have errors of their own.
    ratios, sizes = np.exp(actual - predicted), np.exp(predicted - predicted.max())
    duan, by_total = ratios.mean(), np.average(ratios, weights=sizes)
    noise = np.linalg.norm((sizes / sizes.sum() - 1 / len(sizes)) * (ratios - by_total))
    return float(np.log(by_total if abs(by_total - duan) > 2 * noise else duan))


def back_transformed(transform: Transform | None, values: Array, smear: float = 0.0) -> Array:
    if transform is None:
        return values
    with np.errstate(over="ignore"):
        if transform == "log":
            return np.asarray(np.exp(values + smear))
        return np.asarray(np.maximum(np.maximum(values, 0) ** 2 + smear, 0))
