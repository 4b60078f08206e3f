"""Giving each column its type: numbers, dates or categories."""

from dataclasses import dataclass

import numpy as np
import pyarrow.compute as pc

from nearline.core.errors import listing
from nearline.core.frame import Array, Column, Dates
from nearline.core.limits import MAX_MAGNITUDE
from nearline.core.settings import ReadSettings
from nearline.tables.arrow import Cells, distinct, is_text, matches
from nearline.tables.dates import looks_like_dates, parse_dates
from nearline.tables.labels import merge_spellings, read_labels
from nearline.tables.numbers import Numbers, missing_pattern, parse_numbers
from nearline.tables.raw import RawTable


@dataclass
class Typed:
    column: Column
    problem: str | None = None  # an error only if the column is used
    note: str | None = None
    day_first: bool | None = None  # as the column's own dates show


def type_column(table: RawTable, name: str, settings: ReadSettings) -> Typed:
    numbers = parse_numbers(table.columns[name], table.decimal, settings.missing_values)
    if not numbers.is_mostly_text:
        note = numbers.unit and f"{name}: read as numbers, without the unit {numbers.unit!r}."
        return Typed(numbers.values, number_problem(table, name, numbers), note)
    codes, texts, filled = _date_texts(table, name, settings)
    if looks_like_dates(texts, np.bincount(codes) * filled):
        return read_dates(table, name, settings)[0]
    column, merged = merge_spellings(read_labels(table.columns[name], settings.missing_values))
    note = (
        f"{name}: {listing(map(repr, merged), 5)} joined a commoner spelling. "
        "List the column in data.categorical to keep spellings apart."
    )
    return Typed(column, note=note if merged else None)


def ambiguity(table: RawTable, name: str, numbers: Numbers) -> str | None:
    if numbers.ambiguous is None or not numbers.ambiguous.any():
        return None
    return (
        f"{table.locate(name, int(numbers.ambiguous.argmax()))}, where the comma could mark "
        'thousands or decimals. Set data.decimal to "." (thousands) or "," (decimals).'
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


def _date_texts(table: RawTable, name: str, settings: ReadSettings) -> tuple[Array, Cells, Array]:
    cells = table.columns[name]
    cells = cells if is_text(cells) else pc.fill_null(cells.cast("string"), "")
    codes, texts = distinct(pc.utf8_trim_whitespace(cells))
    return codes, texts, ~matches(texts, missing_pattern(settings.missing_values))


def read_dates(table: RawTable, name: str, settings: ReadSettings) -> tuple[Typed, Array]:
    """The column as dates, and a mask of its unreadable rows."""
    codes, texts, filled = _date_texts(table, name, settings)
    parsed, unreadable, day_first = parse_dates(texts, filled, settings.day_first)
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
