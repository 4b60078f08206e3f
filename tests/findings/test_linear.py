import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter

from nearline import OLS, Logistic
from nearline.findings.linear import linear_findings
from nearline.findings.linear_dates import date_of_dependence


def dated(rng, persistence, n=400):
    """Shuffled rows whose errors follow `day`, beside a date that means nothing."""
    days = pd.date_range("2020-01-01", periods=n, unit="us")
    table = pd.DataFrame({"born": rng.permutation(days), "day": days, "x": rng.normal(size=n)})
    table["y"] = table.x + lfilter([1], [1, -persistence], rng.normal(size=n))
    return table.sample(frac=1, random_state=0)


def test_errors_allow_for_a_date_that_the_residuals_follow(rng):
    table = dated(rng, 0.8)
    table.loc[::50, "day"] = pd.NaT
    X = table.drop(columns="y")
    assert date_of_dependence(table, "y") == date_of_dependence(table[["day", "y"]], "y") == "day"
    for model in (OLS().fit(X, table.y), Logistic().fit(X, table.y > 0)):
        assert model.statistics_["standard_errors"] == "serial"
        assert [one.column for one in linear_findings("m", model.statistics_)] == ["day"]
    assert OLS(standard_errors="classical").fit(X, table.y).statistics_["errors_along"] is None


def test_independent_rows_follow_no_date_in_any_order(rng):
    for _ in range(20):
        table = dated(rng, 0).sort_values("y")
        table["month"] = table.day.dt.to_period("M").dt.to_timestamp()
        assert date_of_dependence(table, "y") is None


def test_a_group_s_own_date_is_no_time(rng):
    table = dated(rng, 0, 100)
    groups = np.repeat(np.arange(100), 5)
    assert date_of_dependence(table.iloc[groups], "y", groups) is None


@pytest.mark.parametrize("model", [OLS(standard_errors="hc3"), Logistic(standard_errors="hc3")])
def test_only_details_name_levels(rng, model):
    person = rng.choice(["secret_a", "secret_b", "secret_c"], 90).astype(object)
    person[0] = "secret_once"
    X = pd.DataFrame({"person": person, "again": person, "x": rng.normal(size=90)})
    X["near"] = X.x + rng.normal(size=90) / 50
    findings = linear_findings("m", model.fit(X, rng.integers(0, 2, 90)).statistics_)
    assert {"aliased", "collinear"} <= {one.kind for one in findings}
    assert not any("secret" in one.text for one in findings)
    assert any("secret" in one.detail for one in findings)
