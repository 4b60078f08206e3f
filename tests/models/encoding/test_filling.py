import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from nearline import OLS


def correlated(rng, n_rows, width):
    return np.sqrt(0.7) * rng.normal(size=(n_rows, 1)) + np.sqrt(0.3) * rng.normal(
        size=(n_rows, width)
    )


def test_the_median_fills_with_the_median():
    X = pd.DataFrame({"a": [1, 2, 3, 4, 50, None]})
    encoding = OLS().fit(X, np.arange(6), missing="median").fitted_.encoding
    assert encoding.filling.apply(X)[-1, 0] == 3
    assert encoding.labels == ["a", "missing(a)"]


def test_a_blank_takes_its_expected_value_whichever_other_cells_are_blank(rng):
    X = pd.DataFrame(correlated(rng, 40_000, 3), columns=["a", "b", "x"])
    X[["a", "b"]] = X[["a", "b"]].mask(rng.random((len(X), 2)) < 0.3)
    filling = OLS().fit(X, X.x, missing="regression").fitted_.encoding.filling
    new = pd.DataFrame({"a": np.nan, "b": [2.0, np.nan], "x": 1.0})
    # With all correlations 0.7, each of k known columns has the weight 0.7 / (1 + 0.7 (k - 1)).
    assert_allclose(filling.apply(new)[:, 0], [3 * 0.7 / 1.7, 0.7], atol=0.02)


@pytest.mark.parametrize("is_category", [False, True])
def test_a_useless_feature_does_not_pick_up_a_missing_one_s_effect(rng, is_category):
    def is_significant(missing):
        X = pd.DataFrame(correlated(rng, 600, 3), columns=["a", "b", "x"])
        y = 2 * X.a + X.b + rng.normal(size=600)
        X[["a", "b"]] = X[["a", "b"]].mask(rng.random((600, 2)) < 0.2)
        X["x"] = X.x > 0 if is_category else X.x
        return OLS().fit(X, y, missing=missing).coefficients().p.iloc[3] < 0.05

    assert np.mean([is_significant("regression") for _ in range(100)]) <= 0.1
    assert np.mean([is_significant("median") for _ in range(10)]) > 0.9


def test_a_filled_value_stays_in_a_term_s_domain(rng):
    X = pd.DataFrame({"x": np.arange(1.0, 41), "a": np.arange(1.0, 41) + rng.uniform(size=40)})
    X.loc[::4, "a"] = np.nan
    model = OLS(terms=["log(a)"]).fit(X, X.x**2, missing="regression")
    assert np.isfinite(model.predict(pd.DataFrame({"x": [-100.0], "a": [np.nan]}))).all()
