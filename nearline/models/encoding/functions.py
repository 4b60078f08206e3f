"""The functions that a term or a target transform may apply to a column."""

import calendar
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from nearline.arrays import Array


@dataclass(frozen=True)
class Function:
    """Dates arrive as `days`."""

    takes: Literal["number", "date"]
    apply: Callable[[Array], Array]
    levels: tuple[str, ...] = ()  # if it gives positions in these, rather than numbers
    domain: str = ""  # completes "needs values ..."
    is_outside: Callable[[Array], Array] = lambda values: np.zeros(len(values), bool)


def days(dates: "pd.Series") -> Array:
    """Since the start of 2000, with NaN for a blank."""
    return np.asarray((dates.to_numpy() - np.datetime64("2000-01-01")) / np.timedelta64(1, "D"))


def _month(values: Array) -> Array:
    dates = np.datetime64("2000-01-01") + np.floor(values).astype("timedelta64[D]")
    return np.asarray(dates.astype("datetime64[M]").astype(np.int64) % 12)


def _hour(values: Array) -> Array:
    seconds = np.round(values % 1 * 86_400, 3)  # a day's fraction is not exact
    return np.asarray(seconds // 3600 % 24)


# The calendar module's own names follow the locale.
_WEEKDAYS = ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun")
_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
_FIRST_WEEKDAY = calendar.weekday(2000, 1, 1)

FUNCTIONS = {
    "log": Function("number", np.log, domain="above 0", is_outside=lambda x: x <= 0),
    "log1p": Function("number", np.log1p, domain="above -1", is_outside=lambda x: x <= -1),
    "sqrt": Function("number", np.sqrt, domain="of 0 or more", is_outside=lambda x: x < 0),
    "trend": Function("date", np.asarray),
    "weekday": Function("date", lambda x: (np.floor(x) + _FIRST_WEEKDAY) % 7, _WEEKDAYS),
    "month": Function("date", _month, _MONTHS),
    "hour": Function("date", _hour, tuple(map(str, range(24)))),
}
