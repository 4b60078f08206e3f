"""models/NAME/result.json: what `fit` reports about one model, in one form for every kind."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from nearline.findings.record import Finding
from nearline.results.records import FORMAT_VERSION, ByFold, FoldScores
from nearline.settings.params import BASELINE
from nearline.system.files import rounded


@dataclass
class Tuning:
    """The error at each value of a setting that the model chooses for itself."""

    setting: str
    values: list[float]
    rmse: list[float]
    chosen: float
    method: str


@dataclass
class Validation:
    cv: dict[str, float]
    folds: ByFold
    confusion: list[list[float]] | None  # actual x predicted, averaged over the repeats


@dataclass
class ModelResult:
    kind: str
    complexity: tuple[int, int]  # of the kind, then the number of encoded columns
    validation: Validation
    train: dict[str, float]
    test: dict[str, float] | None
    statistics: dict[str, Any]
    tuning: Tuning | None
    transformed: str | None  # such as log(y): the scale of coefficients, residuals and tuning
    columns: list[str] = field(default_factory=list)  # those of the table that the model reads
    findings: list[Finding] = field(default_factory=list)
    format_version: int = FORMAT_VERSION


@dataclass
class Groundwork:
    """All that `evaluate` needs of the table, so that it loads neither the rows nor pandas."""

    baseline: ModelResult
    folds: FoldScores  # with no scores yet
    classes: list[str] | None
    findings: list[Finding]
    format_version: int = FORMAT_VERSION

    def fold_scores(self, validations: dict[str, Validation]) -> FoldScores:
        every = validations | {BASELINE: self.baseline.validation}
        # Rounded first, so that two equivalent models differ by exactly nothing.
        return replace(self.folds, scores={name: rounded(one.folds) for name, one in every.items()})


def class_scores(
    confusion: list[list[float]], classes: list[str]
) -> dict[str, dict[str, float | None]]:
    """Precision and recall. A class that is never predicted, or never tested, lacks one."""
    counts = np.array(confusion)
    return {
        name: {
            "precision": float(right / predicted) if predicted else None,
            "recall": float(right / actual) if actual else None,
            "rows": float(actual),
        }
        for name, right, predicted, actual in zip(
            classes, counts.diagonal(), counts.sum(axis=0), counts.sum(axis=1), strict=True
        )
    }
