"""From a file to the rows, features and folds that models use, with every loss accounted for."""

from pathlib import Path

import numpy as np
import pandas as pd

from nearline.arrays import Array
from nearline.cleaning.columns import Columns, choose_columns
from nearline.cleaning.dataset import Dataset
from nearline.cleaning.derived import AddFeatures
from nearline.cleaning.profile import profile
from nearline.cleaning.rows import KeptRows, handle_missing, select
from nearline.cleaning.target import as_target, require_usable_target
from nearline.errors import NearlineError, counted, listing
from nearline.maths.scramble import mix
from nearline.results.records import DataSummary, SplitSummary
from nearline.settings.params import CleanSettings, DataSettings, SplitSettings
from nearline.splits.folds import Folds, occurrences
from nearline.splits.hashes import as_numbers, fingerprint, row_hashes
from nearline.splits.plan import kept_aside, make_folds
from nearline.splits.ties import Ties, tie_rows
from nearline.system.files import digest_of
from nearline.tables.load import Loaded, load_table
from nearline.tables.schema import BLANK
from nearline.validation.metrics import Task, ranking_metric


def clean_table(
    data: DataSettings,
    cleaning: CleanSettings,
    split: SplitSettings,
    add_features: AddFeatures | None = None,
) -> tuple[Dataset, DataSummary]:
    loaded = load_table(data, split)
    roles = loaded.roles
    for name in (roles.target, roles.group, roles.id):
        if name in loaded.problems:
            raise loaded.problems[name]
    target = as_target(loaded.table[roles.target], data.task)
    task: Task = "classification" if target.dtype == "category" else "regression"
    ranking_metric(data.metric, task)  # refused now rather than after the fits

    # Where a row belongs is settled on the table as read, so experiments share their splits.
    as_read = loaded.table.assign(**loaded.instants)
    hashes = row_hashes(as_read)
    rows = _usable_rows(loaded, target, hashes, cleaning)
    tied = rows.kept
    times = None if loaded.times is None else loaded.times[tied]
    ties = tie_rows(select(loaded.table, tied), hashes[tied], times, roles, cleaning.duplicates)
    aside = np.zeros(len(tied), bool)
    aside[tied] = kept_aside(ties, split.test)

    columns = choose_columns(loaded, add_features, rows.kept & ~aside)
    features = columns.table[columns.features]
    missing, imputed = handle_missing(features, loaded.table, aside, rows, cleaning)
    table, test = _parts(columns, target, rows.kept & ~aside, rows.kept & aside)
    require_usable_target(table[roles.target])
    used, training = ties.take(rows.kept[tied]), ties.take((rows.kept & ~aside)[tied])
    folds = _folds(training, table[roles.target], split)

    unusable_dates = set(columns.table.select_dtypes("datetime")) & set(loaded.problems)
    dataset = Dataset(
        table=table,
        test=test,
        target=roles.target,
        folds=folds,
        groups=training.groups,
        times=training.times,
        missing=missing,
        left_out=columns.left_out | {name: str(loaded.problems[name]) for name in unusable_dates},
        excluded=columns.excluded,
        schema=loaded.schema,
        derived=columns.derived,
        details=_details(loaded),
    )
    dropped = {reason: len(lines) for reason, lines in loaded.set_aside.items()} | rows.dropped
    notes = map(loaded.column_notes.get, (roles.target, *columns.features))
    summary = DataSummary(
        file=Path(data.path).name,
        sha256=digest_of(Path(data.path)),
        target=roles.target,
        task=task,
        rows_read=len(used.keys) + sum(dropped.values()),
        rows_used=len(used.keys),
        features=columns.features,
        dropped_rows=dropped,
        dropped_columns={n: why for n, why in columns.left_out.items() if n != roles.target},
        imputed=imputed,
        duplicate_rows=_repeats(used),
        notes=[*loaded.notes, *filter(None, notes)],
        split=SplitSummary(
            folds.count,
            len(folds.assignment),
            roles.group,
            roles.time,
            folds.fingerprint(training.identities),
            id=roles.id,
            test=split.test,
            test_rows=len(test),
            copies=None
            if not _repeats(used)
            else "independent"
            if used.copies is None
            else "together",
        ),
        missing=missing,
        derived=list(columns.derived.columns) if columns.derived else [],
        cells_fingerprint=fingerprint(hashes),
        rows_fingerprint=fingerprint(used.identities),
        target_fingerprint=fingerprint(
            mix(used.keys if roles.id else used.identities)
            + row_hashes(loaded.table.loc[rows.kept, [roles.target]])
        ),
        columns={name: profile(column) for name, column in loaded.table.items()},
    )
    return dataset, summary


def _usable_rows(
    loaded: Loaded, target: pd.Series, hashes: Array, cleaning: CleanSettings
) -> KeptRows:
    rows = KeptRows(len(target))
    rows.drop(target.isna().to_numpy(), "missing target")
    if loaded.times is not None:
        rows.drop(np.isnan(loaded.times), "missing time")
    if cleaning.duplicates == "drop":
        rows.drop(occurrences(hashes) > 0, "duplicate")
    if loaded.roles.id is not None:
        ids = loaded.table[loaded.roles.id][rows.kept]
        if len(lines := ids.index[ids.isna() | ids.isin([BLANK])]):
            raise NearlineError(
                f"split.id: {ids.name!r} is blank in {counted(len(lines), 'row')}, first in line "
                f"{lines[0]}. Give every row a key, or set split.id to null."
            )
    return rows


def _parts(
    columns: Columns, target: pd.Series, training: Array, test: Array
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The rows to learn from and those kept aside. Only the target's levels are shared."""
    if target.dtype == "category":
        target = target.cat.set_categories(
            target[training | test].cat.remove_unused_categories().cat.categories
        )

    def part(rows: Array) -> pd.DataFrame:
        table = select(columns.table[[*columns.features, *columns.dates]], rows)
        for name, column in table.select_dtypes("category").items():
            table[name] = column.cat.remove_unused_categories()
        return pd.concat([table, select(target, rows)], axis=1)

    return part(training), part(test)


def _folds(ties: Ties, target: pd.Series, split: SplitSettings) -> Folds:
    classes = target.cat.codes.to_numpy(np.int32) if target.dtype == "category" else None
    folds = make_folds(ties, classes, split)
    if np.ptp(as_numbers(target)[folds.assignment[0] >= 0]) == 0:
        raise NearlineError(
            f"split.time: the target is constant after the first span of {split.time!r}, "
            "so R² is undefined. Add data, or set it to null."
        )
    return folds


def _repeats(ties: Ties) -> int:
    """How many rows equal an earlier one."""
    codes = ties.equal if ties.copies is None else ties.copies
    return 0 if codes is None else len(codes) - len(np.unique(codes))


def _details(loaded: Loaded) -> list[str]:
    set_aside = [
        f"Set aside {'lines' if len(lines) > 1 else 'line'} {listing(lines)}: {reason}."
        for reason, lines in loaded.set_aside.items()
    ]
    return set_aside + loaded.details
