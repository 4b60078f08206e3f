"""Telling copied rows from rows that are equal by chance.

Chance that makes two rows equal makes many more that differ in one column. Copying does not.
"""

from math import comb, prod

import numpy as np
import pandas as pd

from nearline.arrays import Array
from nearline.maths.ranks import as_codes
from nearline.splits.hashes import row_hashes

# Columns depend on each other, so rows that agree elsewhere agree in one more column more often
# than any two rows do. Up to this many times as often still counts as chance.
_DEPENDENCE = 25
# A table with fewer different rows is a list of cases, and too short to be split by them.
_FEWEST_DIFFERENT_ROWS = 10
# A row that fills more of the table is a usual answer, such as all zeros, and not a copy.
_USUAL_SHARE, _USUAL_COUNT = 0.05, 20


def judge_copies(table: pd.DataFrame, hashes: Array | None = None) -> Array | None:
    """A code for each row that its copies share, or None if chance explains the equal rows."""
    codes = equal_rows(row_hashes(table) if hashes is None else hashes)
    if codes is None:
        return None
    _, first, sizes = np.unique(codes, return_index=True, return_counts=True)
    is_usual = sizes > max(_USUAL_SHARE * len(table), _USUAL_COUNT)
    repeated = np.count_nonzero((sizes > 1) & ~is_usual)
    if len(sizes) < _FEWEST_DIFFERENT_ROWS or repeated <= _repeats_by_chance(table.iloc[first]):
        return None
    return _set_apart(codes, is_usual[codes])


def equal_rows(hashes: Array) -> Array | None:
    """A code for each row that equal rows share, or None if all rows differ."""
    return as_codes(hashes) if _equal_pairs(hashes) else None


def _set_apart(codes: Array, rows: Array) -> Array:
    """Give each of these rows a code of its own."""
    chosen = np.flatnonzero(rows)
    apart = codes.copy()
    apart[chosen[np.argsort(codes[chosen], kind="stable")]] = len(codes) + np.arange(len(chosen))
    return apart


def _equal_pairs(hashes: Array) -> int:
    sizes = np.unique(hashes, return_counts=True)[1]
    return int(np.sum(sizes * (sizes - 1) // 2))


def _repeats_by_chance(different: pd.DataFrame) -> float:
    """A generous estimate of how many of these different rows chance would show twice."""
    pairs, whole = comb(len(different), 2), row_hashes(different)

    def cells(position: int) -> Array:
        return row_hashes(different.iloc[:, [position]])

    agreement = {i: _equal_pairs(cells(i)) / pairs for i in range(different.shape[1])}
    finest = min(agreement, key=lambda position: agreement[position])
    if len(agreement) > 1 and not _equal_pairs(whole - cells(finest)):
        # The other columns may fix this one, as items fix their total. No two rows could then
        # differ in one item alone, so the estimate is made without it.
        whole -= cells(finest)
        del agreement[finest]
    from_near_pairs = sum(
        _equal_pairs(whole - cells(position)) * min(1, _DEPENDENCE * share)
        for position, share in agreement.items()
    )
    return from_near_pairs + _DEPENDENCE * pairs * prod(agreement.values())
