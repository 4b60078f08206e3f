"""Choosing a model's setting from its errors inside the training rows."""

import numpy as np

from nearline.arrays import Array
from nearline.models.sample import Sample
from nearline.results.model import Tuning


def best_setting(
    setting: str,
    values: Array,
    squared_errors: Array,
    sample: Sample,
    splits: list[tuple[Array, Array]] | None,
) -> Tuning:
    if splits is None:
        method, n_scored = "leave-one-out", len(sample.target)
    else:
        method = "holding out groups" if sample.times is None else "forward validation"
        n_scored = sum(len(test) for _, test in splits)
    rmse = np.sqrt(squared_errors / (n_scored * len(sample.classes or [0])))
    # Errors equal but for rounding must give one choice in any row order: the first.
    noise = 1e-10 * rmse.min() + 1e-15 * np.abs(sample.target).max()
    chosen = values[np.argmax(rmse <= rmse.min() + noise)]
    return Tuning(setting, values.tolist(), rmse.tolist(), chosen.item(), method)
