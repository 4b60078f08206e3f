"""From a file to the rows, features and folds that models use, with every loss accounted for."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pyarrow as pa

from nearline.arrays import Array
from nearline.errors import NearlineError, listing
from nearline.frame import Categories, Column, Dates, Frame, Sample
from nearline.names import Names, fold_name
from nearline.results.dataset import Dataset
from nearline.results.records import DataSummary, SplitSummary
from nearline.settings.params import CleanSettings, DataSettings, Reading, SplitSettings
from nearline.splits.folds import occurrences, row_identities
from nearline.splits.identity import row_hashes
from nearline.splits.splitting import dependence_warnings, make_folds, time_values
from nearline.system.files import digest_of
from nearline.system.threads import map_threads
from nearline.tables.columns import Typed, type_column
from nearline.tables.labels import read_labels
from nearline.tables.margins import drop_notes, drop_summaries
from nearline.tables.old_selection import Roles, reason_to_leave_out
from nearline.tables.raw import RawTable
from nearline.tables.read import read_table
from nearline.tables.rows import KeptRows, handle_missing, usable_target


def clean_table(
    data: DataSettings, cleaning: CleanSettings, split: SplitSettings
) -> tuple[Dataset, DataSummary]:
    table, roles, typed, rows = _load(data, split)
    columns = {name: one.column for name, one in typed.items()}
    _refuse_problems(typed, [roles.target, roles.time])
    target = usable_target(columns[roles.target], data, roles, rows)
    times = None if roles.time is None else time_values(roles.time, columns[roles.time])
    if times is not None:
        rows.drop(np.isnan(times), "missing time")
    hashes = row_hashes(columns, len(table.lines))
    repeated = occurrences(hashes) > 0
    if cleaning.duplicates == "drop":
        rows.drop(repeated, "duplicate")

    left_out = {
        name: reason
        for name, one in typed.items()
        if (reason := reason_to_leave_out(name, rows.of(one.column), roles, bool(one.problem)))
    }
    features = [name for name in roles.features or columns if name not in left_out]
    dates = [
        name for name in columns if isinstance(columns[name], Dates) and name not in roles.exclude
    ]
    if not features and not dates:
        reasons = listing(f"{name} ({reason})" for name, reason in left_out.items())
        raise NearlineError(f"no usable feature is left: {reasons}. List some in data.features.")
    _refuse_problems(typed, features)
    table.require_unique([*features, roles.target, roles.group, roles.time])
    imputed = handle_missing({name: columns[name] for name in features}, rows, cleaning)

    used = {name: _usable(typed[name], rows) for name in (*features, *dates)}
    sample = _sample(used, rows.of(target), roles.target, int(rows.kept.sum()))
    sample.impute, sample.left_out = bool(imputed), left_out
    if roles.group is not None:
        sample.groups = _group_codes(rows.of(columns[roles.group]))
    sample.times = None if times is None else times[rows.kept]
    sample.require_usable_target()

    identities = row_identities(hashes[rows.kept])
    folds = make_folds(sample, identities, split)
    summary = DataSummary(
        file=Path(data.path).name,
        sha256=digest_of(Path(data.path)),
        target=roles.target,
        task="regression" if sample.classes is None else "classification",
        rows_read=len(identities) + sum(rows.dropped.values()),
        rows_used=len(identities),
        features=features,
        dropped_rows=rows.dropped,
        dropped_columns={name: why for name, why in left_out.items() if name != roles.target},
        imputed=imputed,
        duplicate_rows=int(np.count_nonzero(repeated & rows.kept)),
        notes=table.notes + [n for name in (roles.target, *features) if (n := typed[name].note)],
        split=SplitSummary(
            folds.count,
            len(folds.assignment),
            roles.group,
            roles.time,
            folds.fingerprint(identities),
            dependence_warnings(columns, roles),
        ),
    )
    return Dataset(sample, table.lines[rows.kept], folds, _reading(data, table, typed)), summary


def _load(
    data: DataSettings, split: SplitSettings
) -> tuple[RawTable, Roles, dict[str, Typed], KeptRows]:
    """Read the file and type its columns, without any notes or totals."""
    labelled = [*data.categorical, split.group or "", data.target * (data.task == "classification")]
    as_labels = {fold_name(name) for name in labelled if name}
    wanted = [data.target, *(data.features or [])]
    table = read_table(Path(data.path), data, wanted, lambda name: fold_name(name) in as_labels)
    try:
        roles = Roles.resolve(Names(table.columns), data, split)
    except NearlineError as error:  # how the file was read often explains a missing column
        raise NearlineError(" ".join([str(error), *table.notes])) from None

    trimmed = {"note below the table": drop_notes(table, roles.target)}
    typed = _type_columns(table, data, roles)
    trimmed["total or summary"] = drop_summaries(table, typed)
    if trimmed["total or summary"]:
        typed = _type_columns(table, data, roles)
    table.columns.clear()
    pa.default_memory_pool().release_unused()  # or the table would be in memory twice

    rows = KeptRows(len(table.lines))
    rows.dropped |= {reason: count for reason, count in trimmed.items() if count}
    return table, roles, typed, rows


def _type_columns(table: RawTable, data: DataSettings, roles: Roles) -> dict[str, Typed]:
    labelled = {*roles.categorical, roles.group} - {roles.time}
    if data.task == "classification":
        labelled.add(roles.target)

    def one(name: str) -> Typed:
        if name in labelled:
            return Typed(read_labels(table.columns[name], data.missing_values))
        return type_column(table, name, data)

    return dict(zip(table.columns, map_threads(one, list(table.columns)), strict=True))


def _refuse_problems(typed: dict[str, Typed], names: Iterable[str | None]) -> None:
    for name in names:
        if name is not None and (problem := typed[name].problem):
            raise NearlineError(problem)


def _usable(typed: Typed, rows: KeptRows) -> Column:
    column = rows.of(typed.column)
    if isinstance(column, Dates):
        column.problem = column.problem or typed.problem
    return Categories.of(column.codes, column.levels) if isinstance(column, Categories) else column


def _sample(columns: dict[str, Column], target: Column, name: str, n_rows: int) -> Sample:
    frame = Frame.of(columns, n_rows)
    if isinstance(target, Categories):
        classes = Categories.of(target.codes, target.levels)
        return Sample(frame, name, classes.codes, classes.levels)
    return Sample(frame, name, np.asarray(target))


def _group_codes(column: Column) -> Array:
    if isinstance(column, Categories):
        return column.codes
    return np.unique(column.utc if isinstance(column, Dates) else column, return_inverse=True)[1]


def _reading(data: DataSettings, table: RawTable, typed: dict[str, Typed]) -> Reading:
    shown = {one.day_first for one in typed.values()} - {None}
    return Reading(
        columns=data.columns,
        missing_values=data.missing_values,
        decimal="," if table.decimal == "," else "." if table.decimal == "." else "auto",
        units={name: one.unit for name, one in typed.items() if one.unit},
        encoding=data.encoding,
        day_first=shown.pop() if len(shown) == 1 and data.day_first is None else data.day_first,
    )
