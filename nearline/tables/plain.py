"""A shortcut for columns of plain numbers, about which `quantities` could have no doubt."""

import re
from collections.abc import Collection
from contextlib import suppress

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from nearline.arrays import Array
from nearline.tables.cells import SAMPLE_ROWS, Cells, Request
from nearline.tables.values.decimals import EITHER, version_like
from nearline.tables.values.missing import MISSING_WORDS
from nearline.tables.values.numbers import EXACT_DIGITS
from nearline.tables.values.texts import FEW, Texts, is_text

# How digits start that a number would not keep: with a zero or 0x, or as too many.
CODE_DIGITS = rf"0[\dxX]|\d{{{EXACT_DIGITS + 1}}}"
_MISSING = frozenset(MISSING_WORDS)
_MISSING_TEXTS = pa.array(MISSING_WORDS, pa.large_string())


def plain_mark(shown: set[str]) -> str:
    return "," if shown == {","} else "."


def are_measurements(sample: set[str], mark: str) -> bool:
    """Whether a column starts with many fractions, which no later number can make labels."""
    return len(sample) > FEW and _are_fractions(sample - _MISSING, mark)


def are_integers(sample: set[str]) -> bool:
    filled = sample - _MISSING
    return bool(filled) and all(cell.strip().removeprefix("-").isdecimal() for cell in filled)


def _are_fractions(cells: Collection[str], mark: str) -> bool:
    """Not if they could be thousands, like 1.234, codes, like 01.5, or versions."""
    plain = re.compile(rf" *[+-]?(\d{{0,{EXACT_DIGITS}}})([{mark}]\d*)?([eE][+-]?\d+)? *")
    if not all(map(plain.fullmatch, cells)):
        return False
    marked = [cell.strip() for cell in cells if mark in cell]
    is_padded = len(cells) <= FEW and any(re.match(r"0\d", cell) for cell in marked)
    if is_padded or version_like(marked):
        return False
    return not all(re.match(EITHER, cell) for cell in marked)


def convert_plain_numbers(cells: Cells, request: Request) -> None:
    columns, lines = dict(cells.table.items()), cells.table.index
    del cells.table  # so that each column's text is freed once it is converted
    for name, column in columns.items():
        if is_text(column) and not request.keeps_text(name):
            numbers = _plain_numbers(pa.array(column), plain_mark(cells.marks))
            columns[name] = column if numbers is None else numbers
    cells.table = pd.DataFrame(columns, lines, copy=False)


def _plain_numbers(texts: Texts, mark: str) -> Array | None:
    first = set(texts[:SAMPLE_ROWS].to_pylist()) - _MISSING
    if not all(re.fullmatch(r"[-+\d.,eE ]+", cell) for cell in first):
        return None
    texts = pc.if_else(pc.is_in(texts, _MISSING_TEXTS), None, pc.ascii_trim_whitespace(texts))
    with suppress(pa.ArrowInvalid):
        if pc.all(pc.ascii_is_decimal(pc.ascii_ltrim(texts, "-")), min_count=0).as_py():
            if pc.any(pc.match_substring_regex(texts, f"^-?({CODE_DIGITS})")).as_py():
                return None
            return np.asarray(texts.cast(pa.float64()))
        # A few values may be joined by telling ones far down.
        sample = first if len(first) > FEW else pc.unique(texts).drop_null().to_pylist()
        is_foreign = mark == "," and pc.any(pc.match_substring(texts, ".")).as_py()
        if _are_fractions(sample, mark) and not is_foreign:
            return np.asarray(pc.replace_substring(texts, mark, ".").cast(pa.float64()))
    return None
