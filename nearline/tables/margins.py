"""Rows that are no data: notes below a table, and summaries that would be huge outliers."""

import re
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pyarrow.compute as pc

from nearline.core.errors import NearlineError
from nearline.core.frame import Array, Categories
from nearline.core.limits import MAX_LEVELS
from nearline.tables.arrow import is_text, to_mask
from nearline.tables.columns import Typed
from nearline.tables.numbers import MISSING_WORDS
from nearline.tables.raw import RawTable

_EDGE_ROWS = 10
_TOTAL = "(grand |sub-? ?)?totals?|sum|summe|gesamt|totale|totaal"
_STATISTICS: dict[str, list[Callable[[Array], Any]]] = {
    r"mean|average|avg\.?": [np.mean],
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
    labels = _edge_labels(table)
    totals = _named_totals(typed, n_rows)
    totals[[row for row, (_, word) in labels.items() if word == _TOTAL]] = True
    body = ~totals
    body[list(labels)] = False

    dropped = np.zeros(n_rows, bool)
    if totals.any() and any(_are_totals(column, totals, body) for column in numbers):
        dropped |= totals
    for row, (name, word) in labels.items():
        if word != _TOTAL:
            dropped[row] = any(_is_statistic(f, numbers, row, body) for f in _STATISTICS[word])
        elif row in (0, n_rows - 1) and not dropped[row]:
            raise NearlineError(
                f"{table.locate(name, row)}, so it looks like a total of the other rows. "
                "Delete that line, or rename the cell if it is data."
            )
    for row in (n_rows - 1, 0):
        dropped[row] |= not dropped.any() and any(_sums_the_rest(one, row) for one in numbers)
    table.keep(~dropped)
    return int(dropped.sum())


def _edge_labels(table: RawTable) -> dict[int, tuple[str, str]]:
    """The first and last rows that alone hold a word like Total: its column and its pattern."""
    n_rows, found = len(table.lines), {}
    for name, cells in table.columns.items():
        for row in {0, *range(max(0, n_rows - _EDGE_ROWS), n_rows)} if is_text(cells) else ():
            text = cells[row].as_py().strip().removesuffix(":")
            word = next((w for w in (_TOTAL, *_STATISTICS) if re.fullmatch(w, text, re.I)), None)
            if word and to_mask(pc.equal(cells, cells[row])).sum() == 1:
                found[row] = name, word
    return found


def _named_totals(typed: dict[str, Typed], n_rows: int) -> Array:
    """The rows with a level such as `North Total`."""
    found, named = np.zeros(n_rows, bool), re.compile(rf"^({_TOTAL})\b|\b({_TOTAL})$", re.I)
    for column in (one.column for one in typed.values()):
        if not isinstance(column, Categories) or len(column.levels) > 2 * MAX_LEVELS:
            continue
        if levels := list(filter(named.search, column.levels)):
            found |= column.codes_in(levels) >= 0
    return found


def _are_totals(column: Array, totals: Array, body: Array) -> bool:
    """Whether each sums the whole body, or the body since the last such row."""
    parts, values = np.where(body & np.isfinite(column), column, 0), column[totals]
    runs = np.diff(np.cumsum(parts)[totals], prepend=0)
    whole, run = (np.isclose(values, sums, rtol=1e-3, atol=0) for sums in (parts.sum(), runs))
    # A value that any row could have matches by chance.
    return bool((whole | run).all() and not np.isin(values, [0, *parts[:1000]]).all())


def _is_statistic(
    statistic: Callable[[Array], Any], numbers: list[Array], row: int, body: Array
) -> bool:
    def agrees(column: Array) -> bool:
        parts = column[body & np.isfinite(column)]
        if len(parts) < 2:
            return False
        exact = float(statistic(parts))
        return bool(np.isclose(column[row], [round(exact, d) for d in range(5)], 1e-3, 0).any())

    filled = [column for column in numbers if not np.isnan(column[row])]
    return bool(filled) and all(map(agrees, filled))


def _sums_the_rest(column: Array, row: int) -> bool:
    """Without a label, only a match that chance cannot explain counts."""
    value = column[row]
    if not 0 < value < np.inf or (column[:100] < 0).any() or np.sum(column[:1000] > 0) < 8:
        return False
    return bool(np.isclose(2 * value, np.nansum(column), rtol=1e-12, atol=0))
