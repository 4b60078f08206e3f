"""Fitting one model on all rows and on every fold."""

from copy import copy
from typing import Any

import numpy as np

from nearline.arrays import Array
from nearline.frame import Frame, Sample
from nearline.models.base import Model
from nearline.results.model import ModelResult, Profile
from nearline.splits.folds import Folds
from nearline.validation.scores import Predicted, validate


def assess(model: Model[Any], sample: Sample, folds: Folds) -> ModelResult:
    """Leaves `model` fitted on all rows. Each fold learns from its own training rows alone."""

    def predictor(train: Array, test: Array) -> Predicted:
        in_fold = copy(model).fit_sample(sample.take(train), predictions_only=True)
        return in_fold.predict_frame(sample.frame.take(test))

    in_sample = model.fit_sample(sample).predict_frame(sample.frame)
    validation = validate(sample, folds, predictor, in_sample)
    return ModelResult(
        model.kind,
        validation,
        model.describe(sample),
        _profile(model, sample),
        model.target_transform and model.response,
    )


def _profile(model: Model[Any], sample: Sample) -> Profile | None:
    feature, *others = model.fitted.encoding.columns
    if others or sample.classes is not None or feature not in sample.frame.number_positions:
        return None
    values = sample.frame.number(feature)
    grid = np.linspace(np.nanmin(values), np.nanmax(values), 200)
    frame = Frame.of({feature: grid}, len(grid))
    band, confidence = model.interval(frame, "confidence") or (None, None)
    return Profile(feature, grid, model.predict_frame(frame).values[:, 0], band, confidence)
