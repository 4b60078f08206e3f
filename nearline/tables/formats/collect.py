"""Gathering rows of text into columns, without letting a cell stand under the wrong name."""

from collections.abc import Iterable, Iterator
from itertools import islice

import numpy as np
import pyarrow as pa

from nearline.arrays import Array
from nearline.errors import NearlineError, counted
from nearline.tables.cells import COMMENT, NOTE, Cells, from_arrow
from nearline.tables.formats.layout import Layout
from nearline.tables.formats.row import Row
from nearline.tables.values.decimals import is_number

_BATCH_ROWS = 256  # small batches are freed before the garbage collector looks at them twice


def collect(rows: Iterable[Row], layout: Layout) -> Cells:
    sorter = _Sorter(layout)
    data = sorter.data_rows(row for row in rows if row.line >= layout.body[0].line)
    chunks: list[list[pa.Array]] = [[] for _ in layout.names]
    lines: list[int] = []
    while batch := list(islice(data, _BATCH_ROWS)):
        lines += (row.line for row in batch)
        by_column = zip(*(row.cells for row in batch), strict=False)
        for column, texts in zip(chunks, by_column, strict=False):
            column.append(pa.array(texts, pa.large_string()))
    columns = [pa.chunked_array(column, pa.large_string()).combine_chunks() for column in chunks]
    cells = laid_out(layout, columns, np.array(lines, np.int64))
    cells.drop(sorter.comments, COMMENT)
    cells.drop([row.line for row in sorter.footer], NOTE)
    if sorter.side_notes:
        cells.notes.append(
            f"Skipped cells right of the table in {counted(sorter.side_notes, 'row')}."
        )
    return cells


def laid_out(layout: Layout, columns: list[pa.ChunkedArray], lines: Array) -> Cells:
    cells = Cells.of(layout.names, from_arrow(columns), lines)
    cells.marks, cells.has_layout = layout.marks, True
    if layout.title_rows:
        cells.notes.append(f"Skipped {counted(layout.title_rows, 'title line')} above the table.")
    return cells


class _Sorter:
    """Tells rows of the table's width from comments, notes and faults."""

    def __init__(self, layout: Layout) -> None:
        self.layout, self.width = layout, len(layout.names)
        self.comments: list[int] = []
        self.footer: list[Row] = []
        self.side_notes = 0
        # Where data starts with #, as colours do, such a row of another width is a fault.
        self._has_comments = not any(
            row.starts_with_hash and row.has_number and len(row.cells) == self.width
            for row in layout.body
        )

    def data_rows(self, rows: Iterable[Row]) -> Iterator[Row]:
        previous = self.layout.body[0].line
        for row in rows:
            row = self._without_side_notes(row) if len(row.cells) > self.width else row
            if len(row.cells) >= self.width and not any(map(str.strip, row.cells[self.width :])):
                if self.footer:
                    raise self._fault(self.footer[0])
                if any(map(str.strip, row.cells)):
                    yield row
            elif row.starts_with_hash and (self._has_comments or len(row.cells) == 1):
                self.comments.append(row.line)
            elif self._could_be_note(row, is_set_off=row.line > previous + 1):
                self.footer.append(row)  # a note, if no more data follows
            else:
                raise self._fault(row)
            previous = row.line

    def _without_side_notes(self, row: Row) -> Row:
        """Those are cells past a gap, in a row as long as the header, so that none has shifted."""
        beyond = row.cells[self.width :]
        is_whole = len(row.cells) == self.layout.padded_width
        if not is_whole or beyond[0].strip() or not any(map(str.strip, beyond)):
            return row
        self.side_notes += 1
        return Row(row.line, row.cells[: self.width])

    def _could_be_note(self, row: Row, is_set_off: bool) -> bool:
        """Words may hold the separator, but then more must tell them from a row cut short."""
        first = row.cells[0].strip()
        if is_number(first) or not first:
            return False
        is_prose = ": " in f"{first} " or (is_set_off and not row.has_number)
        return len(row.cells) == 1 or is_prose or bool(self.footer)

    def _fault(self, row: Row) -> NearlineError:
        if row.line == self.layout.body[0].line and len(row.cells) > self.width:
            remedy = "Give every column a name, row names too, or clear the extra cells."
        else:
            remedy = (
                "Correct that line, or list it in data.skip_lines. In a text file, put quotes "
                "around text that holds the separator, or set data.separator if that was misjudged."
            )
        return NearlineError(
            f"line {row.line} has {counted(len(row.cells), 'field')}, but the table has "
            f"{self.width} columns. {remedy}"
        )
