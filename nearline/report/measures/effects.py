"""How a prediction moves when one feature changes and the others stay.

Each of some rows is given, in turn, the values that the feature takes in the table. The mean
prediction at each value is the feature's curve, and the mean distance of a row's predictions from
their own mean is its effect. Both are in the target's units, or are probabilities.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from nearline.arrays import Array
from nearline.maths.calibration import back_transformed
from nearline.maths.classes import as_probabilities, softmax, with_every_class
from nearline.maths.samples import some_rows
from nearline.models.base import Model
from nearline.models.explanation import Explanation, explain
from nearline.report.measures.rows import is_category, plain

# From a feature and the rows whose values to try: values x rows x targets.
Variation: TypeAlias = Callable[[str, Array], Array]

_SAMPLE_ROWS = 2500  # that supply the values
_VARIED_ROWS, _VARIED_CELLS = 400, 10_000  # fewer rows where there are many classes
_MOST_VALUES = 30
_MOST_LEVELS = 200  # of a sum's parts; unlike numbers, near levels say nothing of each other
_MOST_PARTS = 10**7  # rows x columns x targets, in memory at once
# A model that is no sum of parts must predict every combination.
_MOST_PREDICTIONS = 15_000
_MOST_FEATURES_TO_PREDICT = 20


@dataclass
class Effect:
    size: float
    column: pd.Series  # the feature in a sample of rows
    tried: Array  # positions in `column`: numbers rising, levels from the commonest
    shares: Array  # of the rows, that each stands for
    curve: Array  # tried x targets


def feature_effects(model: Model[Any], table: pd.DataFrame, likely: list[str]) -> dict[str, Effect]:
    """The largest first. Where not all can be tried, those first in `likely` are."""
    fitted = model.fitted_
    used = set(fitted.encoding.columns)
    names = [name for name in likely if name in used]
    n_targets = len(fitted.classes) if fitted.classes else 1
    width = len(fitted.encoding.terms) * n_targets
    n_rows = min(_VARIED_ROWS, _VARIED_CELLS // n_targets)
    sample = table.take(some_rows(len(table), min(_SAMPLE_ROWS, _MOST_PARTS // width)))

    explanation = explain(fitted, sample)
    if explanation and set(explanation.features) == used:  # a product of two has no one owner
        most_levels = _MOST_LEVELS
        vary = _from_parts(model, explanation, some_rows(len(sample), n_rows))
    else:
        names, most_levels = names[:_MOST_FEATURES_TO_PREDICT], _MOST_VALUES
        n_rows = min(n_rows, _MOST_PREDICTIONS // (len(names) * _MOST_VALUES))
        vary = _by_predicting(model, sample, some_rows(len(sample), n_rows))

    effects = {}
    for name in names:
        column = sample[name]
        tried, shares = _values_to_try(column, most_levels if is_category(column) else _MOST_VALUES)
        with np.errstate(all="ignore"):
            predicted = vary(name, tried)
            moves = np.abs(predicted - np.average(predicted, 0, shares)).sum(axis=2).mean(axis=1)
        # What one class gains the others lose, so the sum over classes counts each move twice.
        size = float(shares @ moves) / (2 if fitted.classes else 1)
        if np.isfinite(size):
            effects[name] = Effect(size, column, tried, shares, predicted.mean(axis=1))
    return dict(sorted(effects.items(), key=lambda item: -item[1].size))


def _values_to_try(column: pd.Series, most: int) -> tuple[Array, Array]:
    """Rows that hold them, and the share of all rows that each stands for."""
    keys = plain(column)
    if is_category(column):
        commonest_first = np.argsort(-np.bincount(keys), kind="stable")
        keys = np.argsort(commonest_first)[keys]  # each row's level's rank
    values, rows, counts = np.unique(keys, return_index=True, return_counts=True)
    if len(values) <= most:
        return rows, counts / len(keys)

    # Half follow the rows and half the range, so that both a crowd and a tail are seen.
    present, steps = values[~np.isnan(values)], np.linspace(0, 1, most // 2)
    by_rows = np.cumsum(counts).searchsorted(steps * counts[: len(present)].sum())
    by_range = present.searchsorted(np.linspace(present[0], present[-1], len(steps)))
    chosen = np.union1d(by_rows, by_range)
    nearest = np.searchsorted((values[chosen[1:]] + values[chosen[:-1]]) / 2, present)
    if len(present) < len(values):  # the blank, which sorts last, stands for itself
        chosen, nearest = np.append(chosen, len(present)), np.append(nearest, len(chosen))
    return rows[chosen], np.bincount(nearest, counts) / len(keys)


def _from_parts(model: Model[Any], explanation: Explanation, rows: Array) -> Variation:
    """Swap one part of the sum. Any neighbours' part stays out: these rows are their own."""
    total = explanation.base + sum(part[rows] for part in explanation.features.values())

    def vary(name: str, tried: Array) -> Array:
        part = explanation.features[name]
        sums = total - part[rows] + part[tried][:, None]
        return _in_units(model, sums.reshape(-1, part.shape[1])).reshape(len(tried), len(rows), -1)

    return vary


def _in_units(model: Model[Any], sums: Array) -> Array:
    fitted = model.fitted_
    if fitted.classes is None:
        # The base value holds the correction of a log already.
        smear = fitted.smear if fitted.transform == "sqrt" else 0.0
        return back_transformed(fitted.transform, sums, smear)
    if model.class_columns == "probability":
        return softmax(with_every_class(sums))
    is_later_class_only = len(fitted.classes) == 2
    return as_probabilities(np.hstack([1 - sums, sums]) if is_later_class_only else sums)


def _by_predicting(model: Model[Any], sample: pd.DataFrame, rows: Array) -> Variation:
    fitted = model.fitted_

    def vary(name: str, tried: Array) -> Array:
        varied = sample.take(np.tile(rows, len(tried)))
        varied[name] = sample[name].array.take(np.repeat(tried, len(rows)))
        values = fitted.predict(varied).values
        values = as_probabilities(values) if fitted.classes else values
        return values.reshape(len(tried), len(rows), -1)

    return vary
