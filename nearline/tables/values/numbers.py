"""Numbers as people write them: decimal commas, thousands, brackets, units and durations."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nearline.arrays import Array
from nearline.tables.schema import DURATION
from nearline.tables.values.decimals import PATTERNS, THOUSANDS
from nearline.tables.values.texts import Spellings, Texts, matches, replaced
from nearline.tables.values.units import CURRENCY, SCALES, has_unit, without_unit

EXACT_DIGITS = 15  # a double keeps any number of this many digits
DURATIONS = (
    r"^(?P<minus>-?)(?:(?P<days>\d+) days?,? \+?)?"
    r"(?:(?P<hours>\d+):(?P<minutes>[0-5]\d)(?::(?P<seconds>[0-5]\d(?:[.,]\d+)?))?"
    r"(?P<half> ?[AaPp][Mm])?"
    r"|(?P<lap_minutes>\d+):(?P<lap_seconds>[0-5]\d[.,]\d+))$"
)
_ACCOUNTING_ZERO = r"^ ?-  +$"


def number_texts(spellings: Spellings) -> tuple[Texts, Array]:
    """The texts with plain digits and signs, and which of them are not missing."""
    texts, filled = spellings.texts, spellings.filled
    if (zeros := _accounting_zeros(spellings)).any():
        texts, filled = pc.if_else(zeros, "0", texts), filled | zeros
    if not matches(texts, r"[^0-9.,+-]|-$").any():
        return texts, filled
    texts = replaced(texts, r"(^|[\d ])\p{No}", r"\1?")  # 10² must not become 102
    texts = replaced(pc.utf8_normalize(texts, "NFKC"), "  +", " ")
    texts = replaced(texts, "[\N{MINUS SIGN}\N{EN DASH}]", "-")
    texts = replaced(texts, rf"^({CURRENCY} ?)-$|^-( \p{{Sc}})$", r"\10\2")
    return replaced(texts, rf"^({CURRENCY} ?)?\((.*\d.*)\)$|^(.*\d)-$", r"-\1\2\3"), filled


def _accounting_zeros(spellings: Spellings) -> Array:
    """Excel pads its dash for zero more than its numbers. Aligned text pads all to one length."""
    raw = spellings.raw
    dashes = matches(raw, _ACCOUNTING_ZERO)
    if not dashes.any() or "-" in spellings.missing:
        return np.zeros(len(raw), bool)
    is_aligned = len(pc.unique(pc.binary_length(raw))) == 1 or (matches(raw, "  $") != dashes).any()
    return dashes & (not is_aligned)


def parse_numbers(texts: Texts, mark: str, unit: str | None = None) -> Array:
    """NaN for a text that is no number with this decimal mark, or is in another unit."""
    if unit == DURATION:
        return np.where(matches(texts, ":"), parse_durations(texts), parse_numbers(texts, mark))
    bare = without_unit(texts, unit) if unit else texts
    valid = matches(bare, PATTERNS[mark])
    if unit in SCALES:
        valid &= has_unit(texts, unit)
    digits = pc.replace_substring(
        replaced(bare.filter(valid), f"[{THOUSANDS[mark]}]", ""), ",", "."
    )
    values = np.full(len(texts), np.nan)
    values[valid] = digits.cast(pa.float64())
    return values


def parse_durations(texts: Texts) -> Array:
    """Seconds, or NaN. As in Excel, 1:30 is hours and minutes, and 1:30.5 minutes and seconds."""
    valid = matches(texts, DURATIONS)
    parts = pc.extract_regex(replaced(texts.filter(valid), r",(\d)", r".\1"), DURATIONS)

    def part(name: str) -> Array:
        return np.asarray(replaced(parts.field(name), "^$", "0").cast(pa.float64()))

    hours, half = part("hours"), parts.field("half")
    hours = np.where(matches(half, "."), hours % 12 + 12 * matches(half, "[Pp]"), hours)
    minutes = 60 * hours + part("minutes") + part("lap_minutes")
    clock = 60 * minutes + part("seconds") + part("lap_seconds")
    days, sign = 86_400 * part("days"), np.where(matches(parts.field("minus"), "-"), -1, 1)
    values = np.full(len(texts), np.nan)
    # In "-1 days +23:00:00", as pandas writes an hour below zero, the sign is the days' alone.
    values[valid] = np.where(days > 0, sign * days + clock, sign * clock)
    return values
