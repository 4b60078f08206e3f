"""Excel workbooks."""

import re
import zipfile
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
from python_calamine import CalamineError, CalamineWorkbook

from nearline.errors import NearlineError, listing, suggestion
from nearline.limits import MAX_SHEET_CELLS, MAX_UNPACKED_BYTES, require_within
from nearline.settings.params import ReadSettings
from nearline.tables.arrow import from_numpy
from nearline.tables.layout import SAMPLE_ROWS, Layout, Row, find_layout, names_found
from nearline.tables.raw import RawTable, collect

Grid = list[list[Any]]


def read_workbook(
    path: Path, settings: ReadSettings, wanted: Sequence[str]
) -> tuple[RawTable, Layout]:
    try:
        _check_size(path)
        with path.open("rb") as file:
            workbook = CalamineWorkbook.from_filelike(file)
        name, grid = _choose_sheet(workbook, settings.sheet, wanted)
    except (CalamineError, zipfile.BadZipFile) as error:
        raise NearlineError(
            f"it is not a readable xlsx workbook ({error}). Unpack it if it is a zip archive, "
            "or save it again as xlsx or CSV."
        ) from None
    layout = find_layout(list(islice(_rows(grid), SAMPLE_ROWS)), settings, wanted)
    # True numbers may share a column with some stored as text, so they take the same mark.
    table = collect(_rows(grid, "," if layout.decimal == "," else "."), layout)
    _keep_true_numbers(table, grid)
    if len(workbook.sheet_names) > 1:
        table.notes.append(f"Read the sheet {name!r}.")
    return table, layout


def _keep_true_numbers(table: RawTable, grid: Grid) -> None:
    """A column of nothing else needs no guess about its decimal mark."""
    rows = [grid[line - 1] for line in table.lines.tolist()]
    for position, name in enumerate(table.columns):
        values = [np.nan if row[position] == "" else row[position] for row in rows]
        if set(map(type, values)) == {float}:
            table.columns[name] = from_numpy(np.array(values))


def _check_size(path: Path) -> None:
    with zipfile.ZipFile(path) as archive:
        unpacked = sum(member.file_size for member in archive.infolist())
        require_within(unpacked, MAX_UNPACKED_BYTES, "bytes when unpacked", "Save it as CSV.")
        for member in filter(re.compile(r"xl/worksheets/[^/]*$").match, archive.namelist()):
            with archive.open(member) as sheet:
                corner = re.search(rb'dimension ref="\w+:([A-Z]+)(\d+)"', sheet.read(4096))
            if corner:  # the reader holds every cell up to the farthest one in memory
                width = sum((letter - 64) * 26**i for i, letter in enumerate(corner[1][::-1]))
                remedy = "Delete the rows and columns beyond the table, or save it as CSV."
                require_within(width * int(corner[2]), MAX_SHEET_CELLS, "cells in a sheet", remedy)


def _choose_sheet(workbook: Any, chosen: str | None, wanted: Sequence[str]) -> tuple[str, Grid]:
    names = workbook.sheet_names
    if chosen is not None and chosen not in names:
        raise NearlineError(
            f"data.sheet: there is no sheet {chosen!r}. {suggestion(chosen, names)}"
        )
    sheets = {
        name: _grid(workbook.get_sheet_by_name(name, load_merged_cells=True))
        for name in ([chosen] if chosen else names)
    }
    # The sheet that names the most wanted columns in a row of several cells, else the longest.
    found = {name: _most_names(grid, wanted) for name, grid in sheets.items()}
    best = [name for name in sheets if found[name] == max(found.values())]
    if len(best) > 1 and found[best[0]]:
        raise NearlineError(
            f"the sheets {listing(best)} all have the wanted columns. Choose one with data.sheet."
        )
    name = max(best, key=lambda name: len(sheets[name]))
    return name, sheets[name]


def _most_names(grid: Grid, wanted: Sequence[str]) -> int:
    rows = islice(_rows(grid), 50)
    return max((names_found(row, wanted) for row in rows if len(row.cells) > 1), default=0)


def _grid(sheet: Any) -> Grid:
    grid: Grid = sheet.to_python(skip_empty_area=False)
    # A cell merged downwards shows its value beside every row, but stores it in the first alone.
    for (top, column), (bottom, _) in sheet.merged_cell_ranges or []:
        for cells in grid[top + 1 : bottom + 1]:
            if column < len(cells):
                cells[column] = grid[top][column]
    return grid


def _rows(grid: Grid, mark: str = "") -> Iterator[Row]:
    """The rows that are not empty, as text. With a `mark`, no number can be misread."""
    for line, values in enumerate(grid, 1):
        cells = [_number(one, mark) if isinstance(one, float) else str(one) for one in values]
        if any(map(str.strip, cells)):
            yield Row(line, cells)


def _number(value: float, mark: str) -> str:
    text = repr(value).removesuffix(".0")
    # A fourth decimal keeps 1.234 from being read as thousands.
    padding = "0" if mark and text[-4:-3] == "." and "e" not in text else ""
    return text.replace(".", mark or ".") + padding
