import re

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats

from benchmarks.simulations import verdicts as simulation
from nearline import NearlineError
from nearline.results.records import FoldScores
from nearline.validation.baseline import score_folds
from nearline.validation.verdict import compare
from nearline.words.verdict import advice, certainty
from tests.cleaning.support import visits
from tests.support import clean_iris, fit


def twins(dataset, metric="rmse", **settings):
    validation = fit(dataset, **{"kind": "ols", **settings}).validation
    return compare(score_folds(dataset, {"one": validation, "same": validation}), metric)


def by_fold(rows_per_fold=20, **rmse):
    scores = {name: {"rmse": list(values)} for name, values in rmse.items()}
    count = len(rmse["baseline"])
    return FoldScores([4 * rows_per_fold] * count, [rows_per_fold] * count, 1.0, scores)


def test_the_interval_has_nadeau_and_bengio_s_standard_error():
    dataset, _ = clean_iris(target="class")
    results = {kind: fit(dataset, kind=kind).validation for kind in ("ols", "knn")}
    comparison = compare(score_folds(dataset, results), "accuracy")
    gaps = np.subtract(results["knn"].folds["accuracy"], results["ols"].folds["accuracy"])
    margin = stats.t.ppf(0.975, 10) * np.sqrt((1 / 50 + 30 / 120) * gaps.var(ddof=1))
    lead = comparison.differences[0]
    assert (comparison.winner, comparison.recommended, lead.other) == ("knn", "knn", "ols")
    assert_allclose([lead.ci_low, lead.ci_high], [gaps.mean() - margin, gaps.mean() + margin])


@pytest.mark.parametrize("unit", [1, 1e90])
def test_identical_models_are_too_close_to_call(cleaned, unit):
    table = visits()[:88]
    dataset, _ = cleaned(table.assign(y=table.y * unit), features=["x"], split={"repeats": 3})
    comparison = twins(dataset)
    best = comparison.ranking[0]
    assert comparison.outcome == "too_close"
    assert best.ci_low < best.score < best.ci_high < 2 * unit
    assert best.score == pytest.approx(fit(dataset, kind="ols").validation.cv["rmse"])


@pytest.mark.parametrize("seed", range(3))
def test_a_good_model_of_a_skewed_target_beats_the_baseline(cleaned, seed):
    rng = np.random.default_rng(seed)
    x = rng.lognormal(0, 1.5, 500)
    dataset, _ = cleaned(pd.DataFrame({"x": x, "y": 2 * x + rng.normal(size=500) / 10}))
    assert twins(dataset).useful == ["one", "same"]


def test_a_trend_beats_a_baseline_that_falls_ever_further_behind():
    folds = by_fold(baseline=[10, 20, 30, 40, 60], a=[1] * 5, b=[1.1, 0.9] * 2 + [1], c=[5] * 5)
    assert compare(folds, "rmse").useful == []
    folds.forward = True
    assert compare(folds, "rmse").useful == ["a", "b", "c"]


@pytest.mark.parametrize("metric", ["rmse", "log_loss", "auc"])
def test_a_strong_signal_for_a_rare_class_beats_the_baseline(cleaned, rng, metric):
    x = rng.normal(size=3000)
    y = stats.rankdata(x + 0.7 * rng.normal(size=3000)) > 2940
    dataset, _ = cleaned(pd.DataFrame({"x": x, "y": y}))
    assert twins(dataset, metric, kind="logistic").recommended == "one"


def test_the_simplest_of_equals_is_recommended_with_its_possible_loss():
    wobble = np.resize([0.1, -0.1], 10)
    folds = by_fold(baseline=[2] * 10, fancy=[1] * 10, plain=1.02 + wobble, poor=[1.5] * 10)
    comparison = compare(folds, "rmse", {"fancy": (4, 1), "plain": (1, 9), "poor": (1, 1)})
    loss = 0.02 + stats.t.ppf(0.975, 9) * np.sqrt(1 / 10 + 1 / 4) * wobble.std(ddof=1)
    assert (comparison.outcome, comparison.winner) == ("too_close", None)
    assert (
        advice(comparison)
        == "Use plain. Too close to call between fancy and plain; plain is the simplest."
    )
    assert f"choosing plain loses at most {loss:.2f} in RMSE" in certainty(comparison)


@pytest.mark.parametrize(
    ("fancy", "start"),
    [
        ({}, "Use best. plain scores far worse"),
        ({"fancy": 1.01 + np.resize([0.1, -0.1], 10)}, "Use best. Too close to call between best"),
    ],
)
def test_a_simple_model_with_twice_the_error_is_not_recommended(fancy, start):
    plain = [1.3, 4.5, 1.2, 1.4, 1.2] * 2  # worse in every fold, and wild in a few
    folds = by_fold(baseline=[9] * 10, best=[1] * 10, plain=plain, **fancy)
    comparison = compare(folds, "rmse", {"best": (3, 1), "fancy": (4, 1), "plain": (1, 1)})
    assert (comparison.outcome, comparison.recommended) == ("too_close", "best")
    assert advice(comparison).startswith(start)
    assert "plain scores far worse" in advice(comparison)


def test_a_model_ranked_below_the_baseline_never_beats_it_and_no_lead_is_negative():
    # One row in each fold: model a is nearer in most, and far off in a few.
    baseline = np.tile([1.0] * 19 + [10.0], 5)
    b = baseline - 3e-3 + np.resize([0.05, -0.05], 100) * (baseline == 1)
    comparison = compare(
        by_fold(1, baseline=baseline, a=np.tile([0.2] * 19 + [11.5], 5), b=b), "rmse"
    )
    assert [one.model for one in comparison.ranking] == ["b", "baseline", "a"]
    assert (comparison.outcome, comparison.recommended) == ("no_better_than_baseline", None)
    assert all(0 <= one.difference <= one.ci_high for one in comparison.differences)
    assert not re.search(r"-\d", certainty(comparison))


def test_a_metric_that_the_folds_leave_undefined_cannot_rank(cleaned):
    table = visits()[:12]
    dataset, _ = cleaned(table.assign(y=table.y > 0), features=["x"], split={"folds": 12})
    with pytest.raises(NearlineError, match=r"data\.metric is auc, which is undefined"):
        twins(dataset, "auc")


@pytest.mark.parametrize(
    "kind",
    [simulation.discrete, simulation.eight_groups, simulation.time_series, simulation.two_classes],
)
def test_equally_good_models_rarely_get_a_winner(kind):
    outcomes = simulation.outcomes(kind, 2, 80)
    assert (outcomes == "winner").mean().max() <= 0.1  # 5%, and two standard errors of this count
    assert (outcomes.rmse == "too_close").sum() > 10


def test_pure_noise_does_not_beat_the_baseline():
    outcomes = simulation.outcomes(simulation.pure_noise, 3, 40)
    assert (outcomes != "no_better_than_baseline").sum().max() <= 1
