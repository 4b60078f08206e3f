"""Bounded samples of rows, and columns as plain numbers."""

import numpy as np
import pandas as pd

from nearline.arrays import Array
from nearline.maths.ranks import as_codes, middle_ranks
from nearline.maths.samples import some_rows

_MOST_POINTS = 2500  # in one chart


def rows_to_draw(n_rows: int) -> Array:
    return some_rows(n_rows, _MOST_POINTS)


def sampling_note(shown: int, n_rows: int, detail: str = "") -> str:
    return f"A sample of {shown:,} of the {n_rows:,} rows{detail}." if shown < n_rows else ""


def is_category(column: pd.Series) -> bool:
    return isinstance(column.dtype, pd.CategoricalDtype)


def plain(column: pd.Series) -> Array:
    """Numbers as they are, categories as their codes, and dates as days since 1970."""
    if is_category(column):
        return np.asarray(column.array.codes, np.intp)
    if column.dtype.kind == "M":
        return np.asarray((column.to_numpy() - np.datetime64(0, "D")) / np.timedelta64(1, "D"))
    return np.asarray(column)


def largest(values: Array, count: int) -> list[int]:
    """Their positions, in the order of the array."""
    return sorted(np.argsort(-values, kind="stable")[:count].tolist())


def equal_bands(values: Array, count: int) -> Array:
    """Each value's band from 0, of at most `count` with about equal rows. Ties stay together."""
    return as_codes(middle_ranks(values).astype(int) * count // len(values))
