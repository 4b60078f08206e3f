"""Workbooks: xlsx, xls and ods."""

import zipfile
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import ParseError

import numpy as np
from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum

from nearline.errors import NearlineError, listing, suggestion
from nearline.limits import require_small_sheet
from nearline.tables.cells import SAMPLE_ROWS, Cells, Request
from nearline.tables.formats.collect import collect
from nearline.tables.formats.layout import MAX_TITLE_ROWS, find_layout
from nearline.tables.formats.ods import ISO_DURATION, as_duration, is_ods, ods_facts
from nearline.tables.formats.row import Row
from nearline.tables.formats.xlsx import Place, hidden_facts, require_small_parts
from nearline.tables.plain import plain_mark
from nearline.tables.totals import summary_word
from nearline.tables.values.texts import spell
from nearline.tables.values.units import SCALES, as_percent

Grid = list[list[Any]]


class Percentage(float):
    """A number that the sheet shows times 100, with a percent sign."""


def read_workbook(path: Path, request: Request) -> Cells:
    try:
        require_small_parts(path)
        with path.open("rb") as file:
            workbook = CalamineWorkbook.from_filelike(file)
        ods = is_ods(path)  # whose merged cells calamine refuses to give
        sheet = _choose_sheet(workbook, request, with_merged_cells=not ods)
        grid = _grid(sheet)
        if ods:
            facts = ods_facts(path, sheet.name)
        else:
            facts = replace(hidden_facts(path, sheet.name), merged=sheet.merged_cell_ranges)
    except (CalamineError, zipfile.BadZipFile, ParseError) as error:
        raise NearlineError(
            f"it is not a readable workbook ({error}). Save it again as xlsx or CSV, "
            "without a password."
        ) from None
    for (row, column), number_format in facts.formats.items():
        grid[row][column] = _formatted(grid[row][column], number_format)
    _fill_merged_cells(grid, facts.merged)
    skipped = {line - 1 for line in request.settings.skip_lines}
    grid = [[] if row in skipped else values for row, values in enumerate(grid)]
    # A row of totals is no data, whether or not its formulas were computed.
    skipped |= {row for row, _ in facts.uncached if row < len(grid) and _is_summary(grid[row])}
    cells = _cells(grid, [place for place in facts.uncached if place[0] not in skipped], request)
    # A scale like K would be asked of every new cell, which the sheet's own numbers lack.
    units = {name: facts.units.get(at) for at, name in enumerate(cells.table.columns)}
    cells.units = {name: unit for name, unit in units.items() if unit and unit not in SCALES}
    if len(workbook.sheet_names) > 1:
        cells.notes.append(f"Read the sheet {sheet.name!r}.")
    return cells


def _cells(grid: Grid, uncached: list[Place], request: Request) -> Cells:
    try:
        layout = find_layout(list(islice(_rows(grid), SAMPLE_ROWS)), request)
    except NearlineError:
        if uncached:
            raise NearlineError(_no_stored_value(uncached[0][0] + 1)) from None
        raise
    # True numbers may share a column with some stored as text, so they take the same mark.
    cells = collect(_rows(grid, plain_mark(layout.marks)), layout)
    rows = [grid[line - 1] for line in cells.table.index]
    for position, name in enumerate(cells.table.columns):
        values = [np.nan if row[position] == "" else row[position] for row in rows]
        numbers = {float, int, Percentage} if request.as_stored(name) else {float, int}
        if set(map(type, values)) <= numbers:
            cells.table[name] = np.array(values, np.float64)
    for row, position in reversed(uncached):  # so that a column's first one is named
        if position < len(layout.names) and row >= layout.header_line:
            cells.problems[cells.table.columns[position]] = _no_stored_value(row + 1)
    return cells


def _formatted(value: Any, number_format: str) -> Any:
    if number_format == ISO_DURATION:
        return as_duration(value)
    if type(value) not in (float, int):
        return value
    if "%" in number_format:
        return Percentage(value)
    return spell(value).zfill(len(number_format))


def _is_summary(values: list[Any]) -> bool:
    filled = [value for value in values if value != ""]
    return len(filled) == 1 and summary_word(filled[0]) is not None


def _no_stored_value(line: int) -> str:
    return (
        f"line {line} has a formula without a stored value, as programs write them. Open the "
        "workbook in Excel or LibreOffice and save it, which computes the formulas."
    )


def _choose_sheet(workbook: Any, request: Request, with_merged_cells: bool) -> Any:
    """The sheet that names the most wanted columns in a row of several cells, else the longest."""
    chosen, wanted = request.settings.sheet, request.wanted
    names = [one.name for one in workbook.sheets_metadata if one.typ == SheetTypeEnum.WorkSheet]
    if chosen is not None and chosen not in names:
        raise NearlineError(
            f"data.sheet: there is no sheet {chosen!r}. {suggestion(chosen, names)}"
        )
    if not names:
        raise NearlineError("the workbook has no sheet of cells. Save the table again.")
    sheets = [
        workbook.get_sheet_by_name(name, load_merged_cells=with_merged_cells)
        for name in (names if chosen is None else [chosen])
    ]
    found = [_most_names(sheet, wanted) for sheet in sheets]
    best = [sheet for sheet, count in zip(sheets, found, strict=True) if count == max(found)]
    if len(best) > 1 and max(found):
        raise NearlineError(
            f"the sheets {listing(sheet.name for sheet in best)} all have the wanted columns. "
            "Choose one with data.sheet."
        )
    return max(best, key=lambda sheet: sheet.height)


def _most_names(sheet: Any, wanted: Sequence[str]) -> int:
    rows = islice(_rows(sheet.to_python(nrows=SAMPLE_ROWS)), MAX_TITLE_ROWS)
    return max((row.names_found(wanted) for row in rows if len(row.cells) > 1), default=0)


def _grid(sheet: Any) -> Grid:
    if sheet.end:
        require_small_sheet((sheet.end[0] + 1) * (sheet.end[1] + 1))
    grid: Grid = sheet.to_python(skip_empty_area=False)
    return grid


def _fill_merged_cells(grid: Grid, merged: list[tuple[Place, Place]]) -> None:
    """A cell merged downwards shows its value beside every row, but stores it in the first."""
    for (top, column), (bottom, _) in merged:
        for cells in grid[top + 1 : bottom + 1]:
            if column < len(cells):
                cells[column] = grid[top][column]


def _rows(grid: Grid, mark: str | None = None) -> Iterator[Row]:
    """The rows that are not empty, as text."""
    for line, values in enumerate(grid, 1):
        cells = [_shown(value, mark) for value in values]
        if any(map(str.strip, cells)):
            yield Row(line, cells)


def _shown(value: Any, mark: str | None) -> str:
    if isinstance(value, Percentage):
        return f"{spell(as_percent(value), mark)}%"
    return spell(value, mark)
