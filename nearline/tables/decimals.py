"""Telling a decimal mark from a thousands separator, or saying that the table leaves it open."""

import re
from collections.abc import Iterable

import numpy as np
import pyarrow.compute as pc

from nearline.arrays import Array
from nearline.tables.arrow import Cells, from_numpy, matches, to_mask

THOUSANDS = {".": ", '\N{RIGHT SINGLE QUOTATION MARK}", ",": ". '\N{RIGHT SINGLE QUOTATION MARK}"}
EITHER = r"^[+-]?[1-9]\d{0,2}[.,]\d{3}$"
_SMALL_PAIR = r"^([1-9]|1\d),([1-9]|1\d)$"


def _pattern(mark: str, thousands: str) -> str:
    grouped = (
        rf"[1-9]\d{{0,2}}([{thousands}]\d{{3}})+|[1-9]\d?([{thousands}]\d\d)+[{thousands}]\d{{3}}"
    )
    digits = rf"(\d+|{grouped})([{mark}]\d*)?|[{mark}]\d+"
    return rf"^[+-]?(({digits})([eE][+-]?\d+)?|(?i:inf|infinity))$"


PATTERNS = {mark: _pattern(mark, thousands) for mark, thousands in THOUSANDS.items()}


def valid_marks(cell: str) -> str:
    """The decimal marks under which a cell is a number."""
    return "".join(mark for mark, pattern in PATTERNS.items() if re.match(pattern, cell))


def shown_marks(columns: Iterable[Iterable[str]]) -> str:
    """The decimal marks that a sample of each column shows: none, one, or both if in doubt."""
    firm, in_doubt = set[str](), False
    for column in columns:
        cells = {" ".join(cell.split()) for cell in set(column) if "." in cell or "," in cell}
        measures = _measures(cells)
        if _could_be_choices(measures or cells):
            in_doubt = True
        elif measures:  # a point there could be part of a name, like 1.6 TDI
            firm.update({","} & set(map(valid_marks, measures)))
        else:
            firm.update(marks for marks in map(valid_marks, cells) if len(marks) == 1)
    return "".join(sorted(firm)) or ",." * in_doubt


def _measures(cells: set[str]) -> list[str]:
    """The numbers of three or more cells, if all have the same unit beside them."""
    parts = [re.fullmatch(r"(\D*?)-?(\d[\d.,]*\d)(\D*)", cell) for cell in cells]
    units = {part and part[1] + part[3] for part in parts}
    is_shared = len(cells) >= 3 and len(units) == 1 and all(units)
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


def ambiguous_cells(numbers: Cells, mark: str, shown: str) -> Array | None:
    """The numbers, read with `mark`, whose meaning neither their column nor their table shows."""
    points, commas = (to_mask(pc.match_substring(numbers, sign)) for sign in ".,")
    marked, is_settled = points | commas, shown == mark or not (shown or commas.any())
    if not marked.any() or (is_settled and marked.all()):
        return None
    first = numbers.take(from_numpy(np.flatnonzero(marked)[:100]))
    if matches(first, EITHER).all() and (matches(numbers, EITHER) == marked).all():
        # Nobody writes 994 beside 1.671 and means a fraction.
        as_fractions = (points if mark == "." else commas).any()
        hundreds = numbers.filter(pc.match_substring_regex(numbers, r"^[+-]?\d{3}$"))
        is_odd = as_fractions and len(pc.unique(hundreds)) > (2 if shown else 0)
        return marked if is_odd or not is_settled else None
    if shown == "," or points.any() or not matches(first, _SMALL_PAIR).all():
        return None
    pairs = pc.unique(numbers.filter(from_numpy(commas)))
    return commas if _could_be_choices(cell.as_py() for cell in pairs) else None
