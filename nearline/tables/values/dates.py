"""Recognising and reading dates, in a given order of day and month."""

from contextlib import suppress

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from nearline.arrays import Array
from nearline.tables.values.texts import Spellings, Texts, matches, replaced

MOMENTS = "datetime64[us]"
OPEN_ORDER = "in which day and month could be swapped. Set data.day_first to true or false."
_DAY = r"(?:0?[1-9]|[12]\d|3[01])"
_MONTH = r"(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[A-Za-z]{0,6}\.?"
_YEAR = r"(?:\d{4}|\d\d)"
_LAST_CENTURY = r"(69|[7-9]\d)"  # two-digit years run from 1969 to 2068, as in POSIX
_TIME = r"((?:[T ]|, )\d\d?:\d\d.*)?$"
_YEAR_FIRST = rf"^\d{{4}}(?:[-/.]\d\d?[-/.]\d\d?{_TIME}|[-/](?:0[1-9]|1[0-2])$)"
_YEAR_LAST = rf"^({_DAY})[-/.]({_DAY})[-/.]({_YEAR}){_TIME}"
_NAMED = (
    rf"^(?:\w+,? )?(?:{_DAY}\.?[- /]{_MONTH}[- /,]+|{_MONTH} {_DAY},? ){_YEAR}{_TIME}"
    rf"|^{_MONTH}[- ]\d{{4}}$"
)
_ZONE = r"(?P<clock>:\d\d(?:\.\d+)?) ?(?:Z|UTC|GMT|(?P<sign>[+-])(?P<h>\d\d):?(?P<m>\d\d)?)$"
_RESPELLINGS = {
    r"^(\d{4}) ?[年년] ?(\d\d?) ?[月월] ?(\d\d?) ?[日일]": r"\1-\2-\3",
    r"^(\d+)\. (\d\d?)\. (\d+)\.?": r"\1.\2.\3",
    r"^(0[1-9]|1[0-2])/((?:19|20)\d\d)$": r"\2-\1",
    rf"^(\d\d-{_MONTH}-\d+ \d\d)\.(\d\d)\.": r"\1:\2:",  # Oracle
    rf"^({_DAY})({_MONTH})({_YEAR})$": r"\1 \2 \3",  # SAS and Stata
}
_MONTH_YEAR = rf"^({_MONTH})-(\d\d)$"


def date_texts(spellings: Spellings) -> Texts:
    """The texts, with rarer ways to write a date put in the forms that the functions below know."""
    texts = spellings.texts
    if matches(texts, "|".join(_RESPELLINGS)).any():
        for pattern, replacement in _RESPELLINGS.items():
            texts = replaced(texts, pattern, replacement)
    return texts


def _with_month_years(texts: Texts) -> Texts:
    """Excel's Jan-24 as Jan 2024."""
    texts = replaced(texts, rf"^({_MONTH})-{_LAST_CENTURY}$", r"\1 19\2")
    return replaced(texts, _MONTH_YEAR, r"\1 20\2")


def are_dates(spellings: Spellings) -> Array:
    texts = date_texts(spellings)
    dates = matches(texts, f"{_YEAR_FIRST}|{_YEAR_LAST}|{_NAMED}")
    months = matches(texts, _MONTH_YEAR)
    return dates | (months & _are_months(texts.filter(months).to_pylist()))


def _are_months(texts: list[str]) -> bool:
    """Whether Jan-24 is a month and year: days would be scattered, or outnumber the months."""
    months, years = {text[:3] for text in texts}, {int(text[-2:]) for text in texts}
    if not years:
        return False
    return max(years) > 31 or max(years) - min(years) < len(years) <= len(months)


def _first_two_numbers(texts: Texts) -> tuple[Array, Array, Array]:
    year_last = matches(texts, _YEAR_LAST)
    dates = texts.filter(year_last)
    first, second = (replaced(dates, _YEAR_LAST, group).cast("int64") for group in (r"\1", r"\2"))
    return year_last, np.asarray(first), np.asarray(second)


def shown_day_first(texts: Texts) -> bool | None:
    """The order that a day above 12 shows."""
    _, first, second = _first_two_numbers(texts)
    if (first > 12).any():
        return True
    return False if (second > 12).any() else None


def depends_on_order(texts: Texts) -> Array:
    depends, first, second = _first_two_numbers(texts)
    depends[depends] = first != second
    return depends


def parse_dates(texts: Texts, day_first: bool) -> Array:
    """The clock as written, whatever its zone. NaT for a text that is no date."""
    with suppress(pa.ArrowInvalid):  # plain ISO dates need none of what follows
        texts[:100].cast(pa.timestamp("us"))  # a failing cast is slow, so fail early
        return np.asarray(texts.cast(pa.timestamp("us")))
    turned = replaced(texts, _YEAR_LAST, r"\3-\2-\1\4" if day_first else r"\3-\1-\2\4")
    turned = replaced(replaced(turned, f"^{_LAST_CENTURY}-", r"19\1-"), r"^(\d\d)-", r"20\1-")
    texts = pc.if_else(matches(texts, _YEAR_LAST), turned, _with_month_years(texts))
    clocks = replaced(replaced(texts, _ZONE, r"\1"), r"^(\d{4})[/.](\d\d?)[/.]", r"\1-\2-")
    moments = _to_moments(clocks, "ISO8601")
    wordy = np.isnat(moments) & matches(clocks, rf"{_NAMED}|^\d{{4}}-.* ?(?i:[ap]m)$")
    moments[wordy] = _to_moments(clocks.filter(wordy), "mixed")
    return moments


def _to_moments(texts: Texts, style: str) -> Array:
    moments = pd.to_datetime(texts.to_pandas(), format=style, errors="coerce", utc=True)
    return np.array(moments.dt.tz_localize(None), MOMENTS)


def zone_offsets(cells: pd.Series) -> Array:
    """How far each cell's clock is ahead of UTC."""
    if isinstance(cells.dtype, pd.DatetimeTZDtype):
        return np.asarray(cells.dt.tz_localize(None) - cells.dt.tz_convert(None))
    if cells.dtype.kind == "M":
        return np.zeros(len(cells), "timedelta64[m]")
    spellings = Spellings.of(cells, [])
    zoned = matches(spellings.texts, _ZONE)
    zones = pc.extract_regex(spellings.texts.filter(zoned), _ZONE)
    hours, minutes = (
        np.asarray(replaced(zones.field(part), "^$", "0").cast("int64")) for part in ("h", "m")
    )
    offsets = np.zeros(len(zoned), "timedelta64[m]")
    offsets[zoned] = np.where(matches(zones.field("sign"), "-"), -1, 1) * (60 * hours + minutes)
    return np.asarray(offsets[spellings.codes])
