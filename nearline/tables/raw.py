"""A table as read from a file, before its columns have types."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice

import numpy as np
import pyarrow as pa

from nearline.arrays import Array
from nearline.errors import NearlineError, counted
from nearline.tables.arrow import Cells, from_numpy, is_blank
from nearline.tables.decimals import valid_marks
from nearline.tables.layout import Layout, Row


@dataclass
class RawTable:
    source: str
    columns: dict[str, Cells]
    lines: Array  # where each row starts in the file
    decimal: str  # the marks that it shows
    notes: list[str] = field(default_factory=list)
    repeated: dict[str, str] = field(default_factory=dict)  # columns that shared a name, and it
    day_first: bool | None = None  # for dates that leave it open

    @classmethod
    def of(cls, names: list[str], columns: list[Cells], lines: Array, decimal: str) -> "RawTable":
        table, counts, seen = cls("", {}, lines, decimal), Counter(names), Counter[str]()
        for name, cells in zip(names, columns, strict=True):
            seen[name] += 1
            own = f"{name} ({seen[name]})" if seen[name] > 1 else name
            table.columns[own] = cells
            if counts[name] > 1:
                table.repeated[own] = name
        return table

    def require_unique(self, used: Iterable[str | None]) -> None:
        for name in filter(self.repeated.__contains__, filter(None, used)):
            raise NearlineError(
                f"{self.source}: two columns are named {self.repeated[name]!r}. Rename one."
            )

    def keep(self, rows: Array) -> None:
        if rows.all():
            return
        count = int(rows.sum())
        mask = None if rows[:count].all() else from_numpy(rows)  # cutting the end needs no copy
        for name, cells in self.columns.items():
            self.columns[name] = cells[:count] if mask is None else cells.filter(mask)
        self.lines = self.lines[rows]

    def empty_rows(self) -> Array:
        empty = np.ones(len(self.lines), bool)
        for cells in self.columns.values():
            if empty.any():
                empty &= is_blank(cells)
        return empty

    def locate(self, name: str, row: int) -> str:
        """The start of a message about one cell."""
        cell = str(self.columns[name][row].as_py()).strip()
        shown = cell if len(cell) <= 60 else f"{cell[:57]}..."
        return f"{self.source}, line {self.lines[row]}: column {name!r} holds {shown!r}"


def collect(rows: Iterable[Row], layout: Layout) -> RawTable:
    """Gather rows of text, refusing any whose cells could stand under the wrong names."""
    width, footer, beside = len(layout.names), list[Row](), list[int]()

    def checked() -> Iterator[Row]:
        for row in rows:
            cells = row.cells
            if row.line < layout.body[0].line:
                continue
            if len(cells) > width and _has_side_notes(row, layout):
                beside.append(row.line)
                if not any(map(str.strip, cells := cells[:width])):
                    continue
            if len(cells) == 1 < width and not valid_marks(cells[0].strip()):
                footer.append(row)  # a note, if no more data follows
            elif footer or len(cells) < width or any(map(str.strip, cells[width:])):
                line, cells = footer[0] if footer else row
                raise NearlineError(
                    f"line {line} has {counted(len(cells), 'field')}, but the table has {width} "
                    f"columns. {_remedy(line, len(cells), layout)}"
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
    if beside:
        table.notes.append(f"Skipped cells right of the table in {counted(len(beside), 'row')}.")
    return table


def _has_side_notes(row: Row, layout: Layout) -> bool:
    """Cells past a gap, in a row as long as the header, so that none can have shifted."""
    beyond = row.cells[len(layout.names) :]
    is_whole = len(row.cells) == layout.padded_width
    return is_whole and any(map(str.strip, beyond)) and not beyond[0].strip()


def _remedy(line: int, fields: int, layout: Layout) -> str:
    if line == layout.body[0].line and fields > len(layout.names):
        return "Give every column a name in the header, row names too, or clear the extra cells."
    return (
        "Correct or delete that line. In a text file, put quotes around text that holds the "
        "separator, or set data.separator if that was misjudged."
    )
