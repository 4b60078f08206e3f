"""Rows at the edge of a table that are no data: notes, and totals that would be huge outliers."""

import re

import numpy as np
import pyarrow.compute as pc

from nearline.core.errors import NearlineError
from nearline.core.frame import Array
from nearline.tables.arrow import is_text, to_mask
from nearline.tables.columns import Typed
from nearline.tables.numbers import MISSING_WORDS
from nearline.tables.raw import RawTable

_LABEL = re.compile(r"(grand )?(totals?|sum|summe|gesamt|totale|totaal|average|mean):?", re.I)


def drop_notes(table: RawTable, target: str) -> int:
    """Drop the last rows that hold one cell of words, and count them."""

    def is_note(row: int) -> bool:
        cells = {name: cells[row].as_py() for name, cells in table.columns.items()}
        filled = {name: cell.strip() for name, cell in cells.items() if isinstance(cell, str)}
        filled = {name: cell for name, cell in filled.items() if cell not in MISSING_WORDS}
        if len(filled) != 1 or any(isinstance(cell, float) for cell in cells.values()):
            return False
        ((name, cell),) = filled.items()
        return bool(re.search(r": | .* " if name == target else r"[^\W\d]{3}", cell))

    total = end = len(table.lines)
    while end > max(1, total - 50) and is_note(end - 1):
        end -= 1
    table.keep(np.arange(total) < end)
    return total - end


def drop_totals(table: RawTable, typed: dict[str, Typed]) -> int:
    """Drop the last or the first row if it sums the others, and count it."""
    total = len(table.lines)
    numbers = [one.column for one in typed.values() if isinstance(one.column, np.ndarray)]
    for row in (total - 1, 0) if total >= 4 else ():
        label = _labelled_column(table, row)
        if any(_sums_the_rest(column, row, labelled=label is not None) for column in numbers):
            table.keep(np.arange(total) != row)
            return 1
        if label is not None:
            raise NearlineError(
                f"{table.locate(label, row)}, so it looks like a summary of the other rows. "
                "Delete that line, or rename the cell if it is data."
            )
    return 0


def _labelled_column(table: RawTable, row: int) -> str | None:
    for name, cells in table.columns.items():
        is_label = is_text(cells) and _LABEL.fullmatch(cells[row].as_py().strip())
        if is_label and to_mask(pc.equal(cells, cells[row])).sum() == 1:
            return name
    return None


def _sums_the_rest(column: Array, row: int, *, labelled: bool) -> bool:
    value = column[row]
    if not np.isfinite(value):
        return False
    if labelled:  # the parts may have been rounded
        return bool(value and np.isclose(2 * value, np.nansum(column), rtol=1e-3, atol=0))
    # Without a label, only a match that chance cannot explain counts.
    if not value > 0 or (column[:100] < 0).any() or np.sum(column[:1000] > 0) < 8:
        return False
    return bool(np.isclose(2 * value, np.nansum(column), rtol=1e-12, atol=0))
