"""Giving each column its type: numbers, dates or categories."""

import re
from dataclasses import dataclass

import numpy as np
import pyarrow.compute as pc

from nearline.arrays import Array
from nearline.errors import listing
from nearline.frame import Column, Dates
from nearline.limits import MAX_MAGNITUDE
from nearline.settings.params import ReadSettings
from nearline.tables.arrow import Cells, distinct, from_numpy, is_text, matches
from nearline.tables.dates import looks_like_dates, parse_dates, plain_dates
from nearline.tables.labels import merge_spellings, read_labels
from nearline.tables.numbers import Numbers, missing_pattern, parse_numbers
from nearline.tables.raw import RawTable


@dataclass
class Typed:
    column: Column
    problem: str | None = None  # an error only if the column is used
    note: str | None = None
    day_first: bool | None = None  # as the column's own dates show
    unit: str | None = None


def type_column(table: RawTable, name: str, settings: ReadSettings) -> Typed:
    cells = table.columns[name]
    numbers = None
    if not is_text(cells) or not _is_plainly_text(cells, table, settings):
        numbers = parse_numbers(cells, table.decimal, settings)
    if numbers and not numbers.is_text:
        note = numbers.unit and f"{name}: read as numbers, without the unit {numbers.unit!r}."
        return Typed(numbers.values, number_problem(table, name, numbers), note, unit=numbers.unit)
    codes, texts, filled = _date_texts(cells, settings)
    if looks_like_dates(texts, np.bincount(codes) * filled):
        return _dates(table, name, settings, (codes, texts, filled))[0]
    column, merged = merge_spellings(read_labels(table.columns[name], settings.missing_values))
    note = (
        f"{name}: {listing(map(repr, merged), 5)} joined a commoner spelling. "
        "List the column in data.categorical to keep spellings apart."
    )
    return Typed(column, note=note if merged else None)


def _is_plainly_text(cells: Cells, table: RawTable, settings: ReadSettings) -> bool:
    """Whether samples from all over a long column are nearly all text, which saves parsing."""
    if len(cells) < 20_000:
        return False
    sample = cells.take(from_numpy(np.linspace(0, len(cells) - 1, 2000).astype(np.int64)))
    numbers = parse_numbers(sample, table.decimal, settings)
    return numbers.is_text and bool(np.isnan(numbers.values).mean() > 0.9)


def ambiguity(table: RawTable, name: str, numbers: Numbers) -> str | None:
    if numbers.ambiguous is None or not numbers.ambiguous.any():
        return None
    row = int(numbers.ambiguous.argmax())
    if not re.search(r"[.,]\d{3}", table.columns[name][row].as_py()):
        return (
            f"{table.locate(name, row)}, which could be a number or a list of choices. "
            'Set data.decimal to "," (numbers), or list the column in data.categorical.'
        )
    return (
        f"{table.locate(name, row)}, where the mark could set off thousands or decimals. "
        'Set data.decimal to the table\'s decimal mark: "." or ",".'
    )


def number_problem(table: RawTable, name: str, numbers: Numbers) -> str | None:
    if numbers.unreadable is not None and numbers.unreadable.any():
        like = f" in {numbers.unit}" if numbers.unit else ""
        return (
            f"{table.locate(name, int(numbers.unreadable.argmax()))}, which is not a number{like} "
            "like the rest. Correct the cell, or delete the line if it holds units or notes. "
            "Or list the cell in data.missing_values, or the column in data.categorical or "
            "data.exclude."
        )
    if (huge := np.abs(numbers.values) > MAX_MAGNITUDE).any():
        return (
            f"{table.locate(name, int(huge.argmax()))}, which is infinite or beyond "
            f"{MAX_MAGNITUDE:g}. Correct the cell, or list it in data.missing_values."
        )
    return ambiguity(table, name, numbers)


def _date_texts(cells: Cells, settings: ReadSettings) -> tuple[Array, Cells, Array]:
    """Each row's position among the distinct texts, those texts, and which are not missing."""
    cells = cells if is_text(cells) else pc.fill_null(cells.cast("string"), "")
    codes, texts = distinct(pc.utf8_trim_whitespace(cells))
    return codes, plain_dates(texts), ~matches(texts, missing_pattern(settings.missing_values))


def read_dates(table: RawTable, name: str, settings: ReadSettings) -> tuple[Typed, Array]:
    """The column as dates, and a mask of its unreadable rows."""
    return _dates(table, name, settings, _date_texts(table.columns[name], settings))


def _dates(
    table: RawTable, name: str, settings: ReadSettings, found: tuple[Array, Cells, Array]
) -> tuple[Typed, Array]:
    codes, texts, filled = found
    parsed, unreadable, day_first = parse_dates(texts, filled, settings.day_first, table.day_first)
    dates: Dates = parsed[codes]
    problem = None
    if dates.problem:
        dates.problem = f"{table.source}, column {name!r}: {dates.problem}"
    elif unreadable.any():
        problem = (
            f"{table.locate(name, int(unreadable[codes].argmax()))}, which is not a date like the "
            "rest. Correct the cell, or list it in data.missing_values."
        )
    return Typed(dates, problem, day_first=day_first), unreadable[codes]
