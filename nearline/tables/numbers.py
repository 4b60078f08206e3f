"""Reading numbers as people write them: decimal commas, thousands, brackets and units."""

import re
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nearline.arrays import Array
from nearline.settings.params import ReadSettings
from nearline.tables.arrow import Cells, distinct, from_numpy, is_text, matches, replaced, to_numpy
from nearline.tables.decimals import PATTERNS, THOUSANDS, ambiguous_cells

NULL_WORDS = [
    *("N/A", "n/a", "NaN", "nan", "NULL", "<NA>", r"\N", "?"),
    *("#N/A", "#DIV/0!", "#VALUE!", "#NUM!", "#REF!", "#NAME?", "#NULL!"),
]
# Unlike those, each of these can also be a class.
MISSING_WORDS = [
    *("", "NA", "na", "n.a.", "None", "null"),
    *("-", "--", "\N{EN DASH}", "\N{EM DASH}", ".", ".."),
    *NULL_WORDS,
]

_NUMBER = r"[0-9]([0-9.,' ]*[0-9])?"
_CURRENCY = r"(?:[A-Z]{0,3}\p{Sc}|[A-Z]{3} |(?:Rs|Rp|RM|Fr|[Kk]r)\.?)"
_MONEY = rf"^({_CURRENCY} ?#|# ?\p{{Sc}})$"
_SHARE = r"^# ?[%‰]$"
_MEASURE = r"^# ?[\pL°][\pL/.]{0,8}( \pL{1,6})?[23]?$"
_SCALES = ("%", "‰", "k", "K", "M", "B", "bn")  # a number without one is on another scale
_MANY = 20  # more different values than a set of labels usually has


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
    cells: Cells, shown: str, settings: ReadSettings, unit: str | None = None
) -> Numbers:
    """The table's `shown` marks decide what the column leaves open. No `unit`: look for one."""
    parsed = (
        _parse_plain(cells, shown, settings, unit) if is_text(cells) else Numbers(to_numpy(cells))
    )
    if parsed is None:
        cells = _with_nan(cells, settings)
        parsed = _parse_plain(cells, shown, settings, unit)
    if parsed is None:
        parsed = _parse_text(cells, shown, settings, unit)
    blank_codes(parsed.values, settings.missing_values)
    return parsed


def blank_codes(values: Array, missing_values: list[str]) -> None:
    for code in missing_values:
        with suppress(ValueError):  # a word, which no number equals
            values[values == float(code.replace(",", "."))] = np.nan


def _with_nan(cells: Cells, settings: ReadSettings) -> Cells:
    """Trimmed, with one spelling for all that is missing."""
    if "-" not in settings.missing_values and _has_accounting_zeros(cells):
        cells = replaced(cells, r"^ ?-  +$", "0")
    return replaced(pc.utf8_trim_whitespace(cells), missing_pattern(settings.missing_values), "nan")


def _has_accounting_zeros(cells: Cells) -> bool:
    """Excel pads its dash for zero more than its numbers. Aligned text pads all to one length."""
    dashes = cells.filter(pc.ends_with(cells, "  "))
    return (
        len(dashes) > 0
        and bool(matches(dashes, r"^ ?-  +$").all())
        and len(pc.unique(pc.binary_length(cells))) > 1
    )


def _parse_plain(
    cells: Cells, shown: str, settings: ReadSettings, unit: str | None
) -> Numbers | None:
    """A shortcut for a column of nothing but plain numbers."""
    if unit in _SCALES or (shown == "," and matches(cells, r"\.").any()):
        return None
    with suppress(pa.ArrowInvalid):
        plain = pc.replace_substring(cells, ",", ".") if shown == "," else cells
        plain[:100].cast(pa.float64())  # a failing cast is slow, so fail early
        values, mark = to_numpy(plain.cast(pa.float64())), "," if shown == "," else "."
        is_open = settings.decimal == "auto"
        return Numbers(values, ambiguous=ambiguous_cells(cells, mark, shown) if is_open else None)
    return None


