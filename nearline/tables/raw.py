"""A table as read from a file, before its columns have types."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice

import numpy as np
import pyarrow as pa

from nearline.core.errors import NearlineError, counted
from nearline.core.frame import Array
from nearline.tables.arrow import Cells, from_numpy, is_blank
from nearline.tables.layout import Layout, Row
from nearline.tables.numbers import valid_marks


@dataclass
class RawTable:
    source: str
    columns: dict[str, Cells]
    lines: Array  # where each row starts in the file
    decimal: str | None
    notes: list[str] = field(default_factory=list)

    @classmethod
    def of(
        cls, names: list[str], columns: list[Cells], lines: Array, decimal: str | None
    ) -> "RawTable":
        if repeated := [name for name, count in Counter(names).items() if count > 1]:
            raise NearlineError(f"two columns are named {repeated[0]!r}. Rename or delete one.")
        return cls("", dict(zip(names, columns, strict=True)), lines, decimal)

    def keep(self, rows: Array) -> None:
        if rows.all():
            return
        count = int(rows.sum())
        mask = None if rows[:count].all() else from_numpy(rows)  # cutting the end needs no copy
        for name, cells in self.columns.items():
            self.columns[name] = cells[:count] if mask is None else cells.filter(mask)
        self.lines = self.lines[rows]

    def drop_empty_rows(self) -> None:
        empty = np.ones(len(self.lines), bool)
        for cells in self.columns.values():
            if empty.any():
                empty &= is_blank(cells)
        self.keep(~empty)

    def locate(self, name: str, row: int) -> str:
        """The start of a message about one cell."""
        cell = str(self.columns[name][row].as_py()).strip()
        shown = cell if len(cell) <= 60 else f"{cell[:57]}..."
        return f"{self.source}, line {self.lines[row]}: column {name!r} holds {shown!r}"


def collect(rows: Iterable[Row], layout: Layout) -> RawTable:
    """Gather rows of text, refusing any whose cells could stand under the wrong names."""
    width, footer = len(layout.names), list[Row]()

    def checked() -> Iterator[Row]:
        for row in rows:
            cells = row.cells
            if row.line < layout.body[0].line:
                continue
            if len(cells) == 1 < width and not valid_marks(cells[0].strip()):
                footer.append(row)  # a note, if no more data follows
            elif footer or len(cells) < width or any(map(str.strip, cells[width:])):
                line, cells = footer[0] if footer else row
                raise NearlineError(
                    f"line {line} has {counted(len(cells), 'field')}, but the table has {width} "
                    "columns. Correct or delete that line, and put quotes around text that holds "
                    "the separator. If the separator was misjudged, set data.separator."
                )
            else:
                yield row

    chunks, lines = [list[Cells]() for _ in range(width)], list[int]()
    remaining = checked()
    # Small batches are freed before the garbage collector has to look at them twice.
    while batch := list(islice(remaining, 256)):
        lines += (row.line for row in batch)
        by_column = zip(*(row.cells for row in batch), strict=False)
        for column, cells in zip(chunks, by_column, strict=False):
            column.append(pa.array(cells, pa.string()))
    columns = [pa.chunked_array(column, pa.string()).combine_chunks() for column in chunks]
    table = RawTable.of(layout.names, columns, np.array(lines, np.int64), layout.decimal)
    if footer:
        table.notes.append(f"Skipped {counted(len(footer), 'line')} of notes below the table.")
    return table
