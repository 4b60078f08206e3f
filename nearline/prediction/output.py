"""Writing predictions as CSV, beside the rows that they are for."""

from contextlib import suppress
from typing import BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from nearline.prediction.batch import Batch
from nearline.system.files import FORMULA_START, PLAIN_NUMBER, as_spreadsheet_text
from nearline.system.threads import map_threads, row_blocks
from nearline.tables.arrow import Cells, from_numpy, is_text, matches, replaced
from nearline.tables.raw import RawTable


def write_table(file: BinaryIO, batch: Batch, table: RawTable) -> None:
    notes = np.full(len(table.lines), "", object)
    notes[list(batch.notes)] = list(batch.notes.values())
    columns = {name: from_numpy(values) for name, values in batch.columns.items()}
    columns["note"] = from_numpy(notes)
    inputs = {}
    for name, cells in table.columns.items():
        while name in columns or name in inputs:
            name = f"input_{name}"
        inputs[name] = _whole_if_possible(cells)
    whole = pa.table(inputs | columns)
    names = [as_spreadsheet_text(name) for name in whole.column_names]

    def encoded(rows: slice) -> bytes:
        block = pa.table([_as_spreadsheet_text(cells) for cells in whole[rows].columns], names)
        sink = pa.BufferOutputStream()
        pyarrow.csv.write_csv(block, sink, pyarrow.csv.WriteOptions(include_header=rows.start == 0))
        return bytes(sink.getvalue())

    file.writelines(map_threads(encoded, row_blocks(len(whole), 2**16)))
    file.flush()


def _whole_if_possible(cells: Cells) -> Cells:
    """Or a long identifier would be written with an exponent."""
    with suppress(pa.ArrowInvalid):
        return cells if is_text(cells) else cells.cast(pa.int64())
    return cells


def _as_spreadsheet_text(cells: Cells) -> Cells:
    if not is_text(cells) or not (risky := matches(cells, FORMULA_START)).any():
        return cells
    risky &= ~matches(cells, PLAIN_NUMBER)
    return pc.if_else(from_numpy(risky), replaced(cells, r"(?s)^(.)", r"'\1"), cells)
