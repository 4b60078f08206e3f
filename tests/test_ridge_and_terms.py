import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from numpy.testing import assert_allclose
from sklearn import linear_model
from sklearn.model_selection import LeaveOneGroupOut, cross_val_predict
from sklearn.preprocessing import scale

from nearline import KNN, OLS, NearlineError, Ridge
from tests.support import clean, fit


@pytest.mark.parametrize("shape", [(200, 5), (20, 60)])
def test_ridge_agrees_with_scikit_learn(rng, shape):
    table = pd.DataFrame(rng.normal(5, 3, shape)).add_prefix("x")
    y, levels = table.x0 + rng.normal(size=shape[0]), rng.choice(list("abc"), shape[0])
    encoded, X = np.c_[scale(table), pd.get_dummies(levels)], table.assign(g=levels)
    model, expected = Ridge(penalty=2.5).fit(X, y), linear_model.Ridge(2.5).fit(encoded, y)
    assert_allclose(model.predict(X), expected.predict(encoded))
    assert_allclose(model.coef_ * [*table.std(ddof=0), 1, 1, 1], expected.coef_)
    assert_allclose(
        np.c_[table, encoded[:, -3:]] @ model.coef_ + model.intercept_, model.predict(X)
    )

    tuned = Ridge().fit(X, y).fitted.state.tuning
    search = linear_model.RidgeCV(tuned.values, store_cv_results=True).fit(encoded, y)
    assert_allclose(tuned.rmse, np.sqrt(search.cv_results_.mean(axis=0)), rtol=1e-6)
    assert tuned.chosen == pytest.approx(search.alpha_)


def test_ridge_classifies_like_scikit_learn(iris):
    X = iris.drop(columns="class")
    expected = linear_model.RidgeClassifier(3).fit(scale(X), iris["class"]).predict(scale(X))
    assert (Ridge(penalty=3).fit(X, iris["class"]).predict(X) == expected).all()


def test_ridge_holds_out_whole_groups(rng):
    X, y, groups = rng.normal(size=(64, 6)), rng.normal(size=64), np.arange(64) % 8
    tuning = Ridge().fit(X, y, groups=groups).fitted.state.tuning
    peer = linear_model.Ridge(tuning.values[15])
    predicted = cross_val_predict(peer, scale(X), y, groups=groups, cv=LeaveOneGroupOut())
    assert tuning.rmse[15] == pytest.approx(np.mean((predicted - y) ** 2) ** 0.5)


def test_ridge_beats_least_squares_on_rare_levels_and_reports_no_p_values(rng, tmp_path):
    table = pd.DataFrame({f"c{i}": rng.choice(list("abcdefghij"), 150) for i in range(11)})
    table["x"] = rng.normal(size=150)
    table.assign(y=table.x + rng.normal(size=150)).to_csv(tmp_path / "t.csv", index=False)
    dataset, _ = clean(tmp_path / "t.csv", split={"repeats": 1})
    ridge, ols = fit(dataset, kind="ridge"), fit(dataset, kind="ols")
    assert ridge.validation.cv["rmse"] < 0.6 * ols.validation.cv["rmse"]
    assert {row.p for row in ridge.description.coefficients} == {None}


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
        assert_allclose(kind(target_transform=name).fit(X, table.y).predict(X), expected)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"terms": ["log(neg)"]}, "log.neg. needs values above 0, but 'neg' holds -1. Remove"),
        ({"terms": ["exp(a)"]}, "'exp' is no function"),
        ({"terms": ["__import__('os').getcwd()"]}, "is no function"),
        ({"terms": ["a:gg"]}, "no column 'gg'. Did you mean 'g'"),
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
    train = fit(dataset, kind="ols", features=features, terms=terms).validation.train
    assert train == pytest.approx({"rmse": 2.933323264, "r2": 0.8583937197}, rel=1e-9)
