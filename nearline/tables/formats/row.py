"""A row of text, and what can be told from it while the layout is still unknown."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from nearline.names import fold_name
from nearline.tables.values.decimals import is_number
from nearline.tables.values.texts import tidy

REMARK = re.compile(r"#(\s|#|$)")  # unlike a hashtag or a colour


class Row(NamedTuple):
    line: int  # where it starts, from 1
    cells: list[str]

    @property
    def filled(self) -> int:
        return sum(bool(cell.strip()) for cell in self.cells)

    @property
    def extent(self) -> int:
        """The number of cells up to the last that is filled."""
        return max(position for position, cell in enumerate(self.cells, 1) if cell.strip())

    @property
    def has_number(self) -> bool:
        return any(map(is_number, self.cells))

    @property
    def starts_with_hash(self) -> bool:
        return self.cells[0].lstrip().startswith("#")

    @property
    def is_remark(self) -> bool:
        return bool(REMARK.match(self.cells[0])) and not self.has_number

    def names_found(self, wanted: Sequence[str]) -> int:
        return len({fold_name(tidy(cell)) for cell in self.cells} & set(map(fold_name, wanted)))

    def has_value_of(self, below: list["Row"]) -> bool:
        return any(self.recurs(position, below) for position in range(self.extent))

    def recurs(self, position: int, below: list["Row"]) -> bool:
        """Whether a cell is also found further down its column, as a name is not."""
        cell = self.cells[position]
        return bool(cell.strip()) and any(
            row.cells[position : position + 1] == [cell] for row in below
        )


def without_remarks(rows: list[Row]) -> list[Row]:
    """Comments may outnumber the rows, and say nothing about the table's shape."""
    return [row for row in rows if not row.is_remark] or rows
