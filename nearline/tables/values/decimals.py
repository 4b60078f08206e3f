"""Telling a decimal mark from a thousands separator, or saying that the table leaves it open."""

import re
from collections.abc import Iterable

import numpy as np

from nearline.arrays import Array
from nearline.tables.values.texts import Texts, matches

THOUSANDS = {".": ", '\N{RIGHT SINGLE QUOTATION MARK}", ",": ". '\N{RIGHT SINGLE QUOTATION MARK}"}
EITHER = r"^[+-]?[1-9]\d{0,2}[.,]\d{3}$"  # thousands, or three decimals
OPEN_MARK = 'where the mark could set off thousands or decimals. Set data.decimal to "." or ",".'
_SMALL_PAIR = r"^([1-9]|1\d),([1-9]|1\d)$"


def _pattern(mark: str, thousands: str) -> str:
    western = rf"[1-9]\d{{0,2}}([{thousands}]\d{{3}})+"
    indian = rf"[1-9]\d?([{thousands}]\d\d)+[{thousands}]\d{{3}}"
    digits = rf"(\d+|{western}|{indian})([{mark}]\d*)?|[{mark}]\d+"
    return rf"^[+-]?(({digits})([eE][+-]?\d+)?|(?i:inf|infinity))$"


PATTERNS = {mark: _pattern(mark, thousands) for mark, thousands in THOUSANDS.items()}
_ANY_NUMBER = re.compile("|".join(PATTERNS.values()))
OTHER_MARK = {".": ",", ",": "."}


def valid_marks(cell: str) -> set[str]:
    """The decimal marks under which a cell is a number."""
    return {mark for mark, pattern in PATTERNS.items() if re.match(pattern, cell.strip())}


def is_number(cell: str) -> bool:
    return bool(_ANY_NUMBER.match(cell.strip()))


def shown_marks(columns: Iterable[Iterable[str]]) -> set[str]:
    """The decimal marks that a sample of each column shows: none, one, or both if in doubt."""
    shown, in_doubt = set[str](), False
    for column in columns:
        cells = {" ".join(cell.split()) for cell in set(column) if "." in cell or "," in cell}
        measures = _measures(cells)
        if _could_be_choices(measures or cells):
            in_doubt = True
        elif measures:  # only a comma counts here: a point could be part of a name, like 1.6 TDI
            shown.update("," for cell in measures if valid_marks(cell) == {","})
        else:
            shown.update(*(marks for marks in map(valid_marks, cells) if len(marks) == 1))
    return set(PATTERNS) if in_doubt and not shown else shown


def _measures(cells: set[str]) -> list[str]:
    """The numbers of three or more cells, if all have the same unit beside them."""
    parts = [re.fullmatch(r"(\D*?)-?(\d[\d.,]*\d)(\D*)", cell) for cell in cells]
    units = {part[1] + part[3] if part else "" for part in parts}
    is_shared = len(cells) >= 3 and len(units) == 1 and "" not in units
    return [part[2] for part in parts if part] if is_shared else []


def _could_be_choices(cells: Iterable[str]) -> bool:
    """Whether all are rising pairs like 1,3, as a survey lists ticked answers. Halves are not."""
    seconds = set()
    for cell in cells:
        pair = re.match(_SMALL_PAIR, cell)
        if not pair or int(pair[1]) >= int(pair[2]):
            return False
        seconds.add(pair[2])
    return bool(seconds - {"5"})


def version_like(cells: Iterable[str]) -> set[str]:
    """Such as 3.10 beside 3.9. A program writes a fixed number of decimals, or no final zero."""
    pairs = {(major, minor) for major, _, minor in (cell.partition(".") for cell in cells)}
    short = {major for major, minor in pairs if len(minor) == 1}
    return {
        f"{major}.{minor}"
        for major, minor in pairs
        if len(minor) > 1
        and minor.endswith("0")
        and ((major, minor[:-1]) in pairs or (minor in ("10", "20", "30") and major in short))
    }


def thousands_or_decimals(numbers: Texts, mark: str, shown: set[str]) -> Array:
    """Which of a column's distinct numbers, read with `mark`, could as well have the other."""
    marked = matches(numbers, "[.,]")
    if not np.array_equal(marked, matches(numbers, EITHER)):
        return np.zeros(len(numbers), bool)  # the column itself shows its mark
    is_settled = shown == {mark} or not (shown or matches(numbers, ",").any())
    # Nobody writes 994 beside 1.671 and means a fraction, though a round 100 may occur.
    hundreds, tolerated = matches(numbers, r"^[+-]?\d{3}$").sum(), 2 if shown else 0
    is_odd = matches(numbers, f"[{mark}]").any() and hundreds > tolerated
    return np.asarray(marked & (is_odd or not is_settled))


def choices_or_decimals(numbers: Texts, shown: set[str]) -> Array:
    """Which of a column's distinct numbers could as well be lists of ticked answers."""
    commas = matches(numbers, ",")
    if shown == {","} or matches(numbers, r"\.").any():
        return np.zeros(len(numbers), bool)
    return commas & _could_be_choices(cell.as_py() for cell in numbers.filter(commas))
