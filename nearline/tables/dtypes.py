"""What a column means when its dtype is to be believed."""

import numpy as np
import pandas as pd
import pyarrow as pa

from nearline.arrays import Array
from nearline.errors import NearlineError
from nearline.tables.schema import BLANK, DURATION, Column
from nearline.tables.values.labels import sort_levels
from nearline.tables.values.texts import spell

_NUMBERS = ("floating", "integer", "mixed-integer-float", "decimal", "empty")
_DURATIONS = ("timedelta64", "timedelta")
_DATES = ("datetime64", "datetime", "date")
_LABELS = ("string", "boolean", "categorical", "time")


def columns_by_dtype(table: pd.DataFrame) -> dict[str, Column]:
    return {
        name: Column("number") if dtype.kind in "fiu" else column_by_dtype(name, table[name])
        for name, dtype in zip(table.columns, table.dtypes, strict=True)
    }


def column_by_dtype(name: str, cells: pd.Series) -> Column:
    content = pd.api.types.infer_dtype(cells)
    if content in _NUMBERS:
        return Column("number")
    if content in _DURATIONS:
        return Column("number", unit=DURATION)
    if content in _DATES:
        return Column("date")
    if content in _LABELS:
        levels = {spell(cell) or BLANK for cell in cells.unique().tolist()}
        return Column("category", sort_levels(levels))
    raise NearlineError(
        f"the column {name!r} holds {content} values. Make it all numbers, all text or all dates."
    )


def stored_numbers(cells: pd.Series) -> Array | None:
    """The column as doubles, if it holds numbers or durations rather than their spellings."""
    content = pd.api.types.infer_dtype(cells)
    if content in _DURATIONS:
        return np.asarray(pd.to_timedelta(cells).dt.total_seconds(), np.float64)
    if content not in _NUMBERS:
        return None
    if cells.dtype == np.float64:
        return np.asarray(cells)
    return np.asarray(cells.to_numpy(np.float64, na_value=np.nan))


def widened(cells: pd.Series) -> pd.Series:
    """Single precision as the doubles that it is spelt as: 0.1, not 0.10000000149."""
    if str(cells.dtype).lower() != "float32":
        return cells
    doubles = pa.array(cells).cast(pa.string()).cast(pa.float64())
    return pd.Series(doubles.to_numpy(zero_copy_only=False), cells.index)
