"""Gathering the models' results into the files that git tracks."""

from typing import Any

import numpy as np

from nearline.cleaning.dataset import Dataset
from nearline.results import paths
from nearline.results.model import ModelResult, Validation, class_scores
from nearline.results.records import FORMAT_VERSION, Comparison, FoldScores, SplitSummary
from nearline.settings.params import BASELINE
from nearline.system.files import rounded, write_csv, write_json
from nearline.system.parquet import read_parquet
from nearline.validation.assess import sample_of
from nearline.validation.metrics import score_rows
from nearline.validation.scores import baseline, scored_variance, training_scores, validate
from nearline.validation.verdict import compare

COEFFICIENT_COLUMNS = ("term", "estimate", "std_error", "t", "p", "ci_low", "ci_high")


def evaluate(dataset: Dataset, results: dict[str, ModelResult], split: SplitSummary) -> Comparison:
    sample = sample_of(dataset)
    guess, every = baseline(sample), np.arange(len(sample.target))
    validations = {name: result.validation for name, result in results.items()}
    validations[BASELINE] = validate(sample, dataset.folds, guess)[0]
    metrics = {name: {"cv": one.cv} for name, one in validations.items()}
    for name, result in results.items():
        metrics[name] |= {"train": result.train} | ({"test": result.test} if result.test else {})
    metrics[BASELINE]["train"] = training_scores(sample, guess(every, every))
    if len(dataset.test):
        actual = sample_of(dataset, dataset.test).target
        metrics[BASELINE]["test"] = score_rows(actual, *guess(every, actual))
    fold_scores = score_folds(dataset, validations)
    comparison = compare(fold_scores, split)

    write_json(paths.METRICS, metrics)
    write_json(paths.FOLD_SCORES, fold_scores)
    write_json(paths.COMPARISON, comparison)
    figures = {name: _figures(result, sample.classes) for name, result in results.items()}
    write_json(paths.MODEL_FIGURES, {"models": figures, "format_version": FORMAT_VERSION})
    _write_tables(results, fold_scores, comparison.metric)
    return comparison


def score_folds(dataset: Dataset, validations: dict[str, Validation]) -> FoldScores:
    sample, folds = sample_of(dataset), dataset.folds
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
        **result.statistics,
    }
    if classes is not None and (confusion := result.validation.confusion) is not None:
        figures["classes"] = class_scores(confusion, classes)
        figures["confusion_matrix"] = confusion
    return figures


def _write_tables(results: dict[str, ModelResult], folds: FoldScores, metric: str) -> None:
    write_csv(
        paths.COEFFICIENTS,
        ["model", *COEFFICIENT_COLUMNS],
        (
            [name, *row]
            for name in results
            for row in read_parquet(paths.terms_file(name))
            .reindex(columns=COEFFICIENT_COLUMNS)
            .itertuples(index=False)
        ),
    )
    write_csv(
        paths.TUNING_SERIES,
        ["model", "k", "rmse"],
        (
            [name, int(k), rmse]
            for name, result in results.items()
            if (tuning := result.tuning) and tuning.setting == "k"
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
