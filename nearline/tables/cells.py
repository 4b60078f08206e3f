"""A table as it comes from a file, before its columns have a meaning."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import pandas as pd
import pyarrow as pa

from nearline.arrays import Array
from nearline.settings.params import ReadSettings
from nearline.tables.values.texts import Texts, spell

UNNAMED = "unnamed column"
_SHOWN_LENGTH = 60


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
    repeated: dict[str, str] = field(default_factory=dict)  # columns that shared a name, and it
    is_typed: bool = False  # whether the format has types, and no room for anything but data
    index: list[str] = field(default_factory=list)  # columns that were a pandas index

    @classmethod
    def of(cls, names: list[str], columns: list[Texts], lines: Array) -> "Cells":
        """From Arrow's arrays, which are given up one by one so that no table is held twice."""
        counts, seen = Counter(names), Counter[str]()
        arrays, repeated = {}, {}
        for position, name in enumerate(names):
            seen[name] += 1
            own = f"{name} ({seen[name]})" if seen[name] > 1 else name
            column, columns[position] = columns[position], None
            is_double = column.type == pa.float64()
            arrays[own] = column.to_numpy(False) if is_double else column.to_pandas().array
            if counts[name] > 1:
                repeated[own] = name
        table = pd.DataFrame(arrays, pd.Index(lines, name="line"), copy=False)
        return cls(table, repeated=repeated)

    def drop(self, lines: Sequence[int], reason: str) -> None:
        if len(lines):
            self.set_aside.setdefault(reason, []).extend(map(int, lines))
            self.table = self.table.drop(lines, errors="ignore")

    def locate(self, name: str, row: int) -> str:
        """The start of a message about one cell."""
        cell = spell(self.table[name].iloc[row]).strip()
        shown = cell if len(cell) <= _SHOWN_LENGTH else f"{cell[:_SHOWN_LENGTH]}..."
        return f"{self.path}, line {self.table.index[row]}: column {name!r} holds {shown!r}"
