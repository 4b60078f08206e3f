"""Calibrated intervals and back-transforms, in small versions of benchmarks/simulations."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from benchmarks.simulations import intervals
from nearline import KNN, OLS, Hybrid, NearlineError
from nearline.models import holdout
from nearline.models.kinds import hybrid


@pytest.mark.parametrize("law", [intervals.plain, intervals.skewed, intervals.grouped])
@pytest.mark.parametrize("kind", [OLS, KNN])
def test_intervals_cover_95_percent_throughout(kind, law):
    coverage, worst_fifth, _ = intervals.measure(kind(), law, 500, tables=15)
    assert 0.93 < coverage < 0.97
    assert worst_fifth > 0.9


def test_copied_rows_do_not_narrow_an_interval(rng):
    X, y, _ = intervals.plain(rng, 500)
    new, actual, _ = intervals.plain(rng, 2000)
    model = KNN(k=3).fit(np.tile(X, (3, 1)), np.tile(y, 3))
    _, low, high = model.predict(new.to_numpy(), interval="calibrated").T
    assert 0.92 < actual.between(low, high).mean() < 0.98


def test_a_small_table_gets_a_wider_interval():
    assert intervals.measure(OLS(), intervals.plain, 12, tables=60)[0] > 0.94


def test_a_positive_target_s_interval_is_not_negative(rng):
    X, y, _ = intervals.skewed(rng, 2000)
    predicted, low, high = OLS().fit(X, y).predict(X, interval="calibrated").T
    assert (low[predicted > 0] >= 0).all()
    assert ((low <= predicted) & (predicted <= high)).all()


@pytest.mark.parametrize("law", [intervals.skewed, intervals.widening])
@pytest.mark.parametrize("transform", ["log", "sqrt"])
def test_back_transformed_totals_add_up(law, transform):
    def total(**settings):
        return intervals.measure(OLS(target_transform=transform, **settings), law, 2000, 5)[2]

    assert total() == pytest.approx(1, abs=0.05)
    assert total(back_transform="median") < 0.93


def test_the_rows_that_calibrate_do_not_depend_on_their_order(rng, monkeypatch):
    monkeypatch.setattr(holdout, "MAX_ROWS", 100)
    X, y, _ = intervals.skewed(rng, 400)
    first, second = (
        KNN(k=5, target_transform="log").fit(X[::step], y[::step]).predict(X) for step in (1, -1)
    )
    assert_allclose(first, second)


def test_a_long_table_is_not_calibrated_on_refits_to_a_few_of_its_rows(rng, monkeypatch):
    monkeypatch.setattr(holdout, "MAX_ROWS", 40)
    X = rng.uniform(size=(8000, 1))
    model = Hybrid().fit(X, 3 * X[:, 0] + rng.normal(size=8000))
    monkeypatch.setattr(hybrid, "learn", lambda _: pytest.fail("refitted on the kept rows"))
    _, low, high = model.predict(X, interval="calibrated").T
    assert np.mean(high - low) == pytest.approx(2 * 1.96, rel=0.4)


def test_only_some_kinds_have_textbook_intervals():
    with pytest.raises(NearlineError, match='Use interval="calibrated"'):
        KNN(k=1).fit(np.arange(5), np.arange(5)).predict([1], interval="prediction")
