"""Labels that look like quantities, and would lose something as numbers."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nearline.arrays import Array
from nearline.tables.values.decimals import version_like
from nearline.tables.values.numbers import EXACT_DIGITS
from nearline.tables.values.texts import FEW, Spellings, matches
from nearline.tables.values.units import Unit

_RANGE = r"^([<>≤≥]=? ?\d+|\d+ ?\+|\d+ ?- ?\d+)$"  # such as <5, 3+ and 2-10
_MARKED = r"^(\(\d+\)|\+\d+|[A-Z]{3} ?\d{3,4})$"  # COP 3502 is a course, though COP is a currency
_LONG = rf"^-?\d{{{EXACT_DIGITS + 1},}}(\.\d+)?$"
_NO_TIME_OF_DAY = r"^-|day|\d[.,]\d|^(2[4-9]|[3-9]\d|\d{3,}):"
_ODD_SECONDS = r":\d\d:(0[1-9]|[1-5]\d)$"


def why_labels(
    spellings: Spellings, words: Array, unit: Unit | None, are_whole: bool, is_typed: bool
) -> str | None:
    """`words` are the texts that are no numbers. `is_typed` is whether the format has types."""
    texts, filled = spellings.texts, spellings.filled
    is_padded = matches(texts, r"^0\d[\d.]*$")[filled].any()
    if is_padded and (are_whole or spellings.are_few):
        return "since some have leading zeros"
    if not are_whole:
        return None
    long = matches(texts, _LONG)
    if spellings.most_are(long) or (is_typed and long.any()):
        return "since they have more digits than a number keeps"
    if unit and not unit.is_well_known and (spellings.are_few or _is_prefix(unit, spellings)):
        return "since its whole numbers all carry the same letters"
    if not spellings.are_few:
        return None
    if matches(texts, r"^\d+-$").any() or matches(texts, _MARKED)[filled].all():
        return "since its few whole numbers carry marks"
    if spellings.rows[words].sum() > 1 and matches(texts, _RANGE)[words].all():
        return "since some of its few values are ranges"
    return "since the file stores it as text" if is_typed and not unit else None


def _is_prefix(unit: Unit, spellings: Spellings) -> bool:
    """Like the INV of INV 1001, where no thousands or cents show that it is a currency."""
    return unit.is_money and unit.text.isupper() and not matches(spellings.texts, "[.,]").any()


def are_clock_times(spellings: Spellings, durations: Array) -> bool:
    """Times of day that repeat enough to be levels, such as whole hours."""
    texts, rows = spellings.texts.filter(durations), int(spellings.rows.sum())
    if matches(texts, _NO_TIME_OF_DAY).any():
        return False
    if len(texts) <= FEW:
        return len(texts) <= 0.9 * rows
    return 2 * len(texts) <= rows and not matches(texts, _ODD_SECONDS).any()


def versions(spellings: Spellings) -> Array:
    """Which texts could be versions. Among many values, all must have the form of one."""
    texts = spellings.texts.filter(spellings.filled)
    repeat = 2 * len(texts) <= spellings.rows.sum()
    if spellings.are_few or (repeat and matches(texts, r"^\d+(\.(0|[1-3]\d|\d))?$").all()):
        found = pa.array(version_like(texts.to_pylist()), texts.type)
        return np.asarray(pc.is_in(spellings.texts, found))
    return np.zeros(len(spellings.texts), bool)
