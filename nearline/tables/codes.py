"""Noticing a number that stands for "missing", such as -200 or 9999."""

import re
from itertools import takewhile

import numpy as np

from nearline.arrays import Array
from nearline.tables.values.texts import spell

_CODE = re.compile(
    r"""
      -?9{2,}(\.9+|\.25)? | -?9\.9{2,} | -9(\.9)? | -1    # nines, and the smallest negatives
    | -?9+[6-8] | -?(7{3,}|8{3,}) | -(66|77|88|7|8)       # surveys' further reasons
    | -[1-9]0{2,}                                         # round and negative
    | -?3276[78] | 65535 | -?214748364[78] | 4294967295   # the ends of integer types
    | -?\d(\.\d+)?e\+[23]\d                               # the fill values of instruments
    """,
    re.VERBOSE,
)


def suspected_code(values: Array) -> float | None:
    """A code-like value that repeats and stands far apart from the rest of its column."""
    if not (_is_code_like(np.fmin.reduce(values)) or _is_code_like(np.fmax.reduce(values))):
        return None
    distinct, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    low = len(list(takewhile(_is_code_like, distinct)))
    high = len(distinct) - len(list(takewhile(_is_code_like, distinct[::-1])))
    rest = distinct[low:high]
    if len(rest) < 2 or _are_prices(rest):
        return None
    for position in (*range(low), *reversed(range(high, len(distinct)))):
        if counts[position] > 1 and _stands_apart(distinct[position], rest):
            return float(distinct[position])
    return None


def _is_code_like(value: float) -> bool:
    return bool(_CODE.fullmatch(spell(value)))


def _are_prices(rest: Array) -> bool:
    """Among 199 and 299, 999 is one more price."""
    return all(spell(value).endswith("9") for value in rest if value)


def _stands_apart(code: float, rest: Array) -> bool:
    if code <= -9 and rest[0] >= 0:
        return True  # nothing else is negative
    nearest = rest[0] if code < rest[0] else rest[-1]
    gap, span, tail = abs(code - nearest), rest[-1] - rest[0], abs(nearest - np.median(rest))
    if gap < abs(code) / 5:
        return False  # like the year 99 after 92 and 95
    # A heavy tail is long and has wide gaps of its own, so it takes more to stand out from one.
    return bool(gap > max(span, 2 * tail) or gap > max(span / 2, 10 * np.diff(rest).max()))
