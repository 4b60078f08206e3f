"""models/NAME/result.json: what `fit` reports about one model, in one form for every kind."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from nearline.results.records import FORMAT_VERSION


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
    folds: dict[str, list[float | None]]  # each metric in each fold; None where it is undefined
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
    format_version: int = FORMAT_VERSION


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
