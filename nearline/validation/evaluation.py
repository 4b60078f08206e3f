"""Gathering the models' results into the files that git tracks."""

from typing import Any

import numpy as np

from nearline.frame import Sample
from nearline.results import paths
from nearline.results.dataset import Dataset
from nearline.results.model import ModelResult, Validation, class_scores
from nearline.results.records import FORMAT_VERSION, Comparison, FoldScores, SplitSummary
from nearline.settings.params import BASELINE
from nearline.splits.folds import Folds
from nearline.system.files import rounded, write_csv, write_json
from nearline.validation.scores import scored_variance, validate_baseline
from nearline.validation.verdict import compare

COEFFICIENT_COLUMNS = ("term", "estimate", "std_error", "t", "p", "ci_low", "ci_high")


def evaluate(dataset: Dataset, results: dict[str, ModelResult], split: SplitSummary) -> Comparison:
    sample, folds = dataset.sample, dataset.folds
    validations = {name: result.validation for name, result in results.items()}
    validations[BASELINE] = validate_baseline(sample, folds)
    metrics = {name: {"cv": one.cv, "train": one.train} for name, one in validations.items()}
    fold_scores = score_folds(sample, folds, validations)
    comparison = compare(fold_scores, split)

    write_json(paths.METRICS, metrics)
    write_json(paths.FOLD_SCORES, fold_scores)
    write_json(paths.COMPARISON, comparison)
    figures = {name: _figures(result, sample.classes) for name, result in results.items()}
    write_json(paths.MODEL_FIGURES, {"models": figures, "format_version": FORMAT_VERSION})
    _write_tables(results, fold_scores, comparison.metric)
    return comparison


def score_folds(sample: Sample, folds: Folds, validations: dict[str, Validation]) -> FoldScores:
    sizes = [(len(train), len(test)) for train, test in folds]
    return FoldScores(
        [train for train, _ in sizes],
        [test for _, test in sizes],
        scored_variance(sample, folds),
        # Rounded first, so that two equivalent models differ by exactly nothing.
        {name: rounded(one.folds) for name, one in validations.items()},
        None if sample.groups is None else len(np.unique(sample.groups)),
    )


def _figures(result: ModelResult, classes: list[str] | None) -> dict[str, Any]:
    figures = {
        "kind": result.kind,
        "transformed": result.transformed,
        **result.description.statistics,
    }
    if classes is not None and (confusion := result.validation.confusion) is not None:
        figures["classes"] = class_scores(confusion, classes)
        figures["confusion_matrix"] = confusion
    return figures | {"cautions": result.description.cautions}


def _write_tables(results: dict[str, ModelResult], folds: FoldScores, metric: str) -> None:
    write_csv(
        paths.COEFFICIENTS,
        ["model", *COEFFICIENT_COLUMNS],
        (
            [name, *(getattr(row, column) for column in COEFFICIENT_COLUMNS)]
            for name, result in results.items()
            for row in result.description.coefficients
        ),
    )
    write_csv(
        paths.TUNING_SERIES,
        ["model", "k", "rmse"],
        (
            [name, int(k), rmse]
            for name, result in results.items()
            if (tuning := result.description.tuning) and tuning.setting == "k"
            for k, rmse in zip(tuning.values, tuning.rmse, strict=True)
        ),
    )
    write_csv(
        paths.FOLD_SERIES,
        ["model", "fold", "metric", "score"],
        (
            [name, fold, metric, value]
            for name, scores in folds.scores.items()
            for fold, value in enumerate(scores[metric], 1)
        ),
    )
