"""Rows that are both labelled as a total or a statistic, and are that of the other rows."""

import re
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from nearline.arrays import Array
from nearline.errors import NearlineError
from nearline.tables.cells import TOTAL, Cells
from nearline.tables.values.texts import matches

Pairs = list[tuple[float, Array]]  # a row's numbers, each with the rest of its column

_TOTAL = (
    "(grand |sub-? ?)?totals?|sum|summ?[ae]|somme|(ins)?gesamt|totale|totaal|totalt|i alt|razem|"
    "celkem|összesen|yhteensä|toplam|σύνολο|итого|всего|合計|総計|合计|总计|합계"
)
_MIN, _MAX = r"min(imum|\.)?", r"max(imum|\.)?"
_ANY_TOTAL = f"{_TOTAL}|all|overall"
_STATISTICS: dict[str, list[Callable[[Array], Any]]] = {
    r"mean|average|avg\.?": [np.mean],
    "median": [np.median],
    _MIN: [np.min],
    _MAX: [np.max],
    r"sd|std\.?|std?\.? ?dev\.?|standard deviation": [np.std, partial(np.std, ddof=1)],
    "count|n": [len],
}
_IN_A_LABEL = rf"(?i)^\s*({_TOTAL})\b|\b({_TOTAL}):?\s*$"
_MAX_SUMMARIES = 20
_ROWS_ABOVE, _ROWS_BELOW = 0, 1  # the nth labelled row stands between groups n and n + 1


def summary_word(cell: Any) -> str | None:
    """The pattern of the total or statistic that a cell names."""
    text = cell.strip(" :*") if isinstance(cell, str) else ""
    if re.match(rf"({_TOTAL}) [(\[]?(\d|all\b)", text, re.IGNORECASE):
        return _ANY_TOTAL  # Total (12 rows)
    words = (_ANY_TOTAL, *_STATISTICS)
    return next((word for word in words if re.fullmatch(word, text, re.IGNORECASE)), None)


def set_aside_totals(
    cells: Cells, numbers_of: Callable[[], pd.DataFrame], categorical: list[str]
) -> None:
    """`numbers_of` gives the numeric columns. It is slow, and called only if a label is found."""
    labelled = np.zeros(len(cells.table), bool)
    for _, column in cells.table.select_dtypes("str").items():
        distinct = pc.unique(pa.array(column))
        if labels := distinct.filter(matches(distinct, _IN_A_LABEL)).to_pylist():
            labelled |= column.isin(labels).to_numpy()
    if len(cells.table) < 3 or not (labelled.any() or _edge_labels(cells.table)):
        return
    numbers = numbers_of()
    lines = cells.table.index[labelled]
    # Each round takes one level: towns' subtotals, then regions', then the grand total.
    while found := _subtotals(numbers, lines):
        cells.drop(found, TOTAL)
        numbers, lines = numbers.drop(found), lines.drop(found)
    cells.drop(_summaries(cells, numbers, categorical), TOTAL)


def _subtotals(numbers: pd.DataFrame, lines: pd.Index) -> list[int]:
    """Labelled rows that each sum the rows since the last one, or else those up to the next."""
    labelled = numbers.index.isin(lines)
    totals, parts = numbers[labelled].to_numpy(), numbers[~labelled]
    groups = parts.groupby(np.cumsum(labelled)[~labelled])
    for offset in (_ROWS_ABOVE, _ROWS_BELOW):
        sums, lowest, highest = (
            summary.reindex(np.arange(len(totals)) + offset).to_numpy()
            for summary in (groups.sum(min_count=1), groups.min(), groups.max())
        )
        is_sum = _agree(totals, sums)
        is_key = (totals == lowest) & (totals == highest)  # such as the group's year
        agrees = (is_sum | is_key | np.isnan(totals)).all(1) & is_sum.any(1)
        has_parts = (is_sum & (totals != lowest) & (totals != highest)).any(1)
        # Among many rows named like Total Gym, one may add up by chance.
        if (agrees & has_parts).any() and 2 * agrees.sum() >= len(totals):
            return [int(line) for line in numbers.index[labelled][agrees]]
    return []


def _edge_labels(table: pd.DataFrame) -> dict[int, tuple[str, str]]:
    """The first row and the last ones that alone hold a word like Total: its column and pattern."""
    texts = table.select_dtypes("str")

    def label(row: int) -> tuple[str, str] | None:
        for name, cell in texts.iloc[row].items():
            if (word := summary_word(cell)) and (texts[name] == cell).sum() == 1:
                return name, word
        return None

    found = {}
    if (first := label(0)) and first[1] == _ANY_TOTAL:
        found[0] = first
    for row in range(len(table) - 1, max(0, len(table) - _MAX_SUMMARIES), -1):
        if not (last := label(row)):
            break
        found[row] = last
    return found


def _summaries(cells: Cells, numbers: pd.DataFrame, categorical: list[str]) -> list[int]:
    labels, values = _edge_labels(cells.table), numbers.to_numpy()
    body, found = np.delete(values, list(labels), axis=0), []
    for row, (name, word) in labels.items():
        pairs = [
            (value, parts[np.isfinite(parts)])
            for column, parts in zip(values.T, body.T, strict=True)
            if np.isfinite(value := column[row]) and not _counts_on(column, row)
        ]
        pairs = [(value, parts) for value, parts in pairs if len(parts) > 1]
        if not pairs:
            continue
        if word != _ANY_TOTAL:
            if any(_is_statistic(one, pairs) for one in _STATISTICS[word]):
                found.append(row)
        elif _is_total(pairs):
            found.append(row)
        elif _is_nearly_total(pairs) and name not in categorical:
            raise NearlineError(
                f"{cells.locate(name, row)}, so it looks like a total, but it does not quite add "
                f"up. If it is one, add {cells.table.index[row]} to data.skip_lines. If it is "
                f"data, list {name!r} in data.categorical."
            )
    # Alone, a row named Max can be the largest of the data.
    if len(found) == 1 and labels[found[0]][1] in (_MIN, _MAX) and TOTAL not in cells.set_aside:
        return []
    return [int(line) for line in cells.table.index[found]]


def _is_statistic(statistic: Callable[[Array], Any], pairs: Pairs) -> bool:
    return all(_agree(value, statistic(parts)) for value, parts in pairs)


def _is_total(pairs: Pairs) -> bool:
    """A total may hold a mean or a rate in some columns, if a sum in another leaves no doubt."""
    return _is_statistic(np.sum, pairs) or any(
        _agree(value, parts.sum()) and abs(value) > np.abs(parts).max() for value, parts in pairs
    )


def _is_nearly_total(pairs: Pairs) -> bool:
    """As when some rows were filtered out: near each sum, and far above every part."""
    return all(
        abs(value - parts.sum()) < abs(parts.sum()) / 3 and abs(value) > 3 * np.abs(parts).max()
        for value, parts in pairs
    )


def _counts_on(column: Array, row: int) -> bool:
    """A row number goes on into the summaries."""
    return row > 1 and bool((np.diff(column[row - 2 : row + 1]) == 1).all())


def _agree(values: Any, exact: Any) -> Any:
    """The value, or its parts, may have been rounded."""
    roundings = (np.round(exact, digits) for digits in range(5))
    return np.any([np.isclose(values, one, rtol=1e-3, atol=0) for one in roundings], axis=0)
