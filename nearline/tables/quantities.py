"""Whether a column of text holds quantities, or labels that only look like them."""

from dataclasses import dataclass

import numpy as np

from nearline.arrays import Array
from nearline.tables.cells import Cells
from nearline.tables.schema import DURATION
from nearline.tables.values.decimals import PATTERNS, choices_or_decimals, thousands_or_decimals
from nearline.tables.values.numbers import DURATIONS, EXACT_DIGITS, number_texts, parse_numbers
from nearline.tables.values.texts import FEW, Spellings, Texts, matches
from nearline.tables.values.units import Unit, has_unit, shared_unit, without_unit

_RANGE = r"^([<>≤≥]=? ?\d+|\d+ ?\+|\d+ ?- ?\d+)$"  # such as <5, 3+ and 2-10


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


def judge_quantities(
    spellings: Spellings, cells: Cells, decimal: str, is_numeric: bool
) -> Quantities | str | None:
    """The quantities; or why numbers are labels here; or None for a column of other text."""
    if not spellings.filled.any():
        return Quantities(None, None, None)
    texts, filled = number_texts(spellings)
    if spellings.most_are(durations := matches(texts, DURATIONS)):
        if not is_numeric and _are_clock_times(spellings):
            return "since a few clock times repeat"
        return Quantities(DURATION, None, _stray(filled & ~durations, "a duration"))

    unit = shared_unit(texts, spellings.rows)
    unit_text = unit.text if unit else None
    readings = {mark: parse_numbers(texts, mark, unit_text) for mark in PATTERNS}

    def support(mark: str) -> tuple[int, bool]:
        return spellings.rows[~np.isnan(readings[mark])].sum(), cells.marks == {mark}

    mark = max(readings, key=support) if decimal == "auto" else decimal
    numeric = filled & ~np.isnan(readings[mark])
    if unit and not unit.is_money:
        numeric &= has_unit(texts, unit.text)
    words = filled & ~numeric
    if not is_numeric:
        are_whole = bool((np.floor(readings[mark]) == readings[mark])[numeric].all())
        if _is_text(spellings, numeric, words, are_whole):
            return None
        if are_whole and (reason := _why_labels(spellings, words, unit, cells.is_typed)):
            return reason

    bare = without_unit(texts, unit.text) if unit else texts
    doubt = _stray(words, f"a number in {unit.text}" if unit else "a number")
    if decimal == "auto":
        doubt = doubt or _open_mark(bare, numeric, mark, cells.marks)
    if not is_numeric:
        doubt = doubt or _versions(spellings)
    return Quantities(unit_text, mark if matches(bare, r"\d[.,]|[.,]\d").any() else None, doubt)


def _are_clock_times(spellings: Spellings) -> bool:
    """Times of day that repeat enough to be levels, such as whole hours."""
    texts, count = spellings.texts.filter(spellings.filled), int(spellings.filled.sum())
    rows = int(spellings.rows.sum())
    if matches(texts, r"^-|day|\d[.,]\d|^(2[4-9]|[3-9]\d|\d{3,}):").any():
        return False
    if count <= FEW:
        return count <= 0.9 * rows
    return 2 * count <= rows and not matches(texts, r":\d\d:(0[1-9]|[1-5]\d)$").any()


def _is_text(spellings: Spellings, numeric: Array, words: Array, are_whole: bool) -> bool:
    """Whether the column is text with some numbers in it, not numbers with some stray words."""
    if spellings.most_are(words):  # yet "unknown" or "<5" can fill most rows of a measurement
        return bool(numeric.sum() < max(8, 2 * words.sum()))
    # Whole numbers among many codes like "PC 17599" are codes too.
    return are_whole and bool(np.sum(words & matches(spellings.texts, r"^\pL")) > FEW)


def _why_labels(
    spellings: Spellings, words: Array, unit: Unit | None, is_typed: bool
) -> str | None:
    """Why whole numbers would lose something as quantities."""
    texts = spellings.texts
    if (spellings.filled & matches(texts, r"^0\d+$")).any():
        return "since some have leading zeros"
    if spellings.most_are(matches(texts, rf"^-?\d{{{EXACT_DIGITS + 1},}}(\.\d+)?$")):
        return "since they have more digits than a number keeps"
    if unit and not unit.is_well_known and (spellings.are_few or _is_prefix(unit, spellings)):
        return "since its whole numbers all carry the same letters"
    if not spellings.are_few:
        return None
    if matches(texts, r"^\d+-$").any() or matches(texts, r"^\(\d+\)$")[spellings.filled].all():
        return "since its few whole numbers carry marks"
    if spellings.rows[words].sum() > 1 and matches(texts, _RANGE)[words].all():
        return "since some of its few values are ranges"
    return "since the file stores it as text" if is_typed and not unit else None


def _is_prefix(unit: Unit, spellings: Spellings) -> bool:
    """Like the INV of INV 1001, where no thousands or cents show that it is a currency."""
    return unit.is_money and unit.text.isupper() and not matches(spellings.texts, "[.,]").any()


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
        return Doubt(
            doubtful,
            "where the mark could set off thousands or decimals. Set data.decimal to the "
            'table\'s decimal mark: "." or ",".',
        )
    doubtful[numeric] = choices_or_decimals(numbers, shown)
    why = (
        'which could be a number or a list of choices. Set data.decimal to "," (numbers), or '
        "list the column in data.categorical."
    )
    return Doubt(doubtful, why) if doubtful.any() else None


def _versions(spellings: Spellings) -> Doubt | None:
    """3.10 beside 3.9: a program writes either a fixed number of decimals or no final zero."""
    texts = spellings.texts
    tens = matches(texts, r"^\d+\.[1-9]0$")
    if not tens.any() or not matches(texts, r"^\d+(\.(0|[1-9]\d?))?$")[spellings.filled].all():
        return None
    short = texts.filter(matches(texts, r"^\d+\.\d$")).to_pylist()
    majors = {text.partition(".")[0] for text in short}
    tens &= matches(texts, rf"^({'|'.join(majors)})\.[1-3]0$")
    why = (
        "which could be a version, or a number with a final zero. List the column in "
        "data.categorical (versions) or in data.numeric."
    )
    repeats = 2 * spellings.filled.sum() <= spellings.rows.sum() or spellings.are_few
    return Doubt(tens, why) if tens.any() and repeats else None
