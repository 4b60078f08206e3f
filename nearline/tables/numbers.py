"""Reading numbers as people write them: decimal commas, thousands, brackets and units."""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nearline.core.frame import Array
from nearline.tables.arrow import Cells, distinct, from_numpy, is_text, matches, replaced, to_numpy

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
_UNIT = r"^(\p{Sc} ?#|[A-Z]{3} #|# ?[\p{Sc}%‰]|# ?[\pL°][\pL/.]{0,8}( \pL{1,6})?[23]?)$"
_MANY = 20  # more different values than a set of labels usually has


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
    is_text: bool = False  # rather than numbers with some stray words


def parse_numbers(
    cells: Cells, decimal: str | None, missing_values: list[str], unit: str | None = None
) -> Numbers:
    """`decimal` decides only what the column leaves open. A `unit` of None is looked for."""
    if is_text(cells):
        parsed = _parse_text(cells, decimal, missing_values, unit)
    else:
        parsed = Numbers(to_numpy(cells))
    for code in missing_values:
        with suppress(ValueError):  # a word, which `_parse_text` has dealt with
            parsed.values[parsed.values == float(code.replace(",", "."))] = np.nan
    return parsed


def _parse_text(
    cells: Cells, decimal: str | None, missing_values: list[str], unit: str | None
) -> Numbers:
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
        return Numbers(np.full(len(codes), np.nan), filled[codes], is_text=bool(filled.any()))
    texts = _plain_signs(texts)
    if unit := _shared_unit(texts, rows * filled) if unit is None else unit:
        texts = pc.utf8_trim_whitespace(pc.replace_substring(texts, unit, "", max_replacements=1))
    valid = {mark: matches(texts, pattern) for mark, pattern in _PATTERNS.items()}
    support = {mark: int(rows[mask].sum()) for mark, mask in valid.items()}
    undecided = support["."] == support[","]
    mark = (decimal or ".") if undecided else max(support, key=support.__getitem__)

    usable = valid[mark]
    digits = texts.filter(from_numpy(usable))
    digits = pc.replace_substring(replaced(digits, f"[{_THOUSANDS[mark]}]", ""), ",", ".")
    values = np.full(len(texts), np.nan)
    values[usable] = to_numpy(digits.cast(pa.float64()))
    ambiguous = (usable & matches(texts, ","))[codes] if undecided and not decimal else None
    words = filled & ~usable
    verdict = _is_text(texts, rows, words, values)
    return Numbers(values[codes], words[codes], ambiguous, unit or None, verdict)


def _is_text(texts: Cells, rows: Array, words: Array, values: Array) -> bool:
    """Judged on the distinct cells, given how many rows hold each and which are no numbers."""
    numeric = ~np.isnan(values)
    if rows[words].sum() > rows[numeric].sum():
        return not (words.sum() <= 3 and numeric.sum() >= 8)  # such as "unknown" in most rows
    # Whole numbers among many codes like "PC 17599" are codes too.
    codes = np.sum(words & matches(texts, r"^\pL")) if words.sum() > _MANY else 0
    return bool(codes > _MANY and (values[numeric] % 1 == 0).all())


def _plain_signs(texts: Cells) -> Cells:
    """Full-width digits, typographic minus signs and accountants' negatives, made plain."""
    texts = replaced(texts, r"(^|[\d ])\p{No}", r"\1?")  # 10² must not become 102
    texts = pc.utf8_normalize(texts, "NFKC")
    texts = replaced(texts, "[\N{MINUS SIGN}\N{EN DASH}]", "-")
    return replaced(texts, r"^\((.*\d.*)\)$|^(.*\d)-$", r"-\1\2")


def _shared_unit(texts: Cells, rows: Array) -> str | None:
    """A unit that every row has, or that most have in a column too varied to be labels."""
    codes, shapes = distinct(replaced(texts, rf"^[+-]?([^0-9-]*)-?{_NUMBER}", r"\1#"))
    counts = np.bincount(codes, rows)
    common, share = int(counts.argmax()), counts.max() / counts.sum()
    if matches(shapes, _UNIT)[common] and (share == 1 or (share > 0.5 and len(texts) > _MANY)):
        return str(shapes[common].as_py().replace("#", "").strip())
    return None
