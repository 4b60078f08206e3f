"""What git may hold about each column, so that the gate notices changed data."""

import numpy as np
import pandas as pd

from nearline.arrays import Array
from nearline.limits import MAX_MAGNITUDE
from nearline.results.records import ColumnProfile
from nearline.tables.schema import BLANK

# With fewer different values, a mean and a spread come close to giving them away.
FEWEST_VALUES_FOR_A_MEAN = 10
_FIRST_ROWS = 1000


def profile(column: pd.Series) -> ColumnProfile:
    if column.dtype == "category":
        levels = column.cat.categories.drop(BLANK, errors="ignore")
        return ColumnProfile("category", float((column == BLANK).mean()), len(levels))
    if column.dtype.kind == "M":
        return ColumnProfile("date", float(column.isna().mean()))
    values = column.to_numpy()
    present = values[np.abs(values) <= MAX_MAGNITUDE]
    blank = 1 - len(present) / len(values)
    if (count := _few_values(present)) is not None:
        return ColumnProfile("number", blank, count)
    mean, spread = float(present.mean()), float(present.std(ddof=1))
    return ColumnProfile("number", blank, None, mean, spread, len(present))


def _few_values(values: Array) -> int | None:
    """How many different values there are, if too few. The first rows mostly settle it."""
    for part in (values[:_FIRST_ROWS], values):
        if (count := len(pd.unique(part))) >= FEWEST_VALUES_FOR_A_MEAN:
            return None
    return count
