"""Predicting every row of a table that can be predicted, and explaining the others."""

from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from nearline.arrays import Array
from nearline.errors import NearlineError
from nearline.frame import Categories, Column, Frame
from nearline.limits import MAX_MAGNITUDE
from nearline.models.base import Model
from nearline.models.encoding import Part, levels_of
from nearline.models.terms import DATE_FUNCTIONS, DOMAINS, outside_domain
from nearline.names import Names
from nearline.settings.params import Reading
from nearline.tables.columns import ambiguity, read_dates
from nearline.tables.labels import read_labels, spelling_key
from nearline.tables.numbers import parse_numbers
from nearline.tables.raw import RawTable


@dataclass
class Batch:
    columns: dict[str, Array]  # NaN or "" in the rows left empty
    notes: dict[int, str]
    refused: int
    unseen: int
    imputed: int


@dataclass
class _Marks:
    rows: dict[str, Array]
    notes: dict[int, list[str]] = field(default_factory=lambda: defaultdict(list))

    def add(self, kind: str, mask: Array, note: str | Callable[[int], str]) -> None:
        self.rows[kind] |= mask
        for row in np.flatnonzero(mask).tolist():
            self.notes[row].append(note if isinstance(note, str) else note(row))


def predict_table(model: Model[Any], table: RawTable, settings: Reading) -> Batch:
    encoding, n_rows = model.fitted.encoding, len(table.lines)
    marks = _Marks({kind: np.zeros(n_rows, bool) for kind in ("refused", "unseen", "imputed")})
    names, reader = Names(table.columns), _Reader(table, settings, marks, encoding.medians)
    parts = {part.variable: part for part in encoding.parts}.values()
    columns: dict[str, Column] = {}
    for part in parts:
        if (name := part.variable.column) not in columns:
            columns[name] = reader.column(part, names.require(name, "predict", table.source))
    frame = Frame.of(columns, n_rows)
    for part in parts:
        _mark_part(part, frame, marks)

    usable = np.flatnonzero(~marks.rows["refused"])
    outputs = {}
    for name, values in _outputs(model, frame.take(usable), len(usable) > 0).items():
        outputs[name] = np.full(n_rows, "" if values.dtype == object else np.nan, values.dtype)
        outputs[name][usable] = values
    if not model.fitted.classes:
        marks.add("refused", overflowed := np.isinf(outputs["prediction"]), "too large to predict")
        for values in outputs.values():
            values[overflowed] = np.nan
        usable = np.flatnonzero(~marks.rows["refused"])
    return Batch(
        outputs,
        {row: "; ".join(notes) for row, notes in marks.notes.items()},
        n_rows - len(usable),
        int(marks.rows["unseen"][usable].sum()),
        int(marks.rows["imputed"][usable].sum()),
    )


def _outputs(model: Model[Any], frame: Frame, any_rows: bool) -> dict[str, Array]:
    if not any_rows:
        return {"prediction": np.empty(0)}
    values, labels = model.predict_frame(frame)
    if classes := model.fitted.classes:
        measure = "score" if model.linear else "share"
        by_class = {
            f"{measure}_{name}": column for name, column in zip(classes, values.T, strict=True)
        }
        return {"prediction": np.array(classes, object)[labels], **by_class}
    outputs = {"prediction": values[:, 0]}
    if interval := model.interval(frame, "prediction"):
        outputs["prediction_low"], outputs["prediction_high"] = interval[0].T
    return outputs


def _mark_part(part: Part, frame: Frame, marks: _Marks) -> None:
    variable = part.variable
    if part.levels is not None:
        column = levels_of(frame, variable, part.levels)
        marks.add(
            "unseen",
            (column.codes_in(part.levels) < 0) & ~marks.rows["refused"],
            lambda row: f"unseen category in {variable}: {column.levels[column.codes[row]]}",
        )
    elif variable.function in DOMAINS:
        outside = outside_domain(variable.function, frame.number(variable.column))
        marks.add("refused", outside, f"{variable} needs a value {DOMAINS[variable.function]}")


@dataclass
class _Reader:
    """Reads each column as the type that it had in training."""

    table: RawTable
    settings: Reading
    marks: _Marks
    medians: dict[str, float]

    def column(self, part: Part, name: str) -> Column:
        self.table.require_unique([name])
        if part.variable.function in DATE_FUNCTIONS:
            typed, unreadable = read_dates(self.table, name, self.settings)
            self._refuse(name, unreadable, "a date")
            orders = {typed.day_first, self.table.day_first}
            if self.settings.day_first is None and orders == {True, False}:
                first = "day" if typed.day_first else "month"
                self.table.notes.append(f"Unlike in training, {name} shows the {first} first.")
            return typed.column
        if part.levels is None:
            return self._numbers(name, part.variable.column)
        labels = read_labels(self.table.columns[name], self.settings.missing_values)
        keys = [spelling_key(level) for level in part.levels]
        counts = Counter(keys)
        known = {
            key: level for key, level in zip(keys, part.levels, strict=True) if counts[key] == 1
        }
        return Categories(
            labels.codes, [known.get(spelling_key(one), one) for one in labels.levels]
        )

    def _numbers(self, name: str, trained_as: str) -> Array:
        table, unit = self.table, self.settings.units.get(trained_as, "")
        numbers = parse_numbers(table.columns[name], table.decimal, self.settings, unit)
        if problem := ambiguity(table, name, numbers):
            raise NearlineError(problem)
        bad = np.abs(numbers.values) > MAX_MAGNITUDE
        bad = bad if numbers.unreadable is None else bad | numbers.unreadable
        self._refuse(name, bad, f"a number in {unit}" if unit else "a finite number")
        missing = np.isnan(numbers.values) & ~bad
        if trained_as in self.medians:
            self.marks.add("imputed", missing, f"{name} is missing, so the training median is used")
        else:
            self.marks.add("refused", missing, f"{name} is missing")
        return numbers.values

    def _refuse(self, name: str, rows: Array, expected: str) -> None:
        cells = self.table.columns[name]
        self.marks.add(
            "refused", rows, lambda row: f"{name} is not {expected}: {cells[row].as_py()}"
        )
