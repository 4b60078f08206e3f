"""From the training file to a typed table, and the schema that types it."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from nearline.arrays import Array
from nearline.errors import NearlineError
from nearline.names import Names, fold_name
from nearline.settings.params import DataSettings, SplitSettings
from nearline.tables.aside import refuse_doubtful_rows, set_aside_headings, set_aside_notes
from nearline.tables.cells import Cells, Request
from nearline.tables.formats.read import read_cells
from nearline.tables.learn import Declared, learn_columns
from nearline.tables.plain import convert_plain_numbers
from nearline.tables.problems import column_problem
from nearline.tables.roles import Roles
from nearline.tables.schema import Schema, Source
from nearline.tables.selection import identifier_note
from nearline.tables.totals import set_aside_totals
from nearline.tables.values.dates import zone_offsets


@dataclass
class Loaded:
    table: pd.DataFrame  # every column, typed by `schema`
    schema: Schema
    roles: Roles
    times: Array | None  # split.time, as numbers in time order with NaN for missing
    instants: dict[str, Array]  # microseconds in UTC, for the dates whose zones move them
    problems: dict[str, NearlineError]  # to raise if the column is used
    set_aside: dict[str, list[int]]  # the lines that are no data, by reason
    notes: list[str]  # safe for git: they name no cell, level or line
    details: list[str]
    column_notes: dict[str, str]  # like `notes`, but worth showing only if the column is used


def load_table(data: DataSettings, split: SplitSettings) -> Loaded:
    cells, roles = _read(data, split)
    declared = {name: _declared(name, cells, roles, data) for name in cells.table.columns}
    learned = learn_columns(cells, declared, data)
    columns = {name: one.column for name, one in learned.items()}
    schema = Schema(columns, Source(data.columns, data.encoding))
    table = schema.apply(cells.table).table
    _record_percent_spans(schema, table)

    problems, column_notes = {}, {}
    for name, column in table.items():
        if problem := column_problem(cells, name, learned[name], column, roles):
            problems[name] = NearlineError(problem)
        if note := learned[name].note or identifier_note(name, column):
            column_notes[name] = note
    if roles.time in problems:
        raise problems[roles.time]
    instants = {
        name: _microseconds(clocks.to_numpy() - offsets)
        for name, clocks in table.select_dtypes("datetime").items()
        if (offsets := zone_offsets(cells.table[name])).any()
    }
    return Loaded(
        table=table,
        schema=schema,
        roles=roles,
        times=None if roles.time is None else _times(table[roles.time], instants),
        instants=instants,
        problems=problems,
        set_aside=cells.set_aside,
        notes=cells.notes,
        details=[one.detail for one in learned.values() if one.detail],
        column_notes=column_notes,
    )


def _record_percent_spans(schema: Schema, table: pd.DataFrame) -> None:
    for name, column in schema.columns.items():
        if column.unit == "%" and (sizes := table[name].abs().replace(0, np.nan)).notna().any():
            column.percent_span = float(sizes.min()), float(sizes.max())


def _read(data: DataSettings, split: SplitSettings) -> tuple[Cells, Roles]:
    labels = [*data.categorical, split.group]
    if data.task == "classification":
        labels.append(data.target)
    as_text = {fold_name(name) for name in labels if name}
    wanted = [data.target, *(data.features or [])]
    request = Request(data, wanted, keeps_text=lambda name: fold_name(name) in as_text)
    cells = read_cells(Path(data.path), request)
    try:
        roles = Roles.resolve(Names(cells.table.columns), data, split)
    except NearlineError as error:  # how the file was read often explains a missing column
        raise NearlineError(" ".join([str(error), *cells.notes])) from None
    roles.index = cells.index
    if not cells.has_layout:
        return cells, roles
    convert_plain_numbers(cells, request)
    set_aside_headings(cells)
    set_aside_notes(cells, roles.target)
    set_aside_totals(cells, lambda: _numbers(cells, data), roles.categorical)
    refuse_doubtful_rows(cells, roles)
    if cells.set_aside:  # their words kept those columns as text
        convert_plain_numbers(cells, request)
    return cells, roles


def _numbers(cells: Cells, settings: DataSettings) -> pd.DataFrame:
    """The numeric columns, as far as they can be told while totals may be among their rows."""
    learned = learn_columns(cells, dict.fromkeys(cells.table.columns, Declared.NOTHING), settings)
    numeric = {name: one.column for name, one in learned.items() if one.column.kind == "number"}
    return Schema(numeric).apply(cells.table).table


def _declared(name: str, cells: Cells, roles: Roles, data: DataSettings) -> Declared:
    is_target = name == roles.target
    if name in roles.categorical and name != roles.time:
        return Declared.LABELS_AS_SPELT
    if is_target and data.task == "classification":
        return Declared.LABELS
    if name in roles.numeric:
        return Declared.QUANTITIES
    if name == roles.time or (is_target and data.task == "regression"):
        return Declared.QUANTITIES_IF_ANY
    if name == roles.group or cells.table[name].dtype == "category":
        return Declared.LABELS
    return Declared.NOTHING


def _times(column: pd.Series, instants: dict[str, Array]) -> Array:
    if column.dtype == "category":
        raise NearlineError(
            f"split.time: {column.name!r} holds neither dates nor numbers. "
            "Write dates like 2024-01-31."
        )
    if column.name in instants:
        return instants[column.name]
    values = np.asarray(column)
    return _microseconds(values) if column.dtype.kind == "M" else values


def _microseconds(moments: Array) -> Array:
    return np.where(np.isnat(moments), np.nan, moments.astype("datetime64[us]").astype(np.int64))
