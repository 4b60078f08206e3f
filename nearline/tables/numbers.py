"""Reading numbers as people write them: decimal commas, thousands, brackets and units."""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nearline.core.frame import Array
from nearline.tables.arrow import Cells, distinct, is_text, matches, replaced, to_numpy

MISSING_WORDS = [
    *("", "NA", "N/A", "n/a", "na", "n.a.", "NaN", "nan", "null", "NULL", "None", "<NA>", r"\N"),
    *("?", "-", "--", "\N{EN DASH}", "\N{EM DASH}", ".", ".."),
    *("#N/A", "#DIV/0!", "#VALUE!", "#NUM!", "#REF!", "#NAME?", "#NULL!"),
]


def _pattern(mark: str, thousands: str) -> str:
    grouped = (
        rf"[1-9]\d{{0,2}}([{thousands}]\d{{3}})+|[1-9]\d?([{thousands}]\d\d)+[{thousands}]\d{{3}}"
    )
    digits = rf"(\d+|{grouped})([{mark}]\d*)?|[{mark}]\d+"
    return rf"^[+-]?(({digits})([eE][+-]?\d+)?|(?i:inf|infinity))$"


_THOUSANDS = {".": ", '\N{RIGHT SINGLE QUOTATION MARK}", ",": ". '\N{RIGHT SINGLE QUOTATION MARK}"}
_PATTERNS = {mark: _pattern(mark, thousands) for mark, thousands in _THOUSANDS.items()}
_NUMBER = r"[0-9]([0-9.,' ]*[0-9])?"
_UNIT = r"^(\p{Sc} ?#|# ?[\p{Sc}%‰]|# ?°[CF]?|# [\pL][\pL/0-9]{0,7}|#[a-z]{2,4}|#[gms]|[A-Z]{3} #)$"


def valid_marks(cell: str) -> str:
    """The decimal marks under which a cell is a number."""
    return "".join(mark for mark, pattern in _PATTERNS.items() if re.match(pattern, cell))


def decimal_mark(cells: Iterable[str]) -> str | None:
    """The mark that a sample of a table's cells shows, if it shows just one."""
    plain = (re.sub(r"\s", " ", cell) for cell in set(cells))
    marks = {found for found in map(valid_marks, plain) if len(found) == 1}
    return marks.pop() if len(marks) == 1 else None


def missing_pattern(missing_values: list[str]) -> str:
    words = (*MISSING_WORDS, *missing_values)
    escaped = (re.sub(r"[\\.?*+|()\[\]{}^$]", r"\\\g<0>", word) for word in words)
    return f"(?i)^({'|'.join(escaped)})$"


@dataclass
class Numbers:
    values: Array  # NaN where missing or unreadable
    unreadable: Array | None = None  # rows that hold neither a number nor a missing code
    ambiguous: Array | None = None  # rows whose value depends on the decimal mark
    unit: str | None = None

    @property
    def is_mostly_text(self) -> bool:
        return self.unreadable is not None and bool(
            self.unreadable.sum() > np.sum(~np.isnan(self.values))
        )


def parse_numbers(cells: Cells, decimal: str | None, missing_values: list[str]) -> Numbers:
    """`decimal` decides only what the column itself leaves open."""
    parsed = (
        _parse_text(cells, decimal, missing_values) if is_text(cells) else Numbers(to_numpy(cells))
    )
    for code in missing_values:
        with suppress(ValueError):  # a word, which `_parse_text` has dealt with
            parsed.values[parsed.values == float(code.replace(",", "."))] = np.nan
    return parsed


def _parse_text(cells: Cells, decimal: str | None, missing_values: list[str]) -> Numbers:
    cells = replaced(pc.utf8_trim_whitespace(cells), missing_pattern(missing_values), "nan")
    if decimal != "," or not matches(cells, r"\.").any():
        with suppress(pa.ArrowInvalid):
            plain = pc.replace_substring(cells, ",", ".") if decimal == "," else cells
            plain[:100].cast(pa.float64())  # a failing cast is slow, so fail early
            return Numbers(to_numpy(plain.cast(pa.float64())))

    codes, texts = distinct(cells)
    rows = np.bincount(codes)
    filled = ~matches(texts, "^nan$")
    if not matches(texts, r"\pN|(?i)inf").any():
        return Numbers(np.full(len(codes), np.nan), filled[codes])
    texts, unit = _without_unit(_plain_signs(texts), rows * filled)
    valid = {mark: matches(texts, pattern) for mark, pattern in _PATTERNS.items()}
    support = {mark: int(rows[mask].sum()) for mark, mask in valid.items()}
    undecided = support["."] == support[","]
    mark = (decimal or ".") if undecided else max(support, key=support.__getitem__)

    usable = valid[mark]
    digits = texts.filter(pc.match_substring_regex(texts, _PATTERNS[mark]))
    digits = pc.replace_substring(replaced(digits, f"[{_THOUSANDS[mark]}]", ""), ",", ".")
    values = np.full(len(texts), np.nan)
    values[usable] = to_numpy(digits.cast(pa.float64()))
    ambiguous = (usable & matches(texts, ","))[codes] if undecided and not decimal else None
    return Numbers(values[codes], (filled & ~usable)[codes], ambiguous, unit)


def _plain_signs(texts: Cells) -> Cells:
    """Full-width digits, typographic minus signs and accountants' negatives, made plain."""
    texts = pc.utf8_normalize(replaced(texts, r"\p{No}", "x"), "NFKC")  # 10² must not become 102
    texts = replaced(texts, "[\N{MINUS SIGN}\N{EN DASH}]", "-")
    return replaced(texts, r"^\((.*\d.*)\)$|^(.*\d)-$", r"-\1\2")


def _without_unit(texts: Cells, rows: Array) -> tuple[Cells, str | None]:
    """Strip a unit that most rows share. Rows without it become unreadable."""
    shapes = replaced(texts, rf"^[+-]?([^0-9-]*)-?{_NUMBER}", r"\1#")
    codes, forms = distinct(shapes)
    counts = np.bincount(codes, rows)
    common = int(counts.argmax())
    if 2 * counts[common] <= counts.sum() or not matches(forms, _UNIT)[common]:
        return texts, None
    unit = forms[common].as_py().replace("#", "").strip()
    bare = pc.utf8_trim_whitespace(pc.replace_substring(texts, unit, ""))
    return pc.if_else(pa.array(codes == common), bare, "#"), unit
