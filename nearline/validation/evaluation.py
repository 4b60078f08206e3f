"""Gathering the models' results into the files under metrics/ and plots/series/."""

from dataclasses import replace
from itertools import islice
from typing import Any

import pyarrow.parquet as pq

from nearline.findings.gather import gather_findings
from nearline.findings.record import for_git
from nearline.results import paths
from nearline.results.model import Groundwork, ModelResult, class_scores
from nearline.results.records import (
    FORMAT_VERSION,
    Comparison,
    DataSummary,
    Findings,
    FoldScores,
    Metrics,
)
from nearline.settings.params import BASELINE
from nearline.system.files import write_csv, write_json
from nearline.validation.metrics import ranking_metric
from nearline.validation.verdict import compare
from nearline.words.verdict import assumption, verdict_text

COEFFICIENT_COLUMNS = ("term", "estimate", "std_error", "t", "p", "ci_low", "ci_high")
# models.json is for reading. Each term's figures stand in full in the model's terms.parquet.
_MOST_ENTRIES, _MOST_INNER_ENTRIES = 200, 10


def evaluate(
    groundwork: Groundwork, results: dict[str, ModelResult], data: DataSummary, metric: str
) -> Comparison:
    """`metric` is the setting data.metric."""
    every = results | {BASELINE: groundwork.baseline}
    metrics: Metrics = {
        name: {"cv": one.validation.cv, "train": one.train}
        | ({"test": one.test} if one.test else {})
        for name, one in every.items()
    }
    folds = groundwork.fold_scores({name: one.validation for name, one in results.items()})
    complexity = {name: one.complexity for name, one in results.items()}
    comparison = compare(folds, ranking_metric(metric, data.task), complexity)

    findings = gather_findings(groundwork.findings, results, comparison.featured, comparison.metric)
    comparison = replace(
        comparison,
        assumption=assumption(data.split),
        warnings=[finding.text for finding in findings if finding.severity == "void"],
        findings=for_git(findings),
    )
    comparison.verdict = verdict_text(comparison, metrics, data.target)

    write_json(paths.METRICS, metrics)
    write_json(paths.FOLD_SCORES, folds)
    write_json(paths.COMPARISON, comparison)
    write_json(paths.FINDINGS, Findings(findings))
    figures = {name: _figures(result, groundwork.classes) for name, result in results.items()}
    write_json(paths.MODEL_FIGURES, {"models": figures, "format_version": FORMAT_VERSION})
    _write_coefficients(list(results))
    _write_series(results, folds, comparison.metric)
    return comparison


def _figures(result: ModelResult, classes: list[str] | None) -> dict[str, Any]:
    figures = {"kind": result.kind, "transformed": result.transformed}
    statistics = {key: _shortened(one, _MOST_ENTRIES) for key, one in result.statistics.items()}
    if classes is not None and (confusion := result.validation.confusion) is not None:
        statistics |= {"classes": class_scores(confusion, classes), "confusion_matrix": confusion}
    return figures | statistics


def _shortened(value: Any, most: int) -> Any:
    """Long lists and mappings keep their first entries, and say how many they lose."""
    if not isinstance(value, list | dict):
        return value
    more = [f"and {len(value) - most:,} more"] if len(value) > most else []
    if isinstance(value, list):
        return [_shortened(item, _MOST_INNER_ENTRIES) for item in value[:most]] + more
    kept = {key: _shortened(item, _MOST_INNER_ENTRIES) for key, item in islice(value.items(), most)}
    return kept | dict.fromkeys(more)


def _write_coefficients(models: list[str]) -> None:
    write_csv(
        paths.COEFFICIENTS,
        ["model", *COEFFICIENT_COLUMNS],
        (
            [name, *map(term.get, COEFFICIENT_COLUMNS)]
            for name in models
            for term in pq.ParquetFile(paths.terms_file(name)).read().to_pylist()
        ),
    )


def _write_series(results: dict[str, ModelResult], folds: FoldScores, metric: str) -> None:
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
            if value is not None
        ),
    )
