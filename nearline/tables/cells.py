"""A table as it comes from a file, before its columns have a meaning."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from nearline.arrays import Array
from nearline.settings.params import ReadSettings
from nearline.tables.values.texts import spell

SAMPLE_ROWS = 200  # the first rows, which show a file's layout and customs
UNNAMED = "unnamed column"
_SHOWN_LENGTH = 60

# Why a line is set aside.
SKIPPED = "listed in data.skip_lines"
COMMENT = "comment"
HEADER = "repeated header"
LABELS = "labels or units under the header"
NOTE = "note below the table"
TOTAL = "total or summary"


@dataclass
class Request:
    """What the reader of a format is told."""

    settings: ReadSettings
    wanted: Sequence[str]  # columns that the table should have, which tell its header and sheet
    keeps_text: Callable[[str], bool]  # the columns whose spelling matters
    as_stored: Callable[[str], bool] = lambda _: False  # see Source.reads_as_stored


@dataclass
class Cells:
    table: pd.DataFrame  # by line; text, but for columns whose type is beyond doubt
    marks: set[str] = field(default_factory=set)  # the decimal marks that the first rows show
    path: str = ""
    notes: list[str] = field(default_factory=list)
    set_aside: dict[str, list[int]] = field(default_factory=dict)  # lines, by reason
    problems: dict[str, str] = field(default_factory=dict)  # why a column cannot be used
    units: dict[str, str] = field(default_factory=dict)  # shown beside a sheet's true numbers
    is_typed: bool = False  # whether the format has types, so that its text is meant as text
    has_layout: bool = False  # whether the format has room for titles, notes and totals
    index: list[str] = field(default_factory=list)  # columns that were a pandas index

    @classmethod
    def of(cls, names: list[str], columns: Iterable[Any], lines: Array) -> "Cells":
        """`columns` are arrays of NumPy or pandas."""
        names = [name or f"{UNNAMED} {position}" for position, name in enumerate(names, 1)]
        counts, seen = Counter(names), Counter[str]()
        arrays, problems = {}, {}
        for name, column in zip(names, columns, strict=True):
            seen[name] += 1
            own = f"{name} ({seen[name]})" if seen[name] > 1 else name
            while own in arrays:
                own += "'"
            arrays[own] = column
            if counts[name] > 1:
                problems[own] = f"two columns are named {name!r}. Rename one."
        table = pd.DataFrame(arrays, pd.Index(lines, name="line"), copy=False)
        return cls(table, problems=problems)

    @property
    def mark(self) -> str | None:
        """The decimal mark, if the first rows show one and not the other."""
        return min(self.marks) if len(self.marks) == 1 else None

    def keep(self, rows: Array) -> None:
        count = int(rows.sum())
        # Cutting off the end needs no copy.
        self.table = self.table.iloc[:count] if rows[:count].all() else self.table[rows]

    def drop(self, lines: Iterable[int], reason: str) -> None:
        if listed := sorted(map(int, lines)):
            self.set_aside[reason] = sorted({*self.set_aside.get(reason, []), *listed})
            self.keep(~self.table.index.isin(listed))

    def problem(self, name: str) -> str | None:
        return f"{self.path}: {self.problems[name]}" if name in self.problems else None

    def locate(self, name: str, row: int) -> str:
        """The start of a message about one cell."""
        cell = spell(self.table[name].iloc[row]).strip()
        shown = cell if len(cell) <= _SHOWN_LENGTH else f"{cell[:_SHOWN_LENGTH]}..."
        return f"{self.path}, line {self.table.index[row]}: column {name!r} holds {shown!r}"


def from_arrow(columns: list[pa.ChunkedArray]) -> Iterator[Any]:
    """Empties `columns` as it goes, so that the table is never in memory twice."""
    while columns:
        column = columns.pop(0)
        is_text = column.type == pa.large_string()
        yield column.to_pandas().array if is_text else np.asarray(column).astype(float, copy=False)
        pa.default_memory_pool().release_unused()
