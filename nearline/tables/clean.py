"""From a file to the rows, features and folds that models use, with every loss accounted for."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pyarrow as pa

from nearline.core.errors import NearlineError, listing
from nearline.core.files import sha256_of
from nearline.core.frame import BLANK, Array, Categories, Column, Dates, Frame, Sample
from nearline.core.names import Names, fold_name
from nearline.core.settings import CleanSettings, DataSettings, Reading, SplitSettings
from nearline.maths.folds import occurrences, row_identities
from nearline.maths.parallel import map_threads
from nearline.results.dataset import Dataset
from nearline.results.tracked import DataSummary, SplitSummary
from nearline.tables.columns import Typed, type_column
from nearline.tables.identity import row_hashes
from nearline.tables.labels import read_labels
from nearline.tables.margins import drop_notes, drop_totals
from nearline.tables.raw import RawTable
from nearline.tables.read import read_table
from nearline.tables.selection import Roles, reason_to_leave_out
from nearline.tables.splitting import dependence_warnings, make_folds, time_values

MAX_AUTO_LOSS = 0.05


class _Rows:
    """The rows still in use, and why the others went."""

    def __init__(self, count: int) -> None:
        self.kept = np.ones(count, bool)
        self.dropped: dict[str, int] = {}

    def drop(self, mask: Array, reason: str) -> None:
        if count := int(np.count_nonzero(mask & self.kept)):
            self.dropped[reason] = count
            self.kept &= ~mask
        if not self.kept.any():
            losses = listing(f"{reason} ({count:,})" for reason, count in self.dropped.items())
            raise NearlineError(
                f"no rows are left: {losses}. Check data.target and data.missing_values, "
                "or set clean.missing to median."
            )

    def of(self, column: Column) -> Column:
        return column if self.kept.all() else column[self.kept]


def clean_table(
    data: DataSettings, cleaning: CleanSettings, split: SplitSettings
) -> tuple[Dataset, DataSummary]:
    path = Path(data.path)
    labelled = [*data.categorical, split.group or "", data.target * (data.task == "classification")]
    as_labels = {fold_name(name) for name in labelled if name}
    wanted = [data.target, *(data.features or [])]
    table = read_table(path, data, wanted, lambda name: fold_name(name) in as_labels)
    roles = Roles.resolve(Names(table.columns), data, split)

    rows_read = len(table.lines)
    trimmed = {"note below the table": drop_notes(table, roles.target)}
    typed = _type_columns(table, data, roles)
    trimmed["row of totals"] = drop_totals(table, typed)
    if trimmed["row of totals"]:
        typed = _type_columns(table, data, roles)
    table.columns.clear()
    pa.default_memory_pool().release_unused()  # or the table would be in memory twice

    rows = _Rows(len(table.lines))
    rows.dropped |= {reason: count for reason, count in trimmed.items() if count}
    columns = {name: one.column for name, one in typed.items()}
    _refuse_problems(typed, [roles.target, roles.time])
    target = _target(columns[roles.target], data, roles, rows)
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
    imputed = _handle_missing({name: columns[name] for name in features}, rows, cleaning)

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
        file=path.name,
        sha256=sha256_of(path),
        target=roles.target,
        task="regression" if sample.classes is None else "classification",
        rows_read=rows_read,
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


def _target(column: Column, data: DataSettings, roles: Roles, rows: _Rows) -> Column:
    """The target column, after dropping the rows without one."""
    if isinstance(column, Dates):
        raise NearlineError(
            f"data.target: {roles.target!r} holds dates. Choose numbers or classes."
        )
    if isinstance(column, Categories):
        # NA is a missing class, except among other two-letter codes, where it is Namibia.
        named = set(column.levels) - {BLANK, "NA"}
        codes = all(len(level) == 2 and level.isupper() for level in named)
        absent = [BLANK] if codes else [BLANK, "NA", "N/A", "#N/A", "NaN", "nan", "?"]
        missing = column.codes_in(absent) >= 0
        if data.task != "regression":
            rows.drop(missing, "missing target")
            return column
        if not named <= {"true", "false"}:
            raise NearlineError(
                f"data.task is regression, but the target {roles.target!r} holds text such as "
                f"{min(named)!r}. Set it to auto, or choose a numeric target."
            )
        column = np.where(missing, np.nan, column.codes_in(["true"]) == 0)
    rows.drop(np.isnan(column), "missing target")
    return column


def _handle_missing(
    features: dict[str, Column], rows: _Rows, cleaning: CleanSettings
) -> dict[str, int]:
    """Drop the incomplete rows, or else return how many cells of each column need a median."""
    counts, incomplete = {}, np.zeros(len(rows.kept), bool)
    for name, column in features.items():
        if isinstance(column, np.ndarray) and (missing := np.isnan(column) & rows.kept).any():
            counts[name] = int(missing.sum())
            incomplete |= missing
    few = incomplete.sum() <= MAX_AUTO_LOSS * rows.kept.sum()
    if cleaning.missing == "drop" or (cleaning.missing == "auto" and few):
        rows.drop(incomplete, "missing a numeric feature")
        return {}
    return counts


def _usable(typed: Typed, rows: _Rows) -> Column:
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
        decimal="," if table.decimal == "," else "." if table.decimal else "auto",
        units={name: one.unit for name, one in typed.items() if one.unit},
        encoding=data.encoding,
        day_first=shown.pop() if len(shown) == 1 else data.day_first,
    )
