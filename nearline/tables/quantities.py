"""Whether a column of text holds quantities, or labels that only look like them."""

from dataclasses import dataclass

import numpy as np

from nearline.arrays import Array
from nearline.tables.cells import Cells
from nearline.tables.lookalikes import are_clock_times, versions, why_labels
from nearline.tables.schema import DURATION
from nearline.tables.values.decimals import (
    OPEN_MARK,
    PATTERNS,
    choices_or_decimals,
    thousands_or_decimals,
)
from nearline.tables.values.numbers import DURATIONS, number_texts, parse_numbers
from nearline.tables.values.texts import FEW, Spellings, Texts, matches
from nearline.tables.values.units import has_unit, shared_unit, without_unit


@dataclass
class Doubt:
    texts: Array  # a mask of the spellings concerned
    why: str  # completes "line 3: column 'x' holds '12kg', ..."


@dataclass
class Quantities:
    unit: str | None
    mark: str | None  # the decimal mark, if the column has any
    doubt: Doubt | None

    def note(self, name: str) -> str | None:
        if self.unit == DURATION:
            return f"{name}: read as seconds, from {DURATION} or h:mm."
        return self.unit and f"{name}: read as numbers, without the unit {self.unit!r}."


@dataclass
class Labels:
    reason: str | None = None  # given if they look like quantities


def judge_quantities(
    spellings: Spellings, cells: Cells, decimal: str, is_numeric: bool
) -> Quantities | Labels:
    """`is_numeric` is whether the settings have answered that already."""
    if not spellings.filled.any():
        return Quantities(None, None, None)
    texts, filled = number_texts(spellings)
    if spellings.most_are(durations := matches(texts, DURATIONS)):
        if not is_numeric and are_clock_times(spellings, durations):
            return Labels("since a few clock times repeat")
        return Quantities(DURATION, None, _stray(filled & ~durations, "a duration"))

    unit = shared_unit(texts, spellings.rows)
    unit_text = unit.text if unit else None
    readings = {mark: parse_numbers(texts, mark, unit_text) for mark in PATTERNS}

    def support(mark: str) -> tuple[int, bool]:
        return spellings.rows[~np.isnan(readings[mark])].sum(), cells.mark == mark

    mark = max(readings, key=support) if decimal == "auto" else decimal
    numeric = filled & ~np.isnan(readings[mark])
    if unit and not unit.is_money:
        numeric &= has_unit(texts, unit.text)
    words = filled & ~numeric
    if not is_numeric:
        are_whole = bool((np.floor(readings[mark]) == readings[mark])[numeric].all())
        if _is_text(spellings, numeric, words, are_whole):
            return Labels()
        if reason := why_labels(spellings, words, unit, are_whole, cells.is_typed):
            return Labels(reason)

    bare = without_unit(texts, unit.text) if unit else texts
    doubt = _stray(words, f"a number in {unit.text}" if unit else "a number")
    if decimal == "auto":
        doubt = doubt or _open_mark(bare, numeric, mark, cells.marks)
    if not is_numeric:
        doubt = doubt or _versions(spellings)
    return Quantities(unit_text, mark if matches(bare, r"\d[.,]|[.,]\d").any() else None, doubt)


def _is_text(spellings: Spellings, numeric: Array, words: Array, are_whole: bool) -> bool:
    """Whether the column is text with some numbers in it, not numbers with some stray words."""
    if spellings.most_are(words):  # yet "unknown" or "<5" can fill most rows of a measurement
        return bool(numeric.sum() < max(8, 2 * words.sum()))
    # Whole numbers among many codes like "PC 17599" are codes too.
    return are_whole and bool(np.sum(words & matches(spellings.texts, r"^\pL")) > FEW)


def _stray(words: Array, expected: str) -> Doubt | None:
    why = (
        f"which is not {expected} like the rest. Correct the cell, or list it in "
        "data.missing_values. Or list the line in data.skip_lines if it is no data, or the column "
        "in data.categorical or data.exclude."
    )
    return Doubt(words, why) if words.any() else None


def _open_mark(texts: Texts, numeric: Array, mark: str, shown: set[str]) -> Doubt | None:
    numbers, doubtful = texts.filter(numeric), np.zeros(len(texts), bool)
    doubtful[numeric] = thousands_or_decimals(numbers, mark, shown)
    if doubtful.any():
        return Doubt(doubtful, OPEN_MARK)
    doubtful[numeric] = choices_or_decimals(numbers, shown)
    why = (
        'which could be a number or a list of choices. Set data.decimal to "," (numbers), or '
        "list the column in data.categorical."
    )
    return Doubt(doubtful, why) if doubtful.any() else None


def _versions(spellings: Spellings) -> Doubt | None:
    why = (
        "which could be a version or code, or a number with a final zero. List the column in "
        "data.categorical or in data.numeric."
    )
    return Doubt(found, why) if (found := versions(spellings)).any() else None
