"""Values as ranks, and as codes that group the equal ones."""

import numpy as np

from nearline.arrays import Array


def as_codes(values: Array) -> Array:
    """Each value's position among the distinct ones, from 0 with none skipped."""
    return np.unique(values, return_inverse=True)[1]


def middle_ranks(values: Array) -> Array:
    """How many values lie below each, where the equal ones count half."""
    ordered = np.sort(values)
    return np.asarray((ordered.searchsorted(values) + ordered.searchsorted(values, "right")) / 2)


def means_by(codes: Array, values: Array) -> Array:
    """The mean for each code, where every code from 0 up occurs."""
    return np.bincount(codes, values) / np.bincount(codes)
