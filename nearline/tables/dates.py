"""Recognising and reading dates, without guessing between day and month."""

from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nearline.arrays import Array
from nearline.frame import Dates
from nearline.tables.arrow import Cells, matches, replaced, to_numpy

_DAY = r"(?:0?[1-9]|[12]\d|3[01])"
_MONTH = r"(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[A-Za-z]{0,6}\.?"
_YEAR = r"(?:\d{4}|\d\d)"
_TIME = r"((?:[T ]|, )\d\d?:\d\d.*)?$"
_YEAR_FIRST = rf"^\d{{4}}(?:[-/.]\d\d?[-/.]\d\d?{_TIME}|[-/](?:0[1-9]|1[0-2])$)"
_YEAR_LAST = rf"^({_DAY})[-/.]({_DAY})[-/.]({_YEAR}){_TIME}"
_NAMED = (
    rf"^(?:\w+,? )?(?:{_DAY}\.?[- /]{_MONTH}[- /,]+|{_MONTH} {_DAY},? ){_YEAR}{_TIME}"
    rf"|^{_MONTH}[- ]\d{{4}}$"
)
_ZONE = r"(:\d\d(?:\.\d+)?) ?(?:Z|UTC|GMT|([+-])(\d\d):?(\d\d)?)$"
_RESPELLINGS = [
    (r"^(\d{4}) ?[年년] ?(\d\d?) ?[月월] ?(\d\d?) ?[日일]", r"\1-\2-\3"),
    (r"^(\d+)\. (\d\d?)\. (\d+)\.?", r"\1.\2.\3"),
    (r"^(0[1-9]|1[0-2])/((?:19|20)\d\d)$", r"\2-\1"),
    (rf"^(\d\d-{_MONTH}-\d+ \d\d)\.(\d\d)\.", r"\1:\2:"),  # Oracle
    (rf"^({_DAY})({_MONTH})({_YEAR})$", r"\1 \2 \3"),  # SAS and Stata
]
_MONTH_YEAR = rf"^({_MONTH})-(\d\d)$"


def plain_dates(texts: Cells) -> Cells:
    """Rarer ways to write a date, in the forms that the other functions know."""
    if matches(texts, "|".join(pattern for pattern, _ in _RESPELLINGS)).any():
        for pattern, replacement in _RESPELLINGS:
            texts = replaced(texts, pattern, replacement)
    if _are_months(texts.filter(pc.match_substring_regex(texts, _MONTH_YEAR)).to_pylist()):
        texts = replaced(texts, rf"^({_MONTH})-(69|[7-9]\d)$", r"\1 19\2")
        texts = replaced(texts, _MONTH_YEAR, r"\1 20\2")
    return texts


def _are_months(texts: list[str]) -> bool:
    """Whether Jan-24 is Excel's month and year: days would be scattered, or outnumber months."""
    months, years = {text[:3] for text in texts}, {int(text[-2:]) for text in texts}
    if not years:
        return False
    return max(years) > 31 or max(years) - min(years) < len(years) <= len(months)


def looks_like_dates(texts: Cells, rows: Array) -> bool:
    """Whether most rows hold a date, given how many hold each distinct text."""
    is_date = matches(texts, f"{_YEAR_FIRST}|{_YEAR_LAST}|{_NAMED}")
    return bool(2 * rows[is_date].sum() > rows.sum())


def parse_dates(
    texts: Cells, filled: Array, day_first: bool | None, usual_order: bool | None
) -> tuple[Dates, Array, bool | None]:
    """The dates, a mask of unreadable ones, and the order of day and month that the texts show.

    `day_first` decides the order, then the texts, then `usual_order`. Else `problem` says so.
    """
    with suppress(pa.ArrowInvalid):  # plain ISO dates need none of what follows
        texts[:100].cast(pa.timestamp("us"))  # a failing cast is slow, so fail early
        local = to_numpy(texts.cast(pa.timestamp("us")).cast(pa.int64())).view("datetime64[us]")
        if filled.all():
            return Dates(local, local), ~filled, None

    import pandas as pd

    year_last, shown, problem = matches(texts, _YEAR_LAST), None, None
    if year_last.any():
        numeric = texts.filter(year_last)
        first, second = (
            replaced(numeric, _YEAR_LAST, group).cast("int64").to_numpy()
            for group in (r"\1", r"\2")
        )
        shown = True if first.max() > 12 else False if second.max() > 12 else None
        day_first = next((one for one in (day_first, shown, usual_order) if one is not None), None)
        if day_first is None and (first != second).any():
            problem = (
                f"in a date such as {numeric[int((first != second).argmax())].as_py()!r}, day and "
                "month could be swapped. Set data.day_first to true or false."
            )
        texts = replaced(texts, _YEAR_LAST, r"\3-\2-\1\4" if day_first else r"\3-\1-\2\4")
        # Two-digit years run from 1969 to 2068, as in POSIX.
        full = replaced(replaced(texts, r"^(69|[7-9]\d)-", r"19\1-"), r"^(\d\d)-", r"20\1-")
        texts = pc.if_else(year_last, full, texts)

    clock = replaced(replaced(texts, _ZONE, r"\1"), r"^(\d{4})[/.](\d\d?)[/.]", r"\1-\2-")
    series = clock.to_pandas()
    moments = pd.to_datetime(series, format="ISO8601", errors="coerce", utc=True)
    local = moments.dt.tz_localize(None).to_numpy("datetime64[us]", copy=True)
    wordy = np.isnat(local) & matches(clock, rf"{_NAMED}|^\d{{4}}-.* ?(?i:[ap]m)$")
    moments = pd.to_datetime(series[wordy], format="mixed", errors="coerce", utc=True)
    local[wordy] = moments.dt.tz_localize(None).to_numpy("datetime64[us]")
    local[~filled] = np.datetime64("NaT", "us")
    return Dates(local, local - _offsets(texts), problem), filled & np.isnat(local), shown


def _offsets(texts: Cells) -> Array:
    minutes = np.zeros(len(texts), np.int64)
    zoned = matches(texts, _ZONE)
    for group, size in ((r"\3", 60), (r"\4", 1)):
        signed = replaced(
            replaced(texts.filter(zoned), f"^.*?{_ZONE}", rf"\2 0{group}"), "[+ ]", ""
        )
        minutes[zoned] += size * signed.cast("int64").to_numpy()
    return minutes.astype("timedelta64[m]")
