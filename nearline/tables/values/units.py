"""The unit or currency that a column's numbers share."""

from dataclasses import dataclass

import numpy as np
import pyarrow.compute as pc

from nearline.arrays import Array
from nearline.tables.values.texts import FEW, Texts, matches, replaced

SCALES = ("%", "‰", "k", "K", "M", "B", "bn")  # a number without one is on another scale
CURRENCY = r"(?:[A-Z]{0,3}\p{Sc}|[A-Z]{3} |(?:Rs|Rp|RM|Fr|[Kk]r)\.?)"

# A cell's shape is its text with # in place of its number.
_NUMBER = r"^[+-]?([^0-9-]*)-?[0-9]([0-9.,' ]*[0-9])?"
_MONEY = rf"^({CURRENCY} ?#|# ?\p{{Sc}})$"
_MEASURE = r"^# ?[\pL°][\pL/.]{0,8}( \pL{1,6})?[23]?$"
_SIGNED = r"^([A-Z]{0,3}\p{Sc} ?#|# ?[\p{Sc}%‰])$"
_CURRENCY_CODES = (
    "AED|ARS|AUD|BRL|CAD|CHF|CLP|CNY|COP|CZK|DKK|EGP|EUR|GBP|HKD|HUF|IDR|ILS|INR|JPY|KES|KRW|MXN|"
    "MYR|NGN|NOK|NZD|PKR|PLN|RON|RUB|SAR|SEK|SGD|THB|TRY|TWD|UAH|USD|VND|ZAR"
)
_COMMON_UNITS = (
    r"[mck]m[23]?|m[23]|[mk]g|[mc]l|ms|sec|min|hrs?|(day|week|month|year|hour|minute|mile)s?|"
    r"lbs?|oz|ft|sq ?ft|mph|km/h|kWh?|Wh|[MGT]B|°[CF]?"
)
_ONE_LETTER_UNITS = "[mglshW]"  # only after a space: 4g and 1980s are labels
_WELL_KNOWN = (
    rf"{_SIGNED}|^({_CURRENCY_CODES}|Rs\.?) ?#$"
    rf"|^# ?({_CURRENCY_CODES}|{_COMMON_UNITS})$|^# {_ONE_LETTER_UNITS}$"
)


@dataclass
class Unit:
    text: str
    is_money: bool  # then a cell may go without it
    is_well_known: bool  # unlike the letters of BIO 305 or 4G


def shared_unit(texts: Texts, rows: Array) -> Unit | None:
    """What most rows have beside their number, given how many rows hold each text."""
    shapes = pc.dictionary_encode(replaced(texts, _NUMBER, r"\1#"))
    counts = np.bincount(shapes.indices, rows)
    if 2 * counts.max() <= counts.sum():
        return None
    shape = shapes.dictionary.take([counts.argmax()])
    is_money, is_measure, is_signed, is_well_known = (
        bool(matches(shape, pattern)[0]) for pattern in (_MONEY, _MEASURE, _SIGNED, _WELL_KNOWN)
    )
    # Among a few values, 3rd beside 1st or DIV 1 beside PREMIER shows that all are labels.
    has_others = rows[~matches(texts, "^0$")].sum() > counts.max()
    if is_signed or ((is_money or is_measure) and (len(texts) > FEW or not has_others)):
        return Unit(shape[0].as_py().replace("#", "").strip(), is_money, is_well_known)
    return None


def without_unit(texts: Texts, unit: str) -> Texts:
    bare = pc.replace_substring(texts, unit, "", max_replacements=1)
    return replaced(pc.utf8_trim_whitespace(bare), "^- ", "-")


def without_currency_sign(texts: Texts) -> Texts:
    return replaced(texts, r"^(-?)[A-Z]{0,3}\p{Sc} ?| ?\p{Sc}$", r"\1")


def as_percent(fraction: float) -> float:
    """To Excel's 15 digits, so that 0.07 gives 7 rather than 7.000000000000001."""
    return float(f"{100 * fraction:.15g}")


def has_unit(texts: Texts, unit: str) -> Array:
    """Zero counts, since it is the same in any unit."""
    return matches(texts, rf"\Q{unit}\E|^[0.,]+$")
