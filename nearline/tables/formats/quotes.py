"""A quote that is never closed, which swallows the following rows into one cell."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa

from nearline.errors import NearlineError
from nearline.tables.cells import SAMPLE_ROWS
from nearline.tables.formats.layout import Layout
from nearline.tables.formats.row import Row
from nearline.tables.values.decimals import is_number
from nearline.tables.values.texts import matches


@dataclass
class QuoteCheck:
    layout: Layout
    separator: str

    def check_table(self, table: pd.DataFrame) -> None:
        spans_lines = np.diff(table.index, append=np.inf) > 1
        for _, column in table[spans_lines].select_dtypes("str").items():
            for line, cell in column[matches(pa.array(column), "\n")].items():
                self._check_cell(line, cell)

    def checked_rows(self, rows: Iterable[Row]) -> Iterator[Row]:
        for row in rows:
            if "\n" in "".join(row.cells):
                for cell in row.cells:
                    self._check_cell(row.line, cell)
            yield row

    @cached_property
    def _shapes(self) -> set[tuple[bool, ...]]:
        """Where the first rows have numbers."""
        rows = (row.cells for row in self.layout.body if len(row.cells) >= len(self.layout.names))
        return {tuple(map(is_number, cells)) for cells in rows if len(cells) > 1}

    def _check_cell(self, line: int, cell: str) -> None:
        inner = (text.split(self.separator) for text in cell.splitlines()[1:SAMPLE_ROWS])
        # Prose can have as many commas as a row, but rarely numbers in the same places.
        needed = 1 if any(map(any, self._shapes)) else 3
        if sum(tuple(map(is_number, texts)) in self._shapes for texts in inner) >= needed:
            raise NearlineError(
                f"line {line} opens a quote that runs over the following rows. Close or remove "
                'it. Inside quotes, write a quote as "", not with a backslash.'
            )
