from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from nearline.report.measures.coverage import held_out_intervals
from nearline.splits.folds import Folds


def intervals(predicted, actual, transform=None, in_time=False):
    folds = Folds(np.arange(len(actual))[None] * 4 // len(actual), 4)
    dataset = SimpleNamespace(folds=folds, groups=None, times=actual if in_time else None)
    rows = pd.DataFrame({"prediction": predicted, "actual": actual})
    return held_out_intervals(SimpleNamespace(transform=transform, alpha=0.05), rows, dataset)


def test_even_noise_is_covered_as_claimed(rng):
    predicted = rng.normal(size=4000)
    found = intervals(predicted, predicted + rng.normal(size=4000))
    assert found.is_covered.mean() == pytest.approx(0.95, abs=0.01)
    assert found.width.median() == pytest.approx(2 * 1.96, rel=0.05)


def test_the_width_is_in_the_units_of_a_transformed_target(rng):
    found = intervals(np.full(4000, 100.0), 100 * rng.lognormal(0, 0.5, 4000), "log")
    assert found.width.median() == pytest.approx(100 * (np.exp(0.98) - np.exp(-0.98)), rel=0.06)


def test_rows_never_calibrate_their_own_interval(rng):
    errors = rng.normal(size=2000) * np.repeat([1, 1, 1, 50], 500)
    assert intervals(np.zeros(2000), errors).is_covered[1500:].mean() < 0.1


def test_in_time_only_earlier_rows_calibrate(rng):
    errors = rng.normal(size=2000) * np.repeat([1, 50, 50, 50], 500)
    found = intervals(np.zeros(2000), errors, in_time=True)
    assert found.index.min() == 500
    assert found.is_covered.loc[:999].mean() < 0.1
