"""The rules, on iris's scores as computed in this process."""

import json

import numpy as np
import pandas as pd
import pytest

from benchmarks.simulations.gate import refresh, run_in_memory
from nearline.gate.judge import judge
from nearline.settings.params import Params
from tests.support import IRIS, IRIS_COLUMNS


@pytest.fixture(autouse=True)
def _in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(models, gate=None, **data):
    data = {"path": str(IRIS), "columns": IRIS_COLUMNS, "target": "sepal_width", **data}
    return run_in_memory(Params(json.dumps({"data": data, "models": models, "gate": gate})))


def failures(old, new):
    return [(check.model, check.metric) for check in judge(old, new).failures]


def ols(*features):
    return {"ols": {"kind": "ols", "features": list(features) or None}}


@pytest.mark.parametrize("dropped", ["sepal_length", "petal_width", "class"])
def test_dropping_a_useful_feature_fails(dropped):
    kept = {"sepal_length", "petal_length", "petal_width", "class"} - {dropped}
    check = judge(run(ols()), run(ols(*sorted(kept)))).checks[0]
    assert (check.metric, check.result) == ("rmse", "fail")
    assert 0.07 < check.change < 0.14
    assert sum(check.interval) / 2 == pytest.approx(check.change, abs=0.01)


def test_the_limits_in_force_are_the_base_s():
    slightly_worse, loose = ols("sepal_length", "petal_width", "class"), {"tolerance": 9}
    assert failures(run(ols()), run(slightly_worse)) == []
    assert failures(run(ols()), run(ols("class"), loose))
    assert not failures(run(ols(), loose), run(ols("class")))
    for gate, metric in (
        ({"metrics": {"r2": {"tolerance": 0}}}, "r2"),
        ({"models": {"ols": {"rmse": {"limit": 0.2755}}}}, "rmse"),
        ({"metrics": {"r2": {"limit": 0.595}}}, "r2"),
    ):
        assert failures(run(ols(), gate), run(slightly_worse)) == [("ols", metric)]
        assert failures(run(slightly_worse, gate), run(ols())) == []


def test_a_new_limit_must_hold_at_once():
    def limited(metric, limit):
        return run(ols(), {"metrics": {metric: {"limit": limit}}})

    assert failures(run(ols()), limited("rmse", 0.2)) == [("ols", "rmse")]
    assert failures(run(ols()), limited("rmse", 0.3)) == []
    assert "no accuracy" in judge(run(ols()), limited("accuracy", 0.9)).notes[0]


@pytest.mark.parametrize("metric", ["auto", "mae", "accuracy", "log_loss", "auc"])
def test_the_metric_in_force_is_the_base_s(metric):
    old = run(ols(), target="class", metric=metric)
    new = run(ols("sepal_width"), target="class", metric="rmse")
    judged = ["rmse", "r2"] if metric == "auto" else [metric]
    assert failures(old, new) == [("ols", name) for name in judged]
    assert all(check.interval for check in judge(old, new).checks)


def test_a_changed_target_or_a_removed_model_fails_and_a_new_model_passes():
    both = ols() | {"knn": {"k": 5}}
    assert failures(run(ols()), run(ols(), target="petal_width")) == [("all", "target")]
    assert failures(run(both), run(ols())) == [("knn", "rmse")]
    assert failures(run(ols()), run(both)) == []


def test_refreshes_with_heavy_tailed_noise_pass(rng):
    judgements = [refresh(rng, "t(2)") for _ in range(12)]
    assert all(judgement.passed for judgement in judgements)
    assert any(check.reason == "within noise" for one in judgements for check in one.checks)


@pytest.mark.parametrize("damage", ["shuffled target", "lost column"])
def test_a_damaged_table_cannot_hide_in_the_noise_of_a_skewed_target(damage, rng):
    def run_on(table, name):
        table.to_csv(name, index=False)
        return run(ols(), path=name, columns=None, target="y")

    table = pd.DataFrame(rng.normal(size=(400, 2)), columns=["a", "b"])
    table["y"] = 1.2 * table["a"] + 0.5 * table["b"] + np.exp(rng.normal(size=400))
    table.loc[0, "y"] += 25
    old = run_on(table, "old.csv")
    if damage == "shuffled target":
        table["y"] = rng.permutation(table["y"])
    else:
        del table["a"]
    failure = judge(old, run_on(table, "new.csv")).failures[0]
    assert failure.part == "data"
    assert failure.interval[0] < 0 < failure.interval[1]
