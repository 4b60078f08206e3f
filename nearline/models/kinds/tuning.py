"""Choosing a model's setting from its errors inside the training rows."""

import numpy as np

from nearline.arrays import Array, Split
from nearline.models.sample import Sample
from nearline.results.model import Tuning

_ROUNDING_OF_ERRORS, _ROUNDING_OF_TARGETS = 1e-10, 1e-15  # as shares of their size


def best_setting(
    setting: str,
    values: Array,
    squared_errors: Array,
    sample: Sample,
    splits: list[Split] | None,
) -> Tuning:
    if splits is None:
        method, n_scored = "leave-one-out", len(sample.target)
    else:
        method = "holding out groups" if sample.times is None else "forward validation"
        n_scored = sum(len(test) for _, test in splits)
    n_targets = sample.n_classes or 1
    rmse = np.sqrt(squared_errors / (n_scored * n_targets))
    # Errors equal but for rounding must give one choice in any row order: the first.
    noise = _ROUNDING_OF_ERRORS * rmse.min() + _ROUNDING_OF_TARGETS * np.abs(sample.target).max()
    chosen = values[np.argmax(rmse <= rmse.min() + noise)]
    return Tuning(setting, values.tolist(), rmse.tolist(), chosen.item(), method)
