"""The 0.1.0 readers, giving Cells."""

from pathlib import Path

from nearline.tables.cells import Cells, Request
from nearline.tables.margins import drop_notes
from nearline.tables.read import read_table


def read_cells(path: Path, request: Request) -> Cells:
    raw = read_table(path, request.settings, request.wanted, request.keeps_text)
    drop_notes(raw, request.wanted[0])
    cells = Cells.of(list(raw.columns), list(raw.columns.values()), raw.lines)
    cells.marks, cells.path, cells.notes = set(raw.decimal), raw.source, raw.notes
    cells.repeated = raw.repeated
    return cells
