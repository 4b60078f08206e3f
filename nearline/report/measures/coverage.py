"""How often a calibrated interval holds the actual value of a row that did not calibrate it."""

from typing import Any

import numpy as np
import pandas as pd

from nearline.cleaning.dataset import Dataset
from nearline.maths.calibration import FEWEST_ROWS, Calibration, back_transformed
from nearline.maths.samples import some_rows
from nearline.models.encoding.functions import FUNCTIONS
from nearline.models.fitted import Fitted
from nearline.models.holdout import MAX_ROWS


def held_out_intervals(fitted: Fitted[Any], rows: pd.DataFrame, dataset: Dataset) -> pd.DataFrame:
    """For some rows: prediction, width and is_covered.

    Each fold's intervals come from the errors in the other folds, or in time the earlier ones.
    """
    tested = np.flatnonzero(dataset.folds.assignment[0] >= 0)
    tested = tested[some_rows(len(tested), MAX_ROWS)]
    folds, chosen = dataset.folds.assignment[0][tested], rows.iloc[tested]
    values = chosen[["prediction", "actual"]].to_numpy().T
    if fitted.transform:
        values = FUNCTIONS[fitted.transform].apply(np.maximum(values, np.finfo(float).tiny))
    predicted, actual = values

    bounds = np.full((len(tested), 2), np.nan)
    for fold in np.unique(folds):
        here = folds == fold
        known = ~here if dataset.times is None else folds < fold
        if known.sum() >= FEWEST_ROWS:
            groups = None if dataset.groups is None else dataset.groups[tested[known]]
            calibration = Calibration.learn(predicted[known], actual[known], groups, fitted.alpha)
            bounds[here] = predicted[here, None] + calibration.margins(predicted[here]) * [-1, 1]
    low, high = back_transformed(fitted.transform, bounds).T
    is_covered = (bounds[:, 0] <= actual) & (actual <= bounds[:, 1])
    return chosen[["prediction"]].assign(width=high - low, is_covered=is_covered).dropna()
