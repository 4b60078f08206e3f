"""What `fit` reports about one model, in a form that is the same for every kind."""

from dataclasses import dataclass, field
from typing import Any, TypeAlias

from nearline.arrays import Array

Scores: TypeAlias = dict[str, float]


@dataclass
class Coefficient:
    """One term. What is undefined, or what the model does not offer, is None."""

    term: str
    estimate: float | None = None
    std_error: float | None = None
    t: float | None = None
    p: float | None = None
    ci_low: float | None = None
    ci_high: float | None = None
    vif: float | None = None
    spread: float | None = None  # the term's standard deviation, for plotting on one scale


@dataclass
class Tuning:
    """The error at each value of a setting that the model chooses for itself."""

    setting: str
    values: list[float]
    rmse: list[float]
    chosen: float
    method: str


@dataclass
class Description:
    statistics: dict[str, Any] = field(default_factory=dict)
    coefficients: list[Coefficient] = field(default_factory=list)
    statements: list[str] = field(default_factory=list)  # the tests and choices, in plain words
    cautions: list[str] = field(default_factory=list)
    tuning: Tuning | None = None
    rows: dict[str, Array] = field(default_factory=dict)  # never written to git


@dataclass
class Validation:
    cv: Scores
    train: Scores
    folds: dict[str, list[float]]  # metric: its value in each fold
    predicted: Array  # out of fold, in the first repeat; NaN for a row that no fold tests
    confusion: Array | None  # actual x predicted, averaged over the repeats


@dataclass
class Profile:
    """A one-feature model's prediction along that feature, with any confidence band."""

    feature: str
    x: Array
    fitted: Array
    band: Array | None
    confidence: float | None


@dataclass
class ModelResult:
    kind: str
    validation: Validation
    description: Description
    profile: Profile | None
    transformed: str | None  # such as log(y): the scale of coefficients, residuals and tuning


def class_scores(confusion: Array, classes: list[str]) -> dict[str, dict[str, float | None]]:
    """Precision and recall. A class that is never predicted, or never tested, lacks one."""
    return {
        name: {
            "precision": float(right / predicted) if predicted else None,
            "recall": float(right / actual) if actual else None,
            "rows": float(actual),
        }
        for name, right, predicted, actual in zip(
            classes, confusion.diagonal(), confusion.sum(axis=0), confusion.sum(axis=1), strict=True
        )
    }
