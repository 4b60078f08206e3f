"""What each column means. `clean` learns it, models save it, and everything else applies it."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, Literal

from nearline.arrays import Array

if TYPE_CHECKING:
    from pandas import DataFrame

BLANK = "(blank)"
DURATION = "h:mm:ss"  # the unit of a column that is read as seconds
Kind = Literal["number", "category", "date"]


@dataclass
class Column:
    kind: Kind
    levels: list[str] = field(default_factory=list)  # none are kept for free text
    missing: list[str] = field(default_factory=list)  # the user's own codes
    unit: str | None = None
    decimal: str | None = None  # None if the table showed no mark
    day_first: bool | None = None  # None if the table showed no order
    # The smallest and largest size of a percentage, which tell 84 from a workbook's 0.84.
    percent_span: tuple[float, float] | None = None
    # Whether `decimal` or `day_first` holds even for cells that plainly follow another custom.
    is_firm: bool = False

    @property
    def expected(self) -> str:
        """What a cell must be, to complete "x is not ..."."""
        if self.kind != "number":
            return f"a {self.kind}"
        if self.unit == DURATION:
            return "a duration"
        return f"a number in {self.unit}" if self.unit else "a finite number"


@dataclass
class Source:
    """What a file of new rows inherits from the training file."""

    columns: list[str] | None = None  # the names, if the file had no header
    encoding: str | None = None
    # 0.1.0 took a workbook's percentages and Parquet's durations as they are stored.
    reads_as_stored: bool = False


@dataclass
class Applied:
    table: DataFrame
    unreadable: dict[str, Array] = field(default_factory=dict)  # masks, where there are any
    notes: dict[str, str] = field(default_factory=dict)  # by column: what a caller should be told


@dataclass
class Schema:
    columns: dict[str, Column]
    source: Source | None = None  # None for a Python caller's table

    @classmethod
    def of(cls, table: DataFrame) -> Schema:
        """The schema of a table whose dtypes are to be believed."""
        from nearline.tables.dtypes import columns_by_dtype

        return cls(columns_by_dtype(table))

    @classmethod
    def from_format_1(
        cls, reading: Mapping[str, Any], columns: Mapping[str, list[str] | Kind]
    ) -> Schema:
        """The schema of a model that 0.1.0 saved, given each column's levels or else its kind."""
        shared = Column(
            "category",
            missing=list(reading.get("missing_values", [])),
            decimal=reading["decimal"] if reading.get("decimal") in (".", ",") else None,
            day_first=reading.get("day_first"),
        )
        units = reading.get("units", {})
        return cls(
            {
                name: replace(shared, levels=list(meaning))
                if isinstance(meaning, list)
                else replace(shared, kind=meaning, unit=units.get(name))
                for name, meaning in columns.items()
            },
            Source(reading.get("columns"), reading.get("encoding"), reads_as_stored=True),
        )

    def only(self, names: Iterable[str]) -> Schema:
        return replace(self, columns={name: self.columns[name] for name in names})

    def apply(self, cells: DataFrame) -> Applied:
        """Turn a file's text, or a caller's DataFrame, into a typed table.

        Only the columns that both have are kept. Levels that the schema lacks follow its own
        among the categories. A bad cell is marked, never raised; an infinite one is passed on.
        """
        from nearline.tables.apply import apply_schema

        return apply_schema(self, cells)
