"""Small statistics that fits and comparisons share.

SciPy is imported on use: it is slow to load, and a plain fit does without it.
"""

from typing import Any

import numpy as np

from nearline.arrays import Array

SAMPLE_ROWS = 256


def spaced_rows(n_rows: int) -> slice:
    """A sample from all over a table: enough to find typical values."""
    return slice(0, n_rows, max(1, n_rows // SAMPLE_ROWS))


def middle_values(sample: Array) -> Array:
    """Each column's median, always one of its own values."""
    return np.asarray(np.sort(sample, axis=0)[len(sample) // 2])


def explained_share(residual_squares: float, total_squares: float) -> float:
    """R², with rounding noise around 0 removed so that machines agree on it."""
    share = 1 - residual_squares / total_squares
    return 0.0 if abs(share) < 1e-12 else float(share)


def top_classes(values: Array) -> Array:
    """A mask of each row's largest values, and of those that equal them but for rounding."""
    return np.asarray(values >= values.max(axis=1, keepdims=True) - 1e-12)


def as_probabilities(scores: Array) -> Array:
    """A linear model's scores can be negative, so they are clipped and made to add up again."""
    clipped = np.maximum(scores, 0)
    clipped[~clipped.any(axis=1)] = 1
    return np.asarray(clipped / clipped.sum(axis=1, keepdims=True))


def critical_t(df: Any, alpha: float) -> Any:
    from scipy.special import stdtrit

    return -stdtrit(df, alpha / 2)


def two_sided_p(df: Array | float, t: Array | float) -> Array:
    from scipy.special import stdtr

    return np.asarray(2 * stdtr(df, -np.abs(t)))


def f_tail(df_numerator: int, df_denominator: float, f: float) -> float:
    from scipy.special import chdtrc, fdtrc

    if df_denominator == np.inf:
        return float(chdtrc(df_numerator, df_numerator * f))
    return float(fdtrc(df_numerator, df_denominator, f))
