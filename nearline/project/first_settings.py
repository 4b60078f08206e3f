"""Choosing a new project's settings by trying them on its table."""

from dataclasses import replace
from typing import Any

import numpy as np

from nearline.arrays import Array
from nearline.cleaning.clean import clean_table
from nearline.cleaning.dataset import Dataset
from nearline.errors import NearlineError, listing
from nearline.findings.linear_dates import date_of_dependence
from nearline.maths.samples import spaced_rows
from nearline.models.registry import configure
from nearline.project.first_params import FirstSettings
from nearline.results.records import DataSummary
from nearline.settings.params import CleanSettings, DataSettings, SplitSettings
from nearline.validation.assess import assess
from nearline.validation.scores import sample_of
from nearline.words.cleaning import cleaning_account

_KINDS = {"regression": ("ols", "knn", "hybrid"), "classification": ("logistic", "knn", "hybrid")}
# On so few rows a single fold can be too small for a model, and trying every fold takes no time.
_FEW_ROWS = 50


def choose_settings(data: DataSettings) -> FirstSettings:
    split, notes = SplitSettings(), []
    dataset, summary = clean_table(data, CleanSettings(), split)
    if date := _date_that_orders_rows(dataset, summary):
        seen = f"Rows that are close in {date} have similar errors"
        try:
            dataset, summary = clean_table(data, CleanSettings(), SplitSettings(time=date))
        except NearlineError as error:
            notes.append(f"{seen}, but the folds cannot follow it: {error}")
        else:
            split.time = date
            notes.append(
                f"{seen}, so split.time is set to {date}: each fold trains on earlier rows only."
            )

    entry: dict[str, Any] = {}
    if not summary.features:
        entry["terms"] = [f"trend({name})" for name in dataset.table.select_dtypes("datetime")]
        notes.append(f"The only features are dates, so each model gets {listing(entry['terms'])}.")
    kinds = _KINDS[summary.task]
    failures = {kind: why for kind in kinds if (why := _failure(kind, entry, dataset))}
    if len(failures) == len(kinds):
        raise NearlineError(f"no model can be fitted to this table. {failures[kinds[0]]}")
    notes += [f"Left out the model {kind}: {why}" for kind, why in failures.items()]
    return FirstSettings(
        replace(data, target=summary.target),
        split,
        {kind: entry for kind in kinds if kind not in failures},
        [*cleaning_account(summary), *dataset.details, *notes],
    )


def _date_that_orders_rows(dataset: Dataset, summary: DataSummary) -> str | None:
    """A date along which the run would warn of the folds, or adjust the standard errors."""
    dates = dataset.table.select_dtypes("datetime").columns
    for finding in summary.findings:
        if finding.kind == "dependent_rows" and finding.column in dates:
            return finding.column
    return date_of_dependence(dataset.table, dataset.target, dataset.groups)


def _failure(kind: str, entry: dict[str, Any], dataset: Dataset) -> NearlineError | None:
    """What would stop this model's stage, if anything."""
    model = configure(kind, entry)
    try:
        if len(dataset.table) <= _FEW_ROWS:
            assess(model, dataset)
        else:
            model.fit_sample(sample_of(dataset).take(_trial_rows(dataset)), predictions_only=True)
    except NearlineError as error:
        return error
    return None


def _trial_rows(dataset: Dataset) -> Array:
    """A sample that has every level and class, and so meets the same limits as the whole table."""
    chosen = np.zeros(len(dataset.table), bool)
    chosen[spaced_rows(len(chosen))] = True
    for _, column in dataset.table.select_dtypes("category").items():
        chosen |= ~column.duplicated().to_numpy()
    return np.flatnonzero(chosen)
