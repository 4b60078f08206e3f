import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn import linear_model
from sklearn.model_selection import LeaveOneGroupOut, cross_val_predict
from sklearn.preprocessing import scale

from nearline import OLS, Logistic, Ridge
from nearline.words.linear import linear_statements
from tests.support import clean, fit


@pytest.mark.parametrize(
    ("shape", "count"), [((200, 5), 3), ((20, 60), 3), ((900, 2), 150), ((300, 20), 20)]
)
def test_ridge_agrees_with_scikit_learn(rng, shape, count):
    table = pd.DataFrame(rng.normal(5, 3, shape)).add_prefix("x")
    codes = rng.permutation(shape[0]) % count
    y, levels = table.x0 + np.sin(codes) + rng.normal(size=shape[0]), [f"g{c:03}" for c in codes]
    encoded, X = np.c_[scale(table), pd.get_dummies(levels)], table.assign(g=levels)
    model, expected = Ridge(penalty=2.5).fit(X, y), linear_model.Ridge(2.5).fit(encoded, y)
    assert_allclose(model.predict(X), expected.predict(encoded))
    assert_allclose(model.coef_ * [*table.std(ddof=0), *[1] * count], expected.coef_)
    assert_allclose(
        np.c_[table, encoded[:, -count:]] @ model.coef_ + model.intercept_, model.predict(X)
    )

    tuned = Ridge().fit(X, y).fitted_.state.tuning
    search = linear_model.RidgeCV(tuned.values, store_cv_results=True).fit(encoded, y)
    assert_allclose(tuned.rmse, np.sqrt(search.cv_results_.mean(axis=0)), rtol=1e-6)
    assert tuned.chosen == pytest.approx(search.alpha_)


@pytest.mark.parametrize("kind", [OLS, Ridge, Logistic])
def test_a_wide_table_s_category_may_come_first(rng, kind):
    table = pd.DataFrame(rng.normal(size=(20, 30))).add_prefix("x")
    table.insert(0, "g", rng.choice(list("abc"), 20))
    y = table.x0 > 0 if kind is Logistic else table.x0 + rng.normal(size=20)
    first, last = kind().fit(table, y), kind().fit(table[[*table.columns[1:], "g"]], y)
    assert_allclose(first.predict(table), y if kind is OLS else last.predict(table), atol=1e-9)
    if kind is not OLS:
        assert_allclose(first.coef_[..., -30:], last.coef_[..., :30], atol=1e-7)


def test_ridge_classifies_like_scikit_learn(iris):
    X = iris.drop(columns="class")
    expected = linear_model.RidgeClassifier(3).fit(scale(X), iris["class"]).predict(scale(X))
    assert (Ridge(penalty=3).fit(X, iris["class"]).predict(X) == expected).all()


def test_ridge_holds_out_whole_groups(rng):
    X, y, groups = rng.normal(size=(64, 6)), rng.normal(size=64), np.arange(64) % 8
    tuning = Ridge().fit(X, y, groups=groups).fitted_.state.tuning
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
    assert "no p-values" in linear_statements(ridge.statistics)[0]


def test_held_out_groups_with_an_absorbed_category_match_scikit_learn(rng):
    codes, groups = rng.permutation(600) % 200, np.arange(600) % 4
    X = pd.DataFrame({"x": rng.normal(size=600), "g": [f"g{code:03}" for code in codes]})
    y = X.x + np.sin(codes) + rng.normal(size=600)
    tuning = Ridge().fit(X, y, groups=groups).fitted_.state.tuning
    encoded, peer = np.c_[scale(X.x), np.eye(200)[codes]], linear_model.Ridge(tuning.values[12])
    predicted = cross_val_predict(peer, encoded, y, groups=groups, cv=LeaveOneGroupOut())
    assert tuning.rmse[12] == pytest.approx(np.mean((predicted - y) ** 2) ** 0.5)


def test_a_reference_level_restates_the_coefficients_and_changes_no_prediction(iris):
    X, y = iris[["petal_width", "class"]], iris.sepal_width
    plain, restated = Ridge().fit(X, y), Ridge(reference={"class": X["class"][60]}).fit(X, y)
    assert_allclose(restated.predict(X), plain.predict(X))
    assert_allclose(restated.coef_[1:], plain.coef_[1:] - plain.coef_[2])
    assert restated.intercept_ == pytest.approx(plain.intercept_ + plain.coef_[2])
