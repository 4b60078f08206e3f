"""Scoring any predictor on shared folds."""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from nearline.arrays import Array
from nearline.errors import NearlineError
from nearline.frame import Sample
from nearline.maths.statistics import explained_share
from nearline.results.model import Scores, Validation
from nearline.splits.folds import Folds
from nearline.system.progress import with_progress

Predicted: TypeAlias = tuple[Array, Array | None]  # values, and class positions
Predictor: TypeAlias = Callable[[Array, Array], Predicted]  # from training rows and test rows


def scored_variance(sample: Sample, folds: Folds) -> float:
    return _variance(sample.targets()[folds.assignment[0] >= 0])


def _variance(targets: Array) -> float:
    return float(targets.var(axis=0).mean())


def _errors(values: Array, targets: Array) -> Array:
    errors: Array = values - targets
    largest = np.abs(errors).max()
    if not largest < 1e150:
        raise NearlineError(
            "a prediction is too large to score. Remove target_transform, lower the degree, "
            "or check the features for extreme values."
        )
    # What is left of a perfect fit is rounding, which differs between machines.
    noise = 1e-15 * np.abs(targets).max() + 1e-12 * np.ptp(targets)
    return errors if largest > noise else 0 * errors


def validate(
    sample: Sample, folds: Folds, predictor: Predictor, in_sample: Predicted
) -> Validation:
    targets, n_classes = sample.targets(), len(sample.classes or [])
    predicted, confusion = np.full(len(targets), np.nan), np.zeros((n_classes, n_classes))
    sizes, squared, absolute, accuracy = [], [], [], []
    for position, (train, test) in enumerate(with_progress(folds, "folds", len(folds))):
        values, labels = predictor(train, test)
        errors = _errors(values, targets[test])
        sizes.append(len(test))
        squared.append(np.mean(errors**2))
        absolute.append(np.mean(np.abs(errors)))
        if position < folds.count:
            predicted[test] = values[:, 0] if labels is None else labels
        if labels is not None:
            accuracy.append(float(np.mean(labels == sample.target[test])))
            np.add.at(confusion, (sample.target[test], labels), 1)

    cv = _scores(float(np.average(squared, weights=sizes)), scored_variance(sample, folds))
    cv["mae"] = float(np.average(absolute, weights=sizes))
    fit = _scores(float(np.mean(_errors(in_sample[0], targets) ** 2)), _variance(targets))
    by_fold = {"rmse": np.sqrt(squared).tolist()}
    if not n_classes:
        return Validation(cv, fit, by_fold, predicted, None)
    cv["accuracy"] = float(np.trace(confusion) / confusion.sum())
    fit["accuracy"] = float(np.mean(in_sample[1] == sample.target))
    by_fold["accuracy"] = accuracy
    return Validation(cv, fit, by_fold, predicted, confusion / len(folds.assignment))


def _scores(mean_squared_error: float, variance: float) -> Scores:
    return {"rmse": mean_squared_error**0.5, "r2": explained_share(mean_squared_error, variance)}


def validate_baseline(sample: Sample, folds: Folds) -> Validation:
    """Predict the training mean: for classes, their shares and the commonest one."""
    targets = sample.targets()

    def predictor(train: Array, test: Array) -> Predicted:
        mean = targets[train].mean(axis=0)
        labels = None if sample.classes is None else np.full(len(test), mean.argmax())
        return np.broadcast_to(mean, (len(test), len(mean))), labels

    every = np.arange(len(targets))
    return validate(sample, folds, predictor, predictor(every, every))
