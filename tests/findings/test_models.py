import pandas as pd
import pytest

from tests.support import fit


@pytest.fixture
def findings(cleaned):
    def run(x, y, **settings):
        dataset, _ = cleaned(pd.DataFrame({"x": x, "y": y}), split={"repeats": 1})
        return {one.kind: one for one in fit(dataset, **{"kind": "ols", **settings}).findings}

    return run


def test_a_plain_fit_has_none(findings, rng):
    x = rng.normal(size=200)
    assert findings(x, x + rng.normal(size=200)) == {}


def test_a_wild_row_is_named_by_its_line(findings, rng):
    x, y = rng.normal(size=(2, 200))
    x[10], y[10] = 5, 80
    found = findings(x, y)
    assert found["few_rows"].severity == "void"
    assert (
        found["few_rows"].detail == found["influential_rows"].detail == "See line 12 of the file."
    )


def test_several_wild_rows_void_the_score_of_a_small_table(findings, rng):
    x, y = rng.normal(size=(2, 150))
    y[:3] = 300, -200, 250
    found = findings(x, y)["few_rows"]
    assert (found.severity, found.detail) == ("void", "See lines 2, 4, 3 of the file.")


def test_a_spread_that_grows_with_the_fit(findings, rng):
    x = rng.uniform(1, 10, 300)
    assert "target_transform" in findings(x, x * rng.normal(3, 0.5, 300))["uneven_spread"].text


def test_a_level_seen_once(findings, rng):
    found = findings(["once"] + ["a", "b"] * 20, rng.normal(size=41))
    assert found["leverage_1"].detail == "See line 2 of the file."


def test_a_perfect_fit_and_a_k_at_its_limit(findings, rng):
    x = rng.normal(size=100)
    assert "perfect_fit" in findings(x, 2 * x)
    assert "Raise max_k" in findings(x, rng.normal(size=100), kind="knn", max_k=2)["largest_k"].text
