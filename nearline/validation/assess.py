"""Fitting one model on all rows and on every fold."""

from copy import copy
from dataclasses import dataclass
from typing import Any

import pandas as pd

from nearline.arrays import Array
from nearline.cleaning.dataset import Dataset
from nearline.findings.models import model_findings
from nearline.models.base import Model
from nearline.models.derivation import Derivation
from nearline.models.intake import Intake
from nearline.models.sample import Prediction, Sample
from nearline.results.model import ModelResult, Validation
from nearline.splits.folds import Folds
from nearline.validation.metrics import score_rows
from nearline.validation.scores import Predictor, sample_of, training_scores, validate


@dataclass
class Assessment:
    result: ModelResult
    terms: pd.DataFrame
    rows: pd.DataFrame  # by line: the actual value, the out-of-fold prediction and diagnostics


def cross_validate(model: Model[Any], dataset: Dataset) -> Validation:
    return _on_folds(model, sample_of(dataset), dataset.folds)[0]


def _on_folds(model: Model[Any], sample: Sample, folds: Folds) -> tuple[Validation, Prediction]:
    return validate(sample, folds, predictor(model, sample), model.folds_at_once)


def predictor(model: Model[Any], sample: Sample) -> Predictor:
    """Each fold is a plain fit on its own training rows, so no held-out row can leak in."""

    def predict(train: Array, test: Array) -> Prediction:
        in_fold = copy(model)
        in_fold.fit_sample(sample.take(train), predictions_only=True)
        return in_fold.fitted_.predict(sample.table.take(test))

    return predict


def assess(model: Model[Any], dataset: Dataset) -> Assessment:
    """Leaves `model` fitted on all rows, and ready to save."""
    sample = sample_of(dataset)
    training = model.fit_sample(sample)
    fitted = model.fitted_
    model.intake_ = _intake(dataset, sample, fitted.encoding.columns)
    description = model.describe(training)
    validation, out_of_fold = _on_folds(model, sample, dataset.folds)

    test = None
    if len(dataset.test):
        aside = sample_of(dataset, dataset.test)
        test = score_rows(aside.target, *fitted.predict(aside.table))
    result = ModelResult(
        model.kind,
        (model.complexity, training.matrix.n_columns),
        validation,
        training_scores(sample, fitted.predict(sample.table)),
        test,
        description.statistics,
        description.tuning,
        fitted.transform and fitted.response,
        fitted.encoding.columns,
    )
    rows = _rows(sample, out_of_fold, model.class_columns) | dict(description.rows.items())
    table = pd.DataFrame(rows, copy=False).set_axis(sample.table.index)
    result.findings = model_findings(result, table)
    return Assessment(result, description.terms, table)


def _intake(dataset: Dataset, sample: Sample, used: list[str]) -> Intake:
    names, schema = sample.table.columns.tolist(), dataset.schema
    if dataset.derived and any(name in dataset.derived.columns for name in used):
        return Intake(names, schema, derivation=Derivation.in_project(dataset.derived))
    return Intake(names, schema.only([*used, dataset.target]))


def _rows(sample: Sample, out_of_fold: Prediction, class_columns: str) -> dict[str, Any]:
    values, labels = out_of_fold
    if sample.classes is None:
        return {"actual": sample.target, "prediction": values[:, 0]}
    names = (f"{class_columns}_{name}" for name in sample.classes)
    return {
        "actual": pd.Categorical.from_codes(sample.target, sample.classes),
        "prediction": pd.Categorical.from_codes(labels, sample.classes),
        **dict(zip(names, values.T, strict=True)),
    }
