"""The baseline, which ignores the features, and the shape of the folds."""

import numpy as np

from nearline.arrays import Array
from nearline.cleaning.dataset import Dataset
from nearline.models.sample import Prediction, Sample
from nearline.results.model import Groundwork, ModelResult, Validation
from nearline.results.records import FoldScores
from nearline.settings.params import BASELINE
from nearline.splits.folds import count_distinct
from nearline.validation.metrics import score_rows
from nearline.validation.scores import (
    Predictor,
    sample_of,
    scored_variance,
    training_scores,
    validate,
)


def baseline(sample: Sample) -> Predictor:
    """Predict the training mean: for classes, their shares and the commonest one."""
    targets = sample.targets()

    def predictor(train: Array, test: Array) -> Prediction:
        mean = targets[train].mean(axis=0)
        labels = None if sample.classes is None else np.full(len(test), mean.argmax())
        return Prediction(np.broadcast_to(mean, (len(test), len(mean))), labels)

    return predictor


def lay_groundwork(dataset: Dataset) -> Groundwork:
    sample, folds = sample_of(dataset), dataset.folds
    guess, every = baseline(sample), np.arange(len(sample.target))
    test = None
    if len(dataset.test):
        actual = sample_of(dataset, dataset.test).target
        test = score_rows(actual, *guess(every, np.arange(len(actual))))
    result = ModelResult(
        kind=BASELINE,
        complexity=(0, 0),
        validation=validate(sample, folds, guess)[0],
        train=training_scores(sample, guess(every, every)),
        test=test,
        statistics={},
        tuning=None,
        transformed=None,
    )
    sizes = [(len(train), len(test)) for train, test in folds]
    shape = FoldScores(
        [train for train, _ in sizes],
        [test for _, test in sizes],
        scored_variance(sample, folds),
        {},
        None if sample.groups is None else count_distinct(sample.groups),
        forward=sample.times is not None,
        has_classes=sample.classes is not None,
    )
    return Groundwork(result, shape, sample.classes, dataset.findings)


def score_folds(dataset: Dataset, validations: dict[str, Validation]) -> FoldScores:
    """These models' scores in each fold, and the baseline's."""
    return lay_groundwork(dataset).fold_scores(validations)
