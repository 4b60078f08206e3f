"""Formats that store types, which are believed: Parquet, Feather and Stata."""

import struct
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from nearline.errors import NearlineError
from nearline.limits import MAX_FILE_BYTES, require_small_table, require_within
from nearline.tables.cells import Cells, Request
from nearline.tables.dtypes import stored_numbers, widened
from nearline.tables.values.texts import is_text, spell, tidy

_LARGEST_EXACT = 2**53  # beyond this, a double skips whole numbers
_LONG_INTEGERS = {pa.int64(): pd.Int64Dtype(), pa.uint64(): pd.UInt64Dtype()}


def read_parquet(path: Path, request: Request) -> Cells:
    """One file, or a folder of them, which may be partitioned as Spark and pandas do it."""
    return typed_cells(_read_arrow(path, "parquet"), request)


def read_feather(path: Path, request: Request) -> Cells:
    return typed_cells(_read_arrow(path, "feather"), request)


def read_stata(path: Path, request: Request) -> Cells:
    try:
        # pandas warns about Stata's own dates and encodings, which it reads all the same.
        with warnings.catch_warnings(action="ignore"):
            frame = pd.read_stata(path)
    except (ValueError, LookupError, struct.error) as error:
        raise NearlineError(f"it is not readable Stata ({error}). Save it as CSV.") from None
    return typed_cells(frame, request)


def _read_arrow(path: Path, kind: str) -> pd.DataFrame:
    import pyarrow.dataset

    try:
        files = pyarrow.dataset.dataset(path, format=kind, partitioning="hive")
        # Or a column that the first file lacks would be dropped.
        schemas = [files.schema, *(part.physical_schema for part in files.get_fragments())]
        schema = pa.unify_schemas(schemas, promote_options="permissive")
        files = pyarrow.dataset.dataset(path, schema, kind, partitioning="hive")
        require_small_table(files.count_rows(), len(schema))
        batches, size = [], 0
        for batch in files.to_batches():
            size += batch.nbytes
            require_within(size, MAX_FILE_BYTES, "bytes when unpacked", "Use a sample of the rows.")
            batches.append(batch)
        table = pa.Table.from_batches(batches, schema)
        batches.clear()
        frame = table.to_pandas(
            types_mapper=_LONG_INTEGERS.get, split_blocks=True, self_destruct=True
        )
    except (pa.ArrowException, OSError) as error:
        raise NearlineError(
            f"it is not readable {kind.title()} ({error}). Save it again."
        ) from None
    # Parquet itself keeps only categoricals of text.
    for column in (schema.pandas_metadata or {}).get("columns", []):
        if column["pandas_type"] == "categorical" and column["name"] in frame:
            frame[column["name"]] = frame[column["name"]].astype("category")
    return frame


def typed_cells(frame: pd.DataFrame, request: Request) -> Cells:
    require_small_table(*frame.shape)
    is_default = isinstance(frame.index, pd.RangeIndex) and frame.index.name is None
    index = [
        (f"__index_level_{level}__" if name is None else name, frame.index.get_level_values(level))
        for level, name in enumerate([] if is_default else frame.index.names)
    ]
    # An index that was also kept as a column is a column.
    index = [(name, pd.Series(values)) for name, values in index if name not in frame]
    named = [(tidy(spell(name)), column) for name, column in (*frame.items(), *index)]
    cells = Cells.of(
        [name for name, _ in named],
        (_column(column, request.as_stored(name)) for name, column in named),
        np.arange(1, len(frame) + 1),
    )
    cells.is_typed, cells.index = True, list(cells.table.columns[frame.shape[1] :])
    if request.settings.decimal != "auto":
        cells.marks = {request.settings.decimal}
    return cells


def _column(column: pd.Series, as_stored: bool) -> Any:
    """Doubles, moments, durations or a Categorical where the column is one, and else text."""
    if column.dtype.kind == "m" and as_stored:
        return np.where(column.isna(), np.nan, column.to_numpy().astype(np.int64))
    if column.dtype == "category" and column.cat.categories.inferred_type.startswith("mixed"):
        column = column.astype(object)  # Stata's numbers, of which only some have a label
    if column.dtype.kind in "mM" or column.dtype == "category":
        return column.array
    if is_text(column):
        return column.astype("str").fillna("").array
    numbers = stored_numbers(widened(column))
    if numbers is not None and (
        column.dtype.kind == "f" or not (np.abs(numbers) >= _LARGEST_EXACT).any()
    ):
        return numbers
    return pd.array([spell(cell) for cell in column.tolist()], "str")
