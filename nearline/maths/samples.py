"""A few of a table's rows, the same on every run."""

import numpy as np

from nearline.arrays import Array

_SPACED_ROWS = 256


def spaced_rows(n_rows: int) -> slice:
    """A sample from all over a table: enough to find typical values."""
    return slice(0, n_rows, max(1, n_rows // _SPACED_ROWS))


def some_rows(n_rows: int, limit: int) -> Array:
    """Their positions in order: all of them, or a random `limit`."""
    if n_rows <= limit:
        return np.arange(n_rows)
    return np.sort(np.random.default_rng(0).choice(n_rows, limit, replace=False))


def middle_values(sample: Array) -> Array:
    """Each column's median, always one of its own values."""
    return np.asarray(np.sort(sample, axis=0)[len(sample) // 2])
