import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from numpy.testing import assert_allclose

from nearline import KNN, OLS, NearlineError, Ridge
from tests.support import clean, fit


@pytest.fixture
def table(rng):
    table = pd.DataFrame({"a": rng.uniform(1, 9, 200), "g": rng.choice(list("pqr"), 200)})
    table["d"] = pd.Timestamp("1969-11-01") + pd.to_timedelta(rng.integers(0, 9000, 200), unit="h")
    return table.assign(y=np.exp(table.a / 4 + rng.normal(size=200) / 5))


@pytest.mark.parametrize(
    ("settings", "formula"),
    [
        ({"features": ["a", "g"], "terms": ["a:g"]}, "a * g"),
        ({"features": [], "terms": ["g : sqrt(a)"]}, "g:np.sqrt(a)"),
        ({"features": ["g", "a"], "intercept": False}, "g + a - 1"),
        ({"features": [], "terms": ["a*g"]}, "a * g"),
        ({"features": [], "terms": ["log1p(a) * g * a^2"]}, "np.log1p(a) * g * I(a**2)"),
        ({"features": ["a"], "terms": ["a**3", "log(a)^2:g"]}, "a + I(a**3) + I(np.log(a)**2):g"),
        ({"features": [], "terms": ["trend(d)"]}, "I((d - d.min()).dt.total_seconds() / 1e6)"),
        ({"features": ["a"], "terms": ["weekday(d)"]}, "a + C(d.dt.day_of_week)"),
        ({"features": ["a"], "terms": ["month(d)"], "degree": 2}, "a + I(a**2) + C(d.dt.month)"),
    ],
)
def test_terms_span_what_the_formula_does(table, settings, formula):
    model = OLS(**settings).fit(table, table.y)
    assert_allclose(model.predict(table), smf.ols(f"y ~ {formula}", table).fit().fittedvalues)
    assert not model.statistics_["aliased"]


def test_calendar_levels_have_the_right_names():
    days = pd.DataFrame({"d": pd.to_datetime(["2024-02-29", "1969-12-28"])})
    model = Ridge(features=[], terms=["weekday(d)", "month(d)"]).fit(days, [0, 1])
    assert model.term_names_ == [
        "weekday(d)[Thu]",
        "weekday(d)[Sun]",
        "month(d)[Feb]",
        "month(d)[Dec]",
    ]


def test_a_real_column_name_wins_over_the_syntax(table):
    table["log(a)"], table["a:g"] = np.arange(200.0), np.arange(200.0) ** 2
    model = OLS(features=[], terms=["log(a)", "a:g:a"]).fit(table, table.y)
    expected = OLS().fit(np.c_[table["log(a)"], table["a:g"] * table.a], table.y)
    assert_allclose(model.coef_, expected.coef_)


@pytest.mark.parametrize("kind", [OLS, Ridge, KNN])
def test_a_transformed_target_is_predicted_in_its_own_units(table, kind):
    X = table[["a"]]
    for name, forth, back in (("log", np.log, np.exp), ("sqrt", np.sqrt, np.square)):
        expected = back(kind().fit(X, forth(table.y)).predict(X))
        model = kind(target_transform=name, back_transform="median")
        assert_allclose(model.fit(X, table.y).predict(X), expected)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"terms": ["log(neg)"]}, "log.neg. needs values above 0, but 'neg' holds -1. Remove"),
        ({"terms": ["exp(a)"]}, "'exp' is no function"),
        ({"terms": ["__import__('os').getcwd()"]}, "is no function"),
        ({"terms": ["a:gg"]}, "no column 'gg'. Did you mean 'g'"),
        ({"terms": ["a*gg^2"]}, "no column 'gg'"),
        ({"terms": ["a^0.5"]}, "is no column or term"),
        ({"terms": ["g^2"]}, "needs numbers"),
        ({"terms": ["log1p(neg)"]}, "needs values above -1"),
        ({"reference": {"g": "nowhere"}}, "g has no level 'nowhere'"),
        ({"reference": {"a": 1}}, "no column 'a'"),
        ({"terms": ["log(g)"]}, "needs numbers"),
        ({"terms": ["month(a)"]}, "needs dates"),
        ({"features": ["d"]}, r"Use weekday\(d\)"),
        ({"target_transform": "log"}, "needs values above 0, but 'y' holds"),
    ],
)
def test_bad_terms_are_explained(table, settings, message):
    with pytest.raises(NearlineError, match=message):
        OLS(**settings).fit(table.assign(neg=-1.0), table.y - 2)


def test_auto_mpg_terms_match_r(reference):
    columns = [
        "mpg",
        "cylinders",
        "displacement",
        "horsepower",
        "weight",
        "acceleration",
        "year",
        "origin",
        "name",
    ]
    dataset, _ = clean(reference / "tables/auto-mpg.data", target="mpg", columns=columns)
    features, terms = ["horsepower", "weight", "year"], ["log(horsepower)", "weight:year"]
    train = fit(dataset, kind="ols", features=features, terms=terms).train
    assert train == pytest.approx({"rmse": 2.933323264, "r2": 0.8583937197}, rel=1e-9)


def test_a_square_gives_the_textbook_s_coefficients(reference):
    """James, Witten, Hastie and Tibshirani, table 3.10."""
    cars = pd.read_csv(reference / "tables/auto-mpg.data", sep=r"\s+", header=None, na_values="?")
    cars = cars[[0, 3]].dropna().set_axis(["mpg", "horsepower"], axis=1)
    model = OLS(terms=["horsepower^2"]).fit(cars[["horsepower"]], cars.mpg)
    assert model.term_names_ == ["horsepower", "horsepower^2"]
    assert list(model.coef_.round(4)) == [-0.4662, 0.0012]


def test_hours_are_levels_and_a_trend_is_per_day():
    moments = pd.date_range("1999-12-25", periods=24 * 40, freq="h")
    X = pd.DataFrame({"d": moments})
    y = 3.0 * (moments.hour == 7) + 0.5 * np.arange(len(X)) / 24
    terms = OLS(terms=["trend(d)", "hour(d)"]).fit(X, y).coefficients().estimate
    assert terms[["trend(d)", "hour(d)[7]", "hour(d)[8]"]].tolist() == pytest.approx(
        [0.5, 3, 0], abs=1e-9
    )


def test_a_blank_date_in_a_trend_costs_no_row():
    X = pd.DataFrame({"d": pd.to_datetime(["2024-01-01", "2024-01-02", None, "2024-01-04"])})
    assert_allclose(
        OLS(terms=["trend(d)"]).fit(X, [0, 1, 9, 3]).predict(X), [0, 1, 9, 3], atol=1e-9
    )


def test_a_chosen_reference_level_changes_the_terms_and_not_the_fit(table):
    level = table.g.value_counts().index[-1]
    terms = OLS(features=["a", "g"], reference={"G": level}).fit(table, table.y).coefficients()
    peer = smf.ols(f"y ~ a + C(g, Treatment('{level}'))", table).fit()
    assert f"g[{level}]" not in terms.index
    assert_allclose(sorted(terms.estimate), sorted(peer.params))
