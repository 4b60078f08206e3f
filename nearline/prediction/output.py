"""Writing predictions as CSV, beside the rows that they are for."""

from contextlib import suppress
from typing import Any, BinaryIO

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from nearline.system.files import FORMULA_START, PLAIN_NUMBER, as_spreadsheet_text
from nearline.system.threads import map_threads, row_blocks

_BLOCK_ROWS = 2**16


def write_table(file: BinaryIO, cells: pd.DataFrame, predictions: pd.DataFrame) -> None:
    columns: dict[str, Any] = {}
    for name, column in cells.items():
        while name in predictions or name in columns:
            name = f"input_{name}"
        columns[name] = _as_written(column)
    columns |= {name: pa.array(column, from_pandas=True) for name, column in predictions.items()}
    table = pa.table(columns)
    names = [as_spreadsheet_text(name) for name in table.column_names]

    def encoded(rows: slice) -> bytes:
        block = pa.table([_as_spreadsheet_text(cells) for cells in table[rows].columns], names)
        sink = pa.BufferOutputStream()
        pyarrow.csv.write_csv(block, sink, pyarrow.csv.WriteOptions(include_header=rows.start == 0))
        return bytes(sink.getvalue())

    file.writelines(map_threads(encoded, row_blocks(len(table), _BLOCK_ROWS)))
    file.flush()


def _as_written(column: "pd.Series") -> Any:
    if column.dtype.kind != "f":
        return pa.array(column.astype("string"), from_pandas=True)
    numbers = pa.array(column, from_pandas=True)
    with suppress(pa.ArrowInvalid):
        return numbers.cast(pa.int64())  # or a long identifier would get an exponent
    return numbers


def _as_spreadsheet_text(cells: Any) -> Any:
    if cells.type not in (pa.string(), pa.large_string()):
        return cells
    starts_formula = pc.match_substring_regex(cells, FORMULA_START)
    if not pc.any(starts_formula).as_py():
        return cells
    is_risky = pc.and_not(starts_formula, pc.match_substring_regex(cells, PLAIN_NUMBER))
    return pc.if_else(is_risky, pc.replace_substring_regex(cells, r"(?s)^(.)", r"'\1"), cells)
