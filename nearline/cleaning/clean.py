"""From a file to the rows, features and folds that models use, with every loss accounted for."""

from pathlib import Path

import numpy as np
import pandas as pd

from nearline.arrays import Array
from nearline.cleaning.columns import Columns, choose_columns
from nearline.cleaning.dataset import Dataset
from nearline.cleaning.derived import AddFeatures
from nearline.cleaning.profile import profile
from nearline.cleaning.rows import Rows, handle_missing, place_rows, select
from nearline.cleaning.target import as_target, target_values
from nearline.errors import NearlineError, listing
from nearline.findings.data import data_findings
from nearline.findings.record import for_git
from nearline.maths.scramble import mix
from nearline.models.sample import require_usable_target
from nearline.results.records import DataSummary, SplitSummary
from nearline.settings.params import CleanSettings, DataSettings, SplitSettings, Task
from nearline.splits.folds import Folds
from nearline.splits.hashes import fingerprint, row_hashes
from nearline.splits.plan import make_folds
from nearline.splits.ties import Ties
from nearline.system.files import digest_of
from nearline.tables.load import Loaded, load_table
from nearline.validation.metrics import ranking_metric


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
    ranking_metric(data.metric, _task(target))  # refused now rather than after the fits

    rows = place_rows(loaded, target, cleaning, split.test)
    columns = choose_columns(loaded, add_features, rows.training)
    missing, imputed = handle_missing(columns.table[columns.features], loaded.table, rows, cleaning)
    table, test = _parts(columns, target, rows)
    ties = rows.ties_of(rows.training)
    dataset = Dataset(
        table=table,
        test=test,
        target=roles.target,
        folds=_folds(ties, table[roles.target], split),
        groups=ties.groups,
        times=ties.times,
        group_names=None if roles.group is None else loaded.table[roles.group][rows.training],
        missing=missing,
        left_out=columns.left_out | columns.date_problems,
        excluded=columns.excluded,
        schema=loaded.schema,
        derived=columns.derived,
        details=_details(loaded),
        findings=data_findings(
            table[columns.features],
            table[roles.target],
            loaded,
            ties,
            cleaning,
            columns.from_target,
        ),
    )
    return dataset, _summary(Path(data.path), loaded, rows, columns, imputed, dataset, split)


def _task(target: pd.Series) -> Task:
    return "classification" if target.dtype == "category" else "regression"


def _parts(columns: Columns, target: pd.Series, rows: Rows) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The rows to learn from and those kept aside. Only the target's levels are shared."""
    if target.dtype == "category":
        classes = target[rows.kept].cat.remove_unused_categories().cat.categories
        target = target.cat.set_categories(classes)

    def part(mask: Array) -> pd.DataFrame:
        table = select(columns.table[[*columns.features, *columns.dates]], mask)
        for name, column in table.select_dtypes("category").items():
            table[name] = column.cat.remove_unused_categories()
        return pd.concat([table, select(target, mask)], axis=1)

    return part(rows.training), part(rows.kept & rows.aside)


def _folds(ties: Ties, target: pd.Series, split: SplitSettings) -> Folds:
    values, classes = target_values(target)
    require_usable_target(target.name, values, classes)
    folds = make_folds(ties, None if classes is None else values, split)
    if np.ptp(values[folds.assignment[0] >= 0]) == 0:
        raise NearlineError(
            f"split.time: the target is constant after the first span of {split.time!r}, "
            "so R² is undefined. Add data, or set it to null."
        )
    return folds


def _details(loaded: Loaded) -> list[str]:
    set_aside = [
        f"Set aside {'lines' if len(lines) > 1 else 'line'} {listing(lines)}: {reason}."
        for reason, lines in loaded.set_aside.items()
    ]
    return set_aside + loaded.details


def _summary(
    path: Path,
    loaded: Loaded,
    rows: Rows,
    columns: Columns,
    imputed: dict[str, int],
    dataset: Dataset,
    split: SplitSettings,
) -> DataSummary:
    """What git holds, so it names columns but no level, class or line."""
    roles, folds, used = loaded.roles, dataset.folds, rows.ties_of(rows.kept)
    dropped = {reason: len(lines) for reason, lines in loaded.set_aside.items()} | rows.dropped
    notes = map(loaded.column_notes.get, (roles.target, *columns.features))
    targets = row_hashes(select(loaded.table[[roles.target]], rows.kept))
    return DataSummary(
        file=path.name,
        sha256=digest_of(path),
        target=roles.target,
        task=_task(dataset.table[roles.target]),
        rows_read=len(targets) + sum(dropped.values()),
        rows_used=len(targets),
        features=columns.features,
        dropped_rows=dropped,
        dropped_columns={n: why for n, why in columns.left_out.items() if n != roles.target},
        imputed=imputed,
        duplicate_rows=used.repeated_rows(),
        notes=[*loaded.notes, *filter(None, notes)],
        split=SplitSummary(
            folds.count,
            len(folds.assignment),
            roles.group,
            roles.time,
            folds.fingerprint(rows.ties_of(rows.training).identities),
            roles.id,
            split.test,
            len(dataset.test),
            used.reading(),
        ),
        missing=dataset.missing,
        derived=list(columns.derived.columns) if columns.derived else [],
        findings=for_git(dataset.findings),
        cells_fingerprint=fingerprint(rows.hashes),
        rows_fingerprint=fingerprint(used.identities),
        target_fingerprint=fingerprint(mix(used.identities) + targets),
        columns={name: profile(column) for name, column in loaded.table.items()},
    )
