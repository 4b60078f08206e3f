"""A column as its distinct texts, so that each spelling is parsed once."""

import datetime as dt
import math
import re
import unicodedata
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from nearline.arrays import Array
from nearline.tables.values.missing import MISSING_WORDS

Texts: TypeAlias = Any  # an Arrow array of strings

FEW = 20  # a set of labels seldom has more different values
_INVISIBLE = re.compile(r"\x1b\[[0-9;]*m|[\x00-\x08\x0e-\x1b\x7f\u200b\ufeff]")
_STRAY_ENDS = "\x1a\u200b\ufeff"  # the end of a DOS file, and marks without a width
_EXCEL_TEXT = r'^="(.*)"$'  # how exports keep Excel from converting a cell


@dataclass
class Spellings:
    codes: Array  # each row's position in `raw`
    raw: Texts
    missing: list[str]  # the user's own codes

    @classmethod
    def of(cls, cells: pd.Series, missing: list[str], mark: str | None = None) -> "Spellings":
        """Cells that are not text are spelt as `spell` does."""
        if cells.dtype == object:
            cells = pd.Series([spell(cell, mark) for cell in cells], dtype="str")
        codes, values = pd.factorize(cells, use_na_sentinel=False)
        if not is_text(cells):
            values = pd.Index([spell(value, mark) for value in values.tolist()], "str")
        raw = pa.array(values.array).cast(pa.large_string()).fill_null("")
        return cls(
            codes, raw.combine_chunks() if isinstance(raw, pa.ChunkedArray) else raw, missing
        )

    @cached_property
    def texts(self) -> Texts:
        trimmed = pc.utf8_trim_whitespace(pc.utf8_trim(self.raw, _STRAY_ENDS))
        return replaced(trimmed, _EXCEL_TEXT, r"\1")

    @cached_property
    def filled(self) -> Array:
        """Which texts are more than a way to write that a number or date is missing."""
        words = pa.array([word.lower() for word in (*MISSING_WORDS, *self.missing)], self.raw.type)
        return ~np.asarray(pc.is_in(pc.utf8_lower(self.texts), words))

    @cached_property
    def rows(self) -> Array:
        """How many rows hold each text, with none for the missing ones."""
        return np.where(self.filled, np.bincount(self.codes, minlength=len(self.raw)), 0)

    def most_are(self, chosen: Array) -> bool:
        return bool(2 * self.rows[chosen].sum() > self.rows.sum())

    @property
    def are_few(self) -> bool:
        """Whether a few values repeat, as labels do."""
        count = int(self.filled.sum())
        return bool(count <= FEW and 3 * count <= 2 * self.rows.sum())


def is_text(cells: pd.Series) -> bool:
    return isinstance(cells.dtype, pd.StringDtype)


def matches(texts: Texts, pattern: str) -> Array:
    return np.asarray(pc.match_substring_regex(texts, pattern))


def replaced(texts: Texts, pattern: str, replacement: str) -> Texts:
    return pc.replace_substring_regex(texts, pattern, replacement)


def tidy(text: str) -> str:
    """Text without stray spaces and control characters, and with accents composed."""
    if text.isascii() and text.isalnum():
        return text
    words = unicodedata.normalize("NFC", _INVISIBLE.sub("", text)).split()
    return re.sub(_EXCEL_TEXT, r"\1", " ".join(words))


def spell(value: Any, mark: str | None = None) -> str:
    """Any value as a file would hold it. Given a decimal `mark`, no number can be misread."""
    if isinstance(value, str):
        return value
    if value is None or value is pd.NA or value is pd.NaT:
        return ""
    if isinstance(value, bool | np.bool_):
        return "true" if value else "false"
    if isinstance(value, float | np.floating):
        return _spell_number(float(value), mark)
    if isinstance(value, dt.datetime):
        return str(value).removesuffix(" 00:00:00")
    if isinstance(value, dt.timedelta):
        return _spell_duration(value.total_seconds())
    return str(value)


def _spell_number(value: float, mark: str | None) -> str:
    if math.isnan(value):
        return ""
    whole, _, fraction = repr(value + 0.0).removesuffix(".0").partition(".")
    if mark and len(fraction) == 3 and fraction.isdigit():
        fraction += "0"  # or 1.234 could be taken for thousands
    return f"{whole}{mark or '.'}{fraction}" if fraction else whole


def _spell_duration(seconds: float) -> str:
    hours, rest = divmod(abs(seconds), 3600)
    clock = f"{hours:.0f}:{rest // 60:02.0f}:{rest % 60:09.6f}".removesuffix(".000000")
    return f"-{clock}" if seconds < 0 else clock
