"""Rows that are no data: notes below a table, and summaries that would be huge outliers."""

import re
from collections.abc import Callable
from functools import partial
from itertools import takewhile
from typing import Any

import numpy as np
import pyarrow.compute as pc

from nearline.arrays import Array
from nearline.errors import NearlineError
from nearline.frame import Categories
from nearline.limits import MAX_LEVELS
from nearline.tables.arrow import is_text, to_mask
from nearline.tables.columns import Typed
from nearline.tables.numbers import MISSING_WORDS
from nearline.tables.raw import RawTable

_MAX_MISSES = 20
_TOTAL = "(grand |sub-? ?)?totals?|sum|summe|gesamt|totale|totaal"
_MEAN = r"mean|average|avg\.?"
_STATISTICS: dict[str, list[Callable[[Array], Any]]] = {
    _MEAN: [np.mean],
    "median": [np.median],
    r"min(imum|\.)?": [np.min],
    r"max(imum|\.)?": [np.max],
    r"sd|std\.?|std?\.? ?dev\.?|standard deviation": [np.std, partial(np.std, ddof=1)],
    "count|n": [len],
}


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


def drop_summaries(table: RawTable, typed: dict[str, Typed]) -> int:
    """Drop the rows whose numbers are totals or statistics of the others, and count them."""
    n_rows = len(table.lines)
    if n_rows < 4:
        return 0
    numbers = [one.column for one in typed.values() if isinstance(one.column, np.ndarray)]
    labels, dropped = _edge_labels(table), _subtotals(typed, numbers, n_rows)
    body = ~dropped
    body[list(labels)] = False

    for row, (name, word) in labels.items():
        if word == _TOTAL:
            if not any(one[row] and _agrees(np.sum, one[body], one[row]) for one in numbers):
                raise NearlineError(
                    f"{table.locate(name, row)}, so it looks like a total of the other rows. "
                    "Delete that line, or rename the cell if it is data."
                )
            dropped[row] = True
        else:
            dropped[row] = any(_row_agrees(one, numbers, body, row) for one in _STATISTICS[word])
    # Alone, a row named Max can be the largest of the data.
    if not any(dropped[row] for row, (_, word) in labels.items() if word in (_TOTAL, _MEAN)):
        dropped[list(labels)] = False
    for row in (n_rows - 1, 0):
        dropped[row] |= not dropped.any() and any(_sums_the_rest(one, row) for one in numbers)
    table.keep(~dropped)
    return int(dropped.sum())


def _edge_labels(table: RawTable) -> dict[int, tuple[str, str]]:
    """The first row and the last ones that alone hold a word like Total: its column and pattern."""

    def label(row: int) -> tuple[str, str] | None:
        for name, cells in table.columns.items():
            text = cells[row].as_py().strip().removesuffix(":") if is_text(cells) else ""
            word = next((w for w in (_TOTAL, *_STATISTICS) if re.fullmatch(w, text, re.I)), None)
            if word and to_mask(pc.equal(cells, cells[row])).sum() == 1:
                return name, word
        return None

    rows = (0, *takewhile(label, range(len(table.lines) - 1, 0, -1)))
    return {row: found for row in rows if (found := label(row)) and (row or found[1] == _TOTAL)}


def _subtotals(typed: dict[str, Typed], numbers: list[Array], n_rows: int) -> Array:
    """Two or more rows named like `North Total`, each summing the rows since the last."""
    named, pattern = np.zeros(n_rows, bool), re.compile(rf"^({_TOTAL})\b|\b({_TOTAL})$", re.I)
    for column in (one.column for one in typed.values()):
        if not isinstance(column, Categories) or len(column.levels) > 2 * MAX_LEVELS:
            continue
        if levels := list(filter(pattern.search, column.levels)):
            named |= column.codes_in(levels) >= 0
    found, start, misses = np.zeros(n_rows, bool), 0, 0
    for row in np.flatnonzero(named).tolist():
        if _row_agrees(np.sum, numbers, slice(start, row), row):
            found[row], start = True, row + 1
        elif (misses := misses + 1) > _MAX_MISSES:
            break
    return found if found.sum() > 1 else np.zeros(n_rows, bool)


def _row_agrees(
    statistic: Callable[[Array], Any], numbers: list[Array], rows: Array | slice, row: int
) -> bool:
    """Whether every number in the row is that statistic, but for a row number that counts on."""
    filled = [one for one in numbers if not np.isnan(one[row]) and not _counts_on(one, row)]
    return bool(filled) and all(_agrees(statistic, one[rows], one[row]) for one in filled)


def _counts_on(column: Array, row: int) -> bool:
    return row > 1 and bool((np.diff(column[row - 2 : row + 1]) == 1).all())


def _agrees(statistic: Callable[[Array], Any], parts: Array, value: float) -> bool:
    """The value, or the parts, may have been rounded."""
    parts = parts[np.isfinite(parts)]
    if len(parts) < (1 if statistic is np.sum else 2):
        return False
    exact = float(statistic(parts))
    return bool(np.isclose(value, [round(exact, digits) for digits in range(5)], 1e-3, 0).any())


def _sums_the_rest(column: Array, row: int) -> bool:
    """Without a label, only a match that chance cannot explain counts."""
    value = column[row]
    if not 0 < value < np.inf or (column[:100] < 0).any() or np.sum(column[:1000] > 0) < 8:
        return False
    return bool(np.isclose(2 * value, np.nansum(column), rtol=1e-12, atol=0))
