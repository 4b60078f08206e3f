"""A chart as data, which the PNG files and the page each draw in their own way."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from nearline.arrays import Array
from nearline.report.drawing.colours import GREY, INK
from nearline.report.drawing.scales import Axis, Scale
from nearline.words.formats import number

_FEW_DOTS = 400
_MOST_CLASSES_WITH_COUNTS = 10


@dataclass
class Mark:
    shape: Literal["dots", "line", "dashes", "area"]
    x: Array  # NaN breaks a line
    y: Array
    colour: str
    name: str = ""  # in the legend
    size: float = 2  # a line's width or a dot's diameter, in pixels
    opacity: float = 1


class Cell(NamedTuple):
    row: int
    column: int
    share: float  # of its row
    text: str


@dataclass
class Chart:
    title: str
    x: Axis
    y: Axis
    marks: list[Mark] = field(default_factory=list)
    note: str = ""
    counts: Array | None = None  # a square of shaded cells, in place of marks
    colour: str = INK  # of those cells
    spread: Array | None = None  # values whose histogram the page draws beneath

    @cached_property
    def across(self) -> Scale:
        return Scale(self.x, np.concatenate([[], *(mark.x for mark in self.marks)]))

    @cached_property
    def up(self) -> Scale:
        return Scale(self.y, np.concatenate([[], *(mark.y for mark in self.marks)]))

    def heights(self, places: Array) -> Array:
        """From the bottom. Numbers rise, while names read from the top."""
        return 1 - places if self.y.names else places

    def placed(self, mark: Mark) -> tuple[Array, Array]:
        return self.across.place(mark.x), self.heights(self.up.place(mark.y))

    def cells(self) -> Iterator[Cell]:
        if self.counts is None:
            return
        has_room = len(self.counts) <= _MOST_CLASSES_WITH_COUNTS
        for row, column in np.argwhere(self.counts).tolist():
            count = self.counts[row, column]
            text = f"{count:,.0f}" if count >= 100 else number(round(count, 1))
            yield Cell(row, column, count / self.counts[row].sum(), text if has_room else "")


def cloud(x: Array, y: Array, colour: str, name: str = "", among: int = 0) -> Mark:
    """Rows as dots, which get fainter as they, or the rows they are `among`, get more."""
    size, opacity = (6, 0.7) if max(len(x), among) <= _FEW_DOTS else (4, 0.4)
    return Mark("dots", x, y, colour, name, size, opacity)


def vertical(at: float, name: str = "") -> Mark:
    return Mark("dashes", np.full(2, at), np.array([-np.inf, np.inf]), GREY, name, size=1.2)


def horizontal(at: float) -> Mark:
    return Mark("dashes", np.array([-np.inf, np.inf]), np.full(2, at), GREY, size=1.2)


def diagonal(values: Array) -> Mark:
    ends = np.array([values.min(), values.max()])
    return Mark("dashes", ends, ends, INK, size=1.2)


def band(x: Array, low: Array, high: Array, colour: str, name: str) -> Mark:
    return Mark("area", np.append(x, x[::-1]), np.append(low, high[::-1]), colour, name, 0, 0.2)


def intervals(estimates: Array, colours: Sequence[str]) -> list[Mark]:
    """A dot on a line for each row of (estimate, low, high), from the top."""
    marks = []
    for row, (values, colour) in enumerate(zip(estimates, colours, strict=True)):
        marks.append(Mark("line", values[1:], np.full(2, row), colour, size=2.5))
        marks.append(Mark("dots", values[:1], np.full(1, row), colour, size=9))
    return marks
