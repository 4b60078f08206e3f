"""Where values fall along an axis, and its ticks."""

from dataclasses import dataclass, field
from math import ceil, log10
from typing import Any, Literal

import matplotlib.dates
import numpy as np
from matplotlib.ticker import EngFormatter, MaxNLocator

from nearline.arrays import Array

_MARGIN = 0.04  # of the values' range, at each end
_MOST_INTERVALS = 6
# Tables write 9999-12-31 for "never", and a tick beyond that year would be an error.
_CALENDAR = np.array(["1000-01-01", "8000-01-01"], "datetime64[D]").astype(float)


@dataclass
class Axis:
    label: str = ""
    kind: Literal["number", "share", "log", "date"] = "number"  # dates are days since 1970
    names: list[str] = field(default_factory=list)  # of categories, which stand at 0, 1, 2...
    includes: tuple[float, ...] = ()  # values to make room for, whatever is drawn


class Scale:
    """Runs from 0 to 1 over an axis's values."""

    def __init__(self, axis: Axis, values: Array) -> None:
        self.axis = axis
        values = self._straightened(np.append(values, axis.includes))
        self._values = values[np.isfinite(values)] if np.isfinite(values).any() else np.zeros(1)
        low, high = float(self._values.min()), float(self._values.max())
        # Values that differ only by rounding are drawn as equal.
        margin = max(_MARGIN * (high - low), 1e-9 * abs(high)) if high > low else 0.5
        self._low, self._high = low - margin, high + margin
        if axis.names:
            self._low, self._high = -0.5, len(axis.names) - 0.5

    def place(self, values: Array) -> Array:
        """An infinite value is at the edge, and NaN stays NaN."""
        shares = (self._straightened(values) - self._low) / (self._high - self._low)
        return np.asarray(np.clip(shares, 0, 1))

    def ticks(self) -> list[tuple[float, str]]:
        """Each one's place and text."""
        if self.axis.names:
            values, texts = np.arange(len(self.axis.names)), self.axis.names
        elif self.axis.kind == "date":
            values, texts = self._date_ticks()
        else:
            values, texts = self._number_ticks()
        return list(zip(self.place(values).tolist(), texts, strict=True))

    def _straightened(self, values: Array) -> Array:
        return np.log10(values) if self.axis.kind == "log" else values

    def _inside(self, values: Array) -> Array:
        return values[(self._low <= values) & (values <= self._high)]

    def _number_ticks(self) -> tuple[Array, list[str]]:
        kind = self.axis.kind
        is_whole = kind == "log" or (kind == "number" and not (self._values % 1).any())
        locator = MaxNLocator(_MOST_INTERVALS, steps=[1, 2, 5, 10], integer=is_whole)
        every = np.asarray(locator.tick_values(self._low, self._high))
        values, step = self._inside(every), every[1] - every[0]
        if kind == "log":
            return 10**values, [f"{value:g}" for value in 10**values]
        if kind == "share":
            return values, [f"{text}%" for text in _number_texts(100 * values, 100 * step)]
        return values, _number_texts(values, step)

    def _date_ticks(self) -> tuple[Array, list[str]]:
        dates: Any = matplotlib.dates  # which has no annotations
        locator = dates.AutoDateLocator(minticks=2, maxticks=_MOST_INTERVALS)
        ends = dates.num2date(np.clip([self._low, self._high], *_CALENDAR))
        values = self._inside(np.asarray(locator.tick_values(*ends)))
        moments = dates.num2date(values)
        if (values % 1).any():
            pattern = "%m-%d %H:%M" if self._high - self._low > 1 else "%H:%M:%S"
        elif any(moment.day > 1 for moment in moments):
            pattern = "%Y-%m-%d"
        else:
            pattern = "%Y-%m" if any(moment.month > 1 for moment in moments) else "%Y"
        return values, [moment.strftime(pattern) for moment in moments]


def _number_texts(values: Array, step: float) -> list[str]:
    """With just the digits that tell one tick from the next."""
    largest = max(np.abs(values).max(initial=0), step)
    decimals = ceil(round(-log10(step), 3))
    if step >= 1000 and 1e4 <= largest < 1e9:
        return list(map(EngFormatter(sep="").format_eng, values))
    if largest >= 1e7 or largest < 1e-3:
        digits = decimals + int(np.floor(log10(largest))) + 1
        return [f"{value:z.{digits}g}" for value in values]
    separator = "," if largest >= 10_000 else ""  # a year takes none
    return [f"{value:z{separator}.{max(decimals, 0)}f}" for value in values]
