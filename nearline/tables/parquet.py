"""Parquet files."""

from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet

from nearline.errors import NearlineError
from nearline.limits import MAX_CELLS, MAX_COLUMNS, MAX_FILE_BYTES, require_within
from nearline.settings.params import ReadSettings
from nearline.tables.arrow import Cells
from nearline.tables.layout import UNNAMED, tidy
from nearline.tables.raw import RawTable


def read_parquet(path: Path, settings: ReadSettings) -> RawTable:
    try:
        with pyarrow.parquet.ParquetFile(path) as file:
            about, remedy = file.metadata, "Keep only the rows and columns that you need."
            unpacked = sum(about.row_group(i).total_byte_size for i in range(about.num_row_groups))
            require_within(about.num_columns, MAX_COLUMNS, "columns", remedy)
            require_within(about.num_rows * about.num_columns, MAX_CELLS, "cells", remedy)
            require_within(unpacked, MAX_FILE_BYTES, "bytes when unpacked", remedy)
            read = file.read()
    except (pa.ArrowException, OSError) as error:
        raise NearlineError(f"it is not readable Parquet ({error}). Save it again.") from None
    names = [tidy(name) or f"{UNNAMED} {i}" for i, name in enumerate(read.column_names, 1)]
    decimal = "" if settings.decimal == "auto" else settings.decimal
    columns = [_cells(column) for column in read.columns]
    return RawTable.of(names, columns, np.arange(1, len(read) + 1), decimal)


def _cells(column: Cells) -> Cells:
    """Numbers as the doubles that their decimal spelling gives, and all else as text."""
    try:
        if column.type == pa.float64() or pa.types.is_integer(column.type):
            return column.cast(pa.float64())  # refuses integers too long for a double
        text = column.cast(pa.string())
        if pa.types.is_floating(column.type) or pa.types.is_decimal(column.type):
            return text.cast(pa.float64())
    except pa.ArrowException:
        values = [None if value is None else str(value) for value in column.to_pylist()]
        text = pa.chunked_array([values], pa.string())
    return pc.fill_null(text, "") if text.null_count else text
