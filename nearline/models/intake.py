"""How a fitted model takes new rows: it finds its columns, and reads them as in training."""

import warnings
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from nearline.arrays import Array
from nearline.errors import NearlineError, listing
from nearline.models.derivation import Derivation
from nearline.models.encoding.design import unseen_rows
from nearline.models.encoding.encoding import Encoding, levels_of
from nearline.models.inputs import as_table, has_names, named
from nearline.names import Names
from nearline.tables.schema import Applied, Schema


@dataclass
class Intake:
    names: list[str]  # of the training columns, for a table that has none
    schema: Schema
    by_position: bool = False  # the training columns had no names either
    derivation: Derivation | None = None
    labels: Array | None = None  # a Python caller's own names for the classes

    @classmethod
    def learn(cls, X: Any) -> tuple["Intake", pd.DataFrame]:
        """From a Python caller's table, which is also returned, typed and numbered from 1."""
        given = as_table(X)
        cells = named(given, None)
        cells.index = pd.RangeIndex(1, len(cells) + 1, name="line")
        schema = Schema.of(cells)
        return cls(list(cells.columns), schema, not has_names(given)), schema.apply(cells).table

    def required(self, encoding: Encoding) -> list[str]:
        """The columns that new rows must have."""
        derived = self.derivation.schema.columns if self.derivation else {}
        return [
            name for name in encoding.columns if name in self.schema.columns or name not in derived
        ]

    def with_derived(self, applied: Applied) -> Applied:
        if self.derivation is None:
            return applied
        derived = self.derivation.apply(applied.table)
        return replace(derived, unreadable=applied.unreadable | derived.unreadable)

    def typed(self, X: Any, encoding: Encoding, model: str) -> pd.DataFrame:
        """A Python caller's rows. A cell that cannot be read is an error."""
        cells = self._cells(X, encoding, model)
        applied = self.schema.apply(cells)
        for name in encoding.columns:
            if name in applied.unreadable:
                cell = cells[name].iloc[int(applied.unreadable[name].argmax())]
                raise NearlineError(
                    f"the column {name!r} holds {cell!r}, which is not "
                    f"{self.schema.columns[name].expected}. Correct it, or remove that row."
                )
            if name in applied.notes:
                warnings.warn(applied.notes[name], stacklevel=4)
        if self.derivation and self._is_derived_already(cells):
            derived = self.derivation.schema
            table = applied.table.assign(**derived.apply(cells[list(derived.columns)]).table)
        else:
            table = self.with_derived(applied).table
        _warn_of_unseen_levels(encoding, table)
        return table

    def _is_derived_already(self, cells: pd.DataFrame) -> bool:
        """As in data/clean/table.parquet. A column that add_features changes cannot show this."""
        derived = self.derivation.schema.columns if self.derivation else {}
        return all(name in cells and name not in self.schema.columns for name in derived)

    def _cells(self, X: Any, encoding: Encoding, model: str) -> pd.DataFrame:
        """The caller's columns under the names that they had in training."""
        is_row = isinstance(X, pd.Series) and self.names[0] in X.index
        table = X.to_frame().T.infer_objects() if is_row else as_table(X, len(self.names))
        own = [str(name) for name in table.columns]
        if self.by_position or not (has_names(table) or set(own) == set(self.names)):
            if len(own) != len(self.names):
                raise NearlineError(
                    f"X has {len(own)} features, but {model} is expecting {len(self.names)} "
                    "features as input. Pass the columns that it was fitted on."
                )
            # Columns labelled 0, 1, 2 say where they belong, in whatever order they come.
            is_numbered = set(table.columns) == set(range(len(own)))
            return named(table.sort_index(axis=1) if is_numbered else table, self.names)

        table, names = named(table, own), Names(own)
        found = {name: names.require(name, "predict", "X") for name in self.required(encoding)}
        if self.derivation:  # add_features may read any column
            others = [*self.schema.columns, *self.derivation.schema.columns]
            found |= {name: match for name in others if (match := names.find(name)) is not None}
        chosen = table if list(found.values()) == own else table[list(found.values())]
        return chosen.set_axis(list(found), axis=1)


def _warn_of_unseen_levels(encoding: Encoding, table: pd.DataFrame) -> None:
    for variable, rows in unseen_rows(encoding, table).items():
        codes, levels = levels_of(table, variable)
        unseen = listing((repr(levels[code]) for code in np.unique(codes[rows])), 5)
        warnings.warn(
            f"{variable} holds {unseen}, which training never saw, so the prediction for "
            f"{rows.sum():,} of the rows cannot use it.",
            stacklevel=5,
        )
