"""What residuals show about the errors: uneven spread, and dependence along time."""

from dataclasses import dataclass

import numpy as np

from nearline.arrays import Array
from nearline.maths.linear.least_squares import Solution
from nearline.maths.matrix import Matrix
from nearline.maths.ranks import as_codes, means_by
from nearline.maths.statistics import f_tail, two_sided_p

UNEVEN_LEVEL = 0.001  # so that nearly all plain tables keep the classical test
_FEWEST_ROWS = 50  # for a correlation to be normal so far into its tail
_SAMPLE_CELLS = 50_000
_FEWEST_SAMPLE_ROWS = 2_000  # enough to show any spread that moves a test's level
# Dependence is clear if it is this many standard errors from none, and adds this share to the
# variance of a mean. A fifth more variance turns a 5% test into a 7% one.
CLEAR_Z = 4
CLEAR_INFLATION = 0.2
_ROWS_PER_STEP = 40  # a variance from these is within a quarter
_MOST_STEPS = 20


def is_uneven(fit: Solution, source: Matrix, target: Array) -> bool:
    """Whether the spread rises along some terms (Koenker's test), or toward a number's ends."""
    slopes = max(1, len(fit.kept) - fit.basis.linear.start)
    if f_tail(slopes, np.inf, fit.koenker / slopes) < UNEVEN_LEVEL:
        return True
    if not (width := len(source.positions)) or source.n_rows < _FEWEST_ROWS:
        return False
    wanted = max(_FEWEST_SAMPLE_ROWS, _SAMPLE_CELLS // width)
    rows = slice(0, source.n_rows, max(1, source.n_rows // wanted))
    sample = source.block(rows)
    sizes = np.abs(fit.residuals(sample, target[rows, None])[:, 0])
    distances = np.abs(sample.numbers - sample.numbers.mean(axis=0))
    sizes, distances = sizes - sizes.mean(), distances - distances.mean(axis=0)
    correlations = sizes @ distances / np.linalg.norm(sizes) / np.linalg.norm(distances, axis=0)
    z = np.sqrt(sample.n_rows) * np.nan_to_num(correlations).max()
    return bool(z > 0 and width * two_sided_p(np.inf, z) < UNEVEN_LEVEL)


def serial_dependence(residuals: Array, times: Array, groups: Array | None) -> float:
    """In standard errors, how alike residuals at the same or the next time are. 0 unless clear.

    Rows that share a time and a group count as one, since the group explains their likeness.
    """
    is_dated = ~np.isnan(times)
    instants, periods = np.unique(times[is_dated], return_inverse=True)
    if len(instants) < 3:
        return 0.0
    errors = residuals[is_dated] - residuals[is_dated].mean()
    if groups is not None:
        cells, codes = np.unique(groups[is_dated] * len(instants) + periods, return_inverse=True)
        errors, periods = np.bincount(codes, errors), cells % len(instants)
    errors = errors / (np.abs(errors).max() or 1)

    def over_close_pairs(values: Array) -> float:
        sums = np.bincount(periods, values)
        return float((sums @ sums - values @ values) / 2 + sums[1:] @ sums[:-1])

    likeness, variance = over_close_pairs(errors), over_close_pairs(errors**2)
    if variance <= 0 or 2 * likeness < CLEAR_INFLATION * (errors @ errors):
        return 0.0
    z = likeness / variance**0.5
    return z if z > CLEAR_Z else 0.0


@dataclass
class Spread:
    """The errors' variance as a function of the fitted value, linear between some knots."""

    knots: Array
    variances: Array

    @classmethod
    def learn(cls, fit: Solution, fitted: Array, residuals: Array) -> "Spread":
        """The mean squared residual in bands of equally many rows."""
        count = int(np.clip(len(fitted) // _ROWS_PER_STEP, 2, _MOST_STEPS))
        edges = np.quantile(fitted, np.arange(1, count) / count)
        bands = as_codes(np.searchsorted(edges, fitted))
        variances = means_by(bands, residuals**2) * fit.n_rows / fit.residual_df
        return cls(means_by(bands, fitted), variances)

    def at(self, fitted: Array) -> Array:
        return np.asarray(np.interp(fitted, self.knots, self.variances))
