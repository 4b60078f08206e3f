"""The one table of metrics. A new metric is a function and an entry in METRICS."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from math import inf
from typing import TypeAlias

import numpy as np

from nearline.arrays import Array
from nearline.errors import NearlineError, suggestion
from nearline.maths.classes import as_targets
from nearline.maths.statistics import explained_share
from nearline.settings.params import Task

Scores: TypeAlias = dict[str, float]

DEFAULT_METRIC = "rmse"
_LARGEST_ERROR = 1e150  # its square must stay finite
_SMALLEST_PROBABILITY = float(np.finfo(np.float64).eps)  # as in scikit-learn
_AGREED_DECIMALS = 12  # of a probability, between processors


@dataclass
class ScoredRows:
    """Some rows' actual values beside a model's."""

    actual: Array  # numbers, or class positions
    values: Array  # rows x 1, or rows x classes
    labels: Array | None  # the predicted class positions
    variance: float | None = None  # of the target, for R²; None for that of these rows

    @cached_property
    def targets(self) -> Array:
        return as_targets(self.actual, 0 if self.labels is None else self.values.shape[1])

    @cached_property
    def errors(self) -> Array:
        errors: Array = self.values - self.targets
        largest = np.abs(errors).max()
        if not largest < _LARGEST_ERROR:
            raise NearlineError(
                "a prediction is too large to score. Remove target_transform, lower the degree, "
                "or check the features for extreme values."
            )
        # What is left of a perfect fit is rounding, which differs between machines.
        noise = 1e-15 * np.abs(self.targets).max() + 1e-12 * np.ptp(self.targets)
        return errors if largest > noise else np.zeros_like(errors)


def target_variance(targets: Array) -> float:
    return float(targets.var(axis=0).mean())


def _rmse(rows: ScoredRows) -> float:
    return float(np.sqrt(np.mean(rows.errors**2)))


def _r2(rows: ScoredRows) -> float | None:
    variance = rows.variance or target_variance(rows.targets)
    return explained_share(float(np.mean(rows.errors**2)), variance) if variance else None


def _mae(rows: ScoredRows) -> float:
    return float(np.mean(np.abs(rows.errors)))


def _accuracy(rows: ScoredRows) -> float:
    return float(np.mean(rows.labels == rows.actual))


def _log_loss(rows: ScoredRows) -> float:
    """A linear model's scores can leave 0 to 1, so they are clipped and made to add up again."""
    clipped = np.clip(rows.values, _SMALLEST_PROBABILITY, 1)
    right = clipped[np.arange(len(clipped)), rows.actual] / clipped.sum(axis=1)
    return float(-np.mean(np.log(right)))


def _auc(rows: ScoredRows) -> float | None:
    """Each class against the rest, averaged over the classes that these rows have."""
    present = np.unique(rows.actual)
    if len(present) < 2:
        return None
    areas = []
    for position in present:
        scores = rows.values[:, position].round(_AGREED_DECIMALS)
        is_member = rows.actual == position
        members, others = np.sort(scores[is_member]), np.sort(scores[~is_member])
        below, up_to = others.searchsorted(members), others.searchsorted(members, "right")
        areas.append(np.mean(below + up_to) / 2 / len(others))  # a tie counts half
    return float(np.mean(areas))


@dataclass(frozen=True)
class Metric:
    label: str
    score: Callable[[ScoredRows], float | None]  # None where these rows leave it undefined
    higher_is_better: bool = False
    relative: bool = True  # whether a change counts as a share of the old score
    tasks: tuple[Task, ...] = ("regression", "classification")
    bounds: tuple[float, float] = (0, inf)
    power: int = 1  # folds are pooled by the mean of this power of their scores
    ranks: bool = True  # whether data.metric may name it
    on_training_rows: bool = False  # whether it stands under `train` too
    widening_for_classes: float = 1  # of its standard error

    @property
    def sign(self) -> int:
        """The factor that turns a rise in the score into a gain."""
        return 1 if self.higher_is_better else -1


_CLASSES: tuple[Task, ...] = ("classification",)
METRICS = {
    "rmse": Metric("RMSE", _rmse, power=2, on_training_rows=True),
    "r2": Metric(
        "R²",
        _r2,
        higher_is_better=True,
        relative=False,
        bounds=(-inf, 1),
        ranks=False,  # it would rank as RMSE does
        on_training_rows=True,
    ),
    # Of probabilities, MAE rewards boldness. A lucky sample then counts twice, in the fit and in
    # the test rows, and the folds see only the second.
    "mae": Metric("MAE", _mae, widening_for_classes=2),
    "accuracy": Metric(
        "accuracy",
        _accuracy,
        higher_is_better=True,
        relative=False,
        tasks=_CLASSES,
        bounds=(0, 1),
        on_training_rows=True,
    ),
    "log_loss": Metric("log loss", _log_loss, tasks=_CLASSES),
    "auc": Metric(
        "AUC", _auc, higher_is_better=True, relative=False, tasks=_CLASSES, bounds=(0, 1)
    ),
}


def metrics_for(task: Task) -> dict[str, Metric]:
    return {name: metric for name, metric in METRICS.items() if task in metric.tasks}


def ranking_metric(setting: str, task: Task) -> str:
    """The metric that `data.metric` names."""
    if setting == "auto":
        return DEFAULT_METRIC
    valid = [name for name, metric in metrics_for(task).items() if metric.ranks]
    if setting not in valid:
        raise NearlineError(
            f"data.metric is {setting!r}, which cannot rank models for {task}. "
            f"{suggestion(setting, ['auto', *valid])}"
        )
    return setting


def score_rows(
    actual: Array, values: Array, labels: Array | None, variance: float | None = None
) -> Scores:
    """Every metric of the task that is defined on these rows."""
    rows = ScoredRows(actual, values, labels, variance)
    metrics = metrics_for("regression" if labels is None else "classification")
    scores = {name: metric.score(rows) for name, metric in metrics.items()}
    return {name: score for name, score in scores.items() if score is not None}
