"""Small statistics that fits and comparisons share.

SciPy is imported on use: it is slow to load, and a plain fit does without it.
"""

from typing import Any

import numpy as np

from nearline.arrays import Array

_ROUNDING = 1e-12  # of R²


def explained_share(residual_squares: float, total_squares: float) -> float:
    """R², with rounding noise around 0 removed so that machines agree on it."""
    share = 1 - residual_squares / total_squares
    return 0.0 if abs(share) < _ROUNDING else float(share)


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
