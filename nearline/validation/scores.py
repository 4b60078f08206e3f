"""Scoring any predictor on shared folds."""

from collections.abc import Callable, Iterator
from typing import TypeAlias

import numpy as np
import pandas as pd

from nearline.arrays import Array, Split
from nearline.cleaning.dataset import Dataset
from nearline.cleaning.target import target_values
from nearline.models.sample import Prediction, Sample
from nearline.results.model import Validation
from nearline.splits.folds import Folds
from nearline.system.progress import with_progress
from nearline.system.threads import map_threads
from nearline.validation.metrics import METRICS, Scores, score_rows, target_variance

Predictor: TypeAlias = Callable[[Array, Array], Prediction]  # from training rows and test rows
# A fit to a larger table keeps the cores busy alone, and two would double its memory.
_MOST_CELLS_AT_ONCE = 10**6


def sample_of(dataset: Dataset, table: pd.DataFrame | None = None) -> Sample:
    """The rows to learn from, or else those of `table`."""
    table = dataset.table if table is None else table
    return Sample(
        table.drop(columns=dataset.target),
        dataset.target,
        *target_values(table[dataset.target]),
        dataset.groups,
        dataset.times,
        dataset.missing,
        dataset.left_out,
        dataset.excluded,
    )


def scored_variance(sample: Sample, folds: Folds) -> float:
    return target_variance(sample.targets()[folds.assignment[0] >= 0])


def validate(
    sample: Sample, folds: Folds, predictor: Predictor, at_once: int = 1
) -> tuple[Validation, Prediction]:
    """The scores, and the first repeat's predictions: NaN and -1 where no fold tests a row."""
    n_rows, n_classes = len(sample.target), sample.n_classes
    variance, confusion = scored_variance(sample, folds), np.zeros((n_classes, n_classes))
    held_values, held_labels = np.full((n_rows, max(n_classes, 1)), np.nan), np.full(n_rows, -1)
    sizes, by_fold = [], []
    predictions = _predict(sample, folds, predictor, at_once)
    for position, (test, (values, labels)) in enumerate(predictions):
        sizes.append(len(test))
        by_fold.append(score_rows(sample.target[test], values, labels, variance))
        if position < folds.count:
            held_values[test] = values
            held_labels[test] = -1 if labels is None else labels
        if labels is not None:
            np.add.at(confusion, (sample.target[test], labels), 1)

    names = [name for name in METRICS if any(name in scores for scores in by_fold)]
    validation = Validation(
        {name: _pooled(name, by_fold, sizes) for name in names},
        {name: [scores.get(name) for scores in by_fold] for name in names},
        (confusion / len(folds.assignment)).tolist() if n_classes else None,
    )
    return validation, Prediction(held_values, held_labels if n_classes else None)


def _predict(
    sample: Sample, folds: Folds, predictor: Predictor, at_once: int
) -> Iterator[tuple[Array, Prediction]]:
    def tested(split: Split) -> tuple[Array, Prediction]:
        return split[1], predictor(*split)

    if at_once > 1 and sample.table.size <= _MOST_CELLS_AT_ONCE:
        return map_threads(tested, list(folds), "folds", at_once)
    return with_progress(map(tested, folds), "folds", len(folds))


def _pooled(name: str, by_fold: list[Scores], sizes: list[int]) -> float:
    power = METRICS[name].power
    defined = [(one[name], size) for one, size in zip(by_fold, sizes, strict=True) if name in one]
    values, weights = np.array(defined).T
    return float(np.average(values**power, weights=weights) ** (1 / power))


def training_scores(sample: Sample, predicted: Prediction) -> Scores:
    scores = score_rows(sample.target, *predicted)
    return {name: score for name, score in scores.items() if METRICS[name].on_training_rows}