def _parse_text(cells: Cells, shown: str, settings: ReadSettings, unit: str | None) -> Numbers:
    codes, texts = distinct(cells)
    rows = np.bincount(codes)
    filled = ~matches(texts, "^nan$")
    if not matches(texts, r"\pN|\p{Sc}|(?i)inf").any():
        return Numbers(np.full(len(codes), np.nan), filled[codes], is_text=bool(filled.any()))
    texts, unit, fitting = _without_unit(_plain_signs(texts), rows * filled, unit)
    valid = {mark: matches(texts, pattern) & fitting for mark, pattern in PATTERNS.items()}
    mark: str = settings.decimal
    if mark == "auto":
        mark = max(valid, key=lambda mark: (rows[valid[mark]].sum(), mark == shown))

    usable = valid[mark]
    numbers = texts.filter(from_numpy(usable))
    digits = pc.replace_substring(replaced(numbers, f"[{THOUSANDS[mark]}]", ""), ",", ".")
    values, ambiguous = np.full(len(texts), np.nan), np.zeros(len(texts), bool)
    values[usable] = to_numpy(digits.cast(pa.float64()))
    if settings.decimal == "auto" and (found := ambiguous_cells(numbers, mark, shown)) is not None:
        ambiguous[usable] = found
    words = filled & ~usable
    verdict = _is_text(texts, rows, words, values)
    return Numbers(values[codes], words[codes], ambiguous[codes], unit or None, verdict)


def _is_text(texts: Cells, rows: Array, words: Array, values: Array) -> bool:
    """Judged on the distinct cells, given how many rows hold each and which are no numbers."""
    numeric = ~np.isnan(values)
    if rows[words].sum() > rows[numeric].sum():  # "unknown" or "<5" can fill most rows
        return bool(numeric.sum() < max(8, 2 * words.sum()))
    # Whole numbers among many codes like "PC 17599" are codes too.
    codes = np.sum(words & matches(texts, r"^\pL")) if words.sum() > _MANY else 0
    return bool(codes > _MANY and (values[numeric] % 1 == 0).all())


def _plain_signs(texts: Cells) -> Cells:
    """Full-width digits, typographic minus signs and accountants' forms, made plain."""
    texts = replaced(texts, r"(^|[\d ])\p{No}", r"\1?")  # 10² must not become 102
    texts = replaced(pc.utf8_normalize(texts, "NFKC"), "  +", " ")
    texts = replaced(texts, "[\N{MINUS SIGN}\N{EN DASH}]", "-")
    texts = replaced(texts, rf"^({_CURRENCY} ?)-$|^-( \p{{Sc}})$", r"\10\2")
    return replaced(texts, rf"^({_CURRENCY} ?)?\((.*\d.*)\)$|^(.*\d)-$", r"-\1\2\3")


def _without_unit(texts: Cells, rows: Array, trained: str | None) -> tuple[Cells, str, Array]:
    """The texts less their unit, that unit, and a mask of those that are known to be in it."""
    unit, is_optional = _shared_unit(texts, rows) if trained is None else (trained, True)
    if not unit:
        return texts, "", np.ones(len(texts), bool)
    bare = pc.utf8_trim_whitespace(pc.replace_substring(texts, unit, "", max_replacements=1))
    fitting = matches(texts, rf"\Q{unit}\E|^[0.,]+$") | (is_optional and unit not in _SCALES)
    return replaced(bare, "^- ", "-"), unit, fitting


def _shared_unit(texts: Cells, rows: Array) -> tuple[str, bool]:
    """The unit of most rows, unless they could be labels like 3rd, and whether it is money."""
    codes, shapes = distinct(replaced(texts, rf"^[+-]?([^0-9-]*)-?{_NUMBER}", r"\1#"))
    counts = np.bincount(codes, rows)
    common, share = int(counts.argmax()), counts.max() / counts.sum()
    shape = shapes[common : common + 1]
    is_measure = matches(shape, _MEASURE)[0] and (share == 1 or len(texts) > _MANY)
    # Without a currency sign, a few cells like RM2, or DIV 1 beside PREMIER, are labels.
    is_plain = matches(shape, r"\p{Sc}")[0] or (share == 1 and matches(shape, " ")[0])
    is_money = bool(matches(shape, _MONEY)[0] and (is_plain or len(texts) > 8))
    if share > 0.5 and (is_measure or is_money or matches(shape, _SHARE)[0]):
        return str(shape[0].as_py().replace("#", "").strip()), is_money
    return "", False
