import numpy as np
import pandas as pd
import pytest

from benchmarks.simulations import findings as simulation
from tests.cleaning.support import visits
from tests.support import clean_iris


def named(summary, kind, severity="void"):
    return [one.column for one in summary.findings if (one.kind, one.severity) == (kind, severity)]


@pytest.mark.parametrize("kind", simulation.CLEAN)
def test_clean_tables_get_no_void_finding(kind):
    assert simulation.simulate(kind, 4, sizes=[300]) == [[]] * 4


@pytest.mark.parametrize(("kind", "expected"), simulation.FAULTY.items())
def test_faulty_tables_get_theirs(kind, expected):
    assert simulation.simulate(kind, 3, sizes=[300]) == [[expected]] * 3


def test_every_form_of_leak_is_named_and_no_honest_feature(cleaned, rng):
    size = rng.lognormal(0, 0.6, 600)
    y = (60 * size**1.7 * rng.lognormal(0, 0.25, 600)).round(2)
    leaks = {
        "fee": (0.03 * y).round(),
        "inverse": 1 / y,
        "noisy": y * rng.normal(1, 0.01, 600),
        "partial": np.where(rng.random(600) < 0.5, y, np.nan),
        "is_large": y > np.quantile(y, 0.7),
        "shelf": np.array([7, 2, 9, 4])[pd.qcut(y, 4, labels=False)],
    }
    table = pd.DataFrame({"size": size, "is_big": size > 1, **leaks, "y": y})
    assert named(cleaned(table)[1], "leak") == list(leaks)


@pytest.mark.parametrize("classes", [("stays", "leaves"), (0, 1)])
def test_leaks_of_classes(cleaned, rng, classes):
    score = rng.normal(size=500)
    leaves = score > 1
    leaks = {
        "score": score,
        "reason": np.where(leaves, rng.choice(["price", "moved"], 500), "none"),
        "days_to_leaving": np.where(leaves, rng.exponential(30, 500), np.nan),
    }
    honest = {"usage": 3 * leaves + rng.normal(size=500), "plan": leaves ^ (rng.random(500) < 0.1)}
    table = pd.DataFrame({**honest, **leaks, "y": np.array(classes)[leaves.astype(int)]})
    assert named(cleaned(table)[1], "leak") == list(leaks)


@pytest.mark.parametrize("target", ["class", "petal_length", "petal_width", "sepal_width"])
def test_iris_has_no_finding(target):
    assert clean_iris(target=target)[1].findings == []


def test_what_is_constant_in_a_group_is_no_leak_of_a_target_that_is_too(cleaned, rng):
    people = pd.DataFrame({"person": range(15), "age": rng.permutation(15), "y": rng.random(15)})
    table = pd.concat([people] * 20).assign(x=rng.random(300))
    assert cleaned(table, split={"group": "person"})[1].findings == []


def test_ignored_dates_and_identifiers_are_named_with_their_setting(cleaned):
    patient, day = cleaned(visits())[1].findings
    assert (patient.severity, day.severity) == ("note", "note")
    assert "set split.group: patient" in patient.text
    assert "set split.time: day" in day.text


@pytest.mark.parametrize(
    ("kind", "split"),
    [(simulation.drift, {"time": "day"}), (simulation.patients, {"group": "patient_id"})],
)
def test_the_right_folds_settle_dependence(cleaned, rng, kind, split):
    table = kind(rng, 300)
    assert named(cleaned(table)[1], "dependent_rows") == list(split.values())
    assert cleaned(table, split=split)[1].findings == []


def test_a_season_that_a_feature_explains_is_no_dependence(cleaned, rng):
    warmth = np.sin(np.arange(400) / 58) + rng.normal(size=400) / 5
    table = pd.DataFrame({"day": pd.date_range("2024-01-01", periods=400), "warmth": warmth})
    summary = cleaned(table.assign(y=3 * warmth + rng.normal(size=400)))[1]
    assert [finding.kind for finding in summary.findings] == ["dates"]


def test_a_rare_class_is_named_only_in_the_detail(cleaned):
    table = visits()[["x", "y"]]
    dataset, summary = cleaned(table.assign(y=["up", "down"] * 43 + ["sideways"] * 4))
    assert named(summary, "rare_class") == ["y"]
    assert (dataset.findings[0].detail, summary.findings[0].detail) == ("Rows: sideways (4).", "")
