"""A file of rows to predict, read by the training table's schema."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from nearline.arrays import Array
from nearline.errors import NearlineError, listing
from nearline.limits import MAX_MAGNITUDE
from nearline.names import Names, fold_name
from nearline.settings.options import check_options
from nearline.settings.params import ReadSettings
from nearline.tables.aside import set_aside_headings
from nearline.tables.cells import Cells, Request
from nearline.tables.formats.read import read_cells
from nearline.tables.schema import Applied, Column, Schema, Source
from nearline.tables.values.dates import OPEN_ORDER, date_texts, depends_on_order, shown_day_first
from nearline.tables.values.decimals import EITHER, OPEN_MARK
from nearline.tables.values.texts import Spellings, is_text, matches, spell
from nearline.tables.values.units import SCALES


@dataclass
class Rows:
    cells: pd.DataFrame  # the file's columns as it spells them, to repeat in the output
    applied: Applied  # under the schema's names
    names: dict[str, str]  # the file's name for each of those
    notes: list[str]


def read_rows(path: Path, schema: Schema, options: dict[str, Any], wanted: list[str]) -> Rows:
    """`options` are reading settings that override the schema. `wanted` columns must be there."""
    source = schema.source or Source()
    inherited: dict[str, Any] = {"columns": source.columns, "encoding": source.encoding}
    settings = ReadSettings(**inherited | check_options(ReadSettings, options, "data."))
    bare = {fold_name(name) for name, column in schema.columns.items() if not column.unit}
    cells = read_cells(
        path,
        Request(
            settings,
            wanted,
            keeps_text=lambda _: True,
            as_stored=lambda name: source.reads_as_stored and fold_name(name) in bare,
        ),
    )
    if cells.has_layout:
        levels = {level for column in schema.columns.values() for level in column.levels}
        set_aside_headings(cells, levels)
    names = _file_names(cells, schema, wanted)
    missing = settings.missing_codes(Names(cells.table.columns))
    columns = {
        name: _for_file(schema.columns[name], cells, settings, missing[own])
        for name, own in names.items()
    }
    given = {name: _with_signs(cells.table[own], columns[name]) for name, own in names.items()}
    applied = Schema(columns, schema.source).apply(pd.DataFrame(given, copy=False))
    for name, unreadable in applied.unreadable.items():
        if name in wanted:
            _refuse_open_custom(cells, names[name], columns[name], unreadable)
    _mark_huge(applied)
    notes = [
        *cells.notes,
        *(f"Skipped line {listing(lines)}: {why}." for why, lines in cells.set_aside.items()),
        *(applied.notes[name] for name in wanted if name in applied.notes),
    ]
    return Rows(cells.table, applied, names, notes)


def _file_names(cells: Cells, schema: Schema, wanted: list[str]) -> dict[str, str]:
    present = Names(cells.table.columns)
    names = {name: present.require(name, "predict", cells.path) for name in wanted}
    for own in names.values():
        if problem := cells.problem(own):
            raise NearlineError(problem)
    return {name: found for name in schema.columns if (found := present.find(name))}


def _for_file(column: Column, cells: Cells, settings: ReadSettings, missing: list[str]) -> Column:
    """An option comes first, then what the file shows, then what training showed."""
    column = replace(column, missing=missing or column.missing)
    if column.kind == "date" and settings.day_first is not None:
        return replace(column, day_first=settings.day_first, is_firm=True)
    if column.kind == "number" and cells.mark:
        return replace(column, decimal=cells.mark, is_firm=settings.decimal != "auto")
    return column


def _with_signs(cells: pd.Series, column: Column) -> pd.Series:
    """Where a sign like % is needed, a file's true numbers count as cells that lack it."""
    if column.unit in SCALES and not is_text(cells):
        return cells.map(spell).astype("str")
    return cells


def _refuse_open_custom(cells: Cells, name: str, column: Column, unreadable: Array) -> None:
    """Stop where neither training nor this file shows the decimal mark or the order of a date."""
    spellings = Spellings.of(cells.table[name], column.missing)
    if column.kind == "number":
        is_open, doubtful, why = column.decimal is None, matches(spellings.texts, EITHER), OPEN_MARK
    else:
        texts = date_texts(spellings)
        is_open = column.day_first is None and shown_day_first(texts) is None
        doubtful, why = depends_on_order(texts), OPEN_ORDER
    if is_open and (rows := doubtful[spellings.codes] & unreadable).any():
        raise NearlineError(f"{cells.locate(name, int(rows.argmax()))}, {why}")


def _mark_huge(applied: Applied) -> None:
    for name, column in applied.table.select_dtypes("float").items():
        if (huge := np.abs(column.to_numpy()) > MAX_MAGNITUDE).any():
            applied.unreadable[name] = huge | applied.unreadable.get(name, False)
            applied.table[name] = column.mask(huge)
