import json
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from numpy.testing import assert_allclose
from scipy import stats
from sklearn.base import clone
from statsmodels.stats.outliers_influence import variance_inflation_factor

from nearline import OLS, NearlineError, Ridge
from nearline.words.linear import linear_statements
from tests.support import clean_iris, fit


@pytest.fixture
def table(rng):
    n = 80
    table = pd.DataFrame({"x": rng.normal(3, 1, n), "z": rng.uniform(1, 9, n)})
    table["g"] = rng.choice(["a", "b", "c"], n, p=[0.7, 0.15, 0.15])
    table["h"] = rng.choice(["p", "q"], n, p=[0.75, 0.25])
    table["y"] = 5 + table.x + (table.g == "b") + rng.normal(size=n) * table.z / 6
    table["site"] = rng.integers(0, 12, n)
    return table


DESIGNS = [
    ("x", {"features": ["x"]}),
    ("g + x + z", {"features": ["g", "x", "z"]}),
    ("x + z - 1", {"features": ["x", "z"], "intercept": False}),
    ("x + I(x**2) + I(x**3)", {"features": ["x"], "degree": 3}),
    ("x + np.log(z) + x:z", {"features": ["x"], "terms": ["log(z)", "x:z"]}),
    ("g + h + g:h", {"features": ["g", "h"], "terms": ["g:h"]}),
]


@pytest.mark.parametrize("errors", ["classical", "hc3"])
@pytest.mark.parametrize(("formula", "settings"), DESIGNS)
def test_inference_matches_statsmodels(table, formula, settings, errors):
    cov_type = {"classical": "nonrobust", "hc3": "HC3"}[errors]
    expected = smf.ols(f"y ~ {formula}", table).fit(use_t=True, cov_type=cov_type)
    model = OLS(alpha=0.1, standard_errors=errors, **settings).fit(table, table.y)

    columns = [expected.params, expected.bse, expected.tvalues, expected.pvalues]
    expected_terms = np.column_stack([*columns, expected.conf_int(0.1)])
    assert_allclose(model.coefficients().drop(columns="vif"), expected_terms, rtol=1e-7)
    found, suffix = model.statistics_, "" if model.intercept else "_uncentred"
    assert_allclose(
        [found[key] for key in (f"r2{suffix}", f"adjusted_r2{suffix}", "aic", "bic")],
        [expected.rsquared, expected.rsquared_adj, expected.aic, expected.bic],
    )
    assert found["residual_std_error"] == pytest.approx(expected.mse_resid**0.5)
    assert found["standard_errors"] == errors
    assert found["f_test"]["f"] == pytest.approx(float(expected.fvalue))
    assert found["f_test"]["p"] == pytest.approx(float(expected.f_pvalue), rel=1e-6, abs=0)

    prediction = expected.get_prediction(table[:9])
    t = stats.t.ppf(0.95, expected.df_resid)
    for interval, spread in (("confidence", prediction.se_mean), ("prediction", prediction.se_obs)):
        wanted = prediction.predicted_mean[:, None] + np.outer(t * spread, [0, -1, 1])
        assert_allclose(model.predict(table[:9], interval=interval), wanted, rtol=1e-7)


@pytest.mark.parametrize(("formula", "settings"), DESIGNS)
def test_rows_and_collinearity_match_statsmodels(table, formula, settings):
    expected = smf.ols(f"y ~ {formula}", table).fit()
    model, influence = OLS(**settings).fit(table, table.y), expected.get_influence()
    rows = model.diagnostics(table, table.y)
    assert_allclose(rows.leverage, influence.hat_matrix_diag)
    assert_allclose(rows.studentised_residual, influence.resid_studentized_external)
    assert_allclose(rows.cooks_distance, influence.cooks_distance[0])
    if model.intercept:
        X = expected.model.exog
        vif = [variance_inflation_factor(X, column) for column in range(1, X.shape[1])]
        assert_allclose(model.coefficients().vif[1:], vif, rtol=1e-7)
        scaled = (X[:, 1:] - X[:, 1:].mean(axis=0)) / X[:, 1:].std(axis=0)
        assert model.statistics_["condition_number"] == pytest.approx(np.linalg.cond(scaled))


def test_each_category_has_the_f_test_of_dropping_it(table):
    full, without = (smf.ols(f"y ~ x + h{more}", table).fit() for more in (" + g", ""))
    test = OLS().fit(table[["x", "g", "h"]], table.y).statistics_["category_tests"]["g"]
    assert_allclose([test["f"], test["p"], test["df_numerator"]], full.compare_f_test(without))


def test_the_iris_line_is_not_significant():
    result = fit(clean_iris()[0], kind="ols", features=["sepal_length"])
    test = result.statistics["f_test"]
    assert_allclose([test["f"], test["p"]], [1.791753963, 0.1827652153], rtol=1e-9)
    assert result.statistics["standard_errors"] == "classical"
    assert "not rejected at 0.05" in linear_statements(result.statistics)[0]


@pytest.mark.filterwarnings("ignore:g holds")
def test_the_commonest_level_is_the_reference_and_an_unseen_one_gets_the_average(table):
    table["g"] = table.g.replace({"a": "zz"})
    model = OLS().fit(table[["x", "g"]], table.y)
    assert model.term_names_ == ["x", "g[b]", "g[c]"]
    unseen = model.predict(pd.DataFrame({"g": ["new"], "x": [2.0]}))
    assert_allclose(unseen, model.predict(table.assign(x=2.0)).mean())


def test_a_level_seen_once_has_leverage_one(table):
    table.loc[0, "g"] = "once"
    X = table[["x", "g"]]
    model = OLS(standard_errors="hc3").fit(X, table.y)
    rows, terms = model.diagnostics(X, table.y), model.coefficients()
    assert rows.leverage[0] == 1
    assert list(rows.index[rows.cooks_distance.isna()]) == [0]
    assert list(terms.index[terms.std_error.isna()]) == ["g[once]"]
    without = smf.ols("y ~ x + g", table[1:]).fit(cov_type="HC3")
    assert terms.std_error["x"] == pytest.approx(without.bse["x"])
    assert "No hc3 standard error exists for g[once]" in " ".join(model.summary().split())
    assert model.statistics_["f_test"]["df_numerator"] == 3


def test_the_summary_is_a_readable_table(iris):
    text = OLS().fit(iris[["sepal_length"]], iris.sepal_width).summary()
    assert repr(text) == str(text)
    line = next(line for line in text.splitlines() if line.startswith("sepal_length"))
    assert line.split()[1:5] == ["-0.0572682", "0.04278", "-1.34", "0.183"]


def test_least_squares_masks_the_middle_iris_class(iris):
    X = iris.drop(columns="class")
    assert (OLS().fit(X, iris["class"]).predict(X) == iris["class"]).sum() == 127


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: OLS(degree=0).fit([1, 2], [1, 2]), "degree is 0; expected a whole number"),
        (lambda: OLS().fit([[1, 2], [3]], [1, 2]), "differ in length"),
        (lambda: OLS().fit([1, 2, 3], ["a", np.nan, "b"]), "y has missing values"),
        (lambda: OLS(intercept=False).fit([0, 0, 0], [1, 2, 3]), "every feature is 0"),
        (lambda: OLS().predict([[1]]), "not fitted"),
        (lambda: OLS().fit([[1], [np.nan], [3]], [1, 2, 4]), "'x1' has missing values"),
        (lambda: OLS().fit([[1], [np.inf], [3]], [1, 2, 4]), "'x1' has infinite values"),
        (lambda: OLS().fit([[1], [2], [3]], [1, np.nan, 4]), "missing or infinite"),
        (lambda: OLS().fit([[1], [2]], [1, 2, 3]), "one value for each of the 2 rows"),
        (lambda: OLS().fit([1, 2, 3], [1, 2, 4]).predict([[1, 2]]), "X has 2 features"),
        (lambda: OLS(standard_errors="clustered").fit([1, 2, 3], [1, 2, 4]), "no groups"),
        (lambda: OLS(standard_errors="serial").fit([1, 2, 3], [1, 2, 4]), "Set split.time"),
        (lambda: OLS().fit([1, 2, 3], [1, 2, 4], groups=[1, 1, 1]), "2 or more groups"),
        (lambda: OLS().fit([1, 2, 3], [1, 2, 4]).predict([np.nan]), "has missing values"),
        (lambda: OLS().fit(pd.DataFrame({"a": [1, "x", 3]}), [1, 2, 4]), "'a' holds mixed"),
    ],
)
def test_bad_input_is_explained(call, message):
    with pytest.raises(NearlineError, match=message):
        call()


def test_dataframes_are_matched_by_name_and_left_unchanged(table):
    before = table.copy()
    model = OLS().fit(table[["x", "z"]], table.y)
    assert_allclose(model.predict(table[["g", "z", "x"]]), model.predict(table[["x", "z"]].values))
    with pytest.raises(NearlineError, match="X has no column 'z'"):
        model.predict(table[["x"]])
    pd.testing.assert_frame_equal(table, before)


def test_a_level_seen_in_one_group_has_no_clustered_error(table):
    X = table[["x"]].assign(region=np.where(table.site == table.site[0], "rare", "main"))
    for features in (X, table[["x"]].assign(site=table.site.astype(str))):
        model = OLS().fit(features, table.y, groups=table.site)
        assert model.coefficients().std_error[2:].isna().all()
        assert model.coefficients().std_error["x"] > 0
        assert "rests on one group" in " ".join(model.summary().split())


@pytest.mark.parametrize(
    ("settings", "full", "without"),
    [({"intercept": False}, "x + g", "x"), ({"terms": ["x:g"]}, "x * g", "x")],
)
def test_a_category_s_test_ignores_its_coding(table, settings, full, without):
    fits = [smf.ols(f"y ~ {formula}", table).fit() for formula in (full, without)]
    test = OLS(**settings).fit(table[["x", "g"]], table.y).statistics_["category_tests"]["g"]
    assert test["f"] == pytest.approx(fits[0].compare_f_test(fits[1])[0])


@pytest.mark.parametrize("terms", [[], ["x:g"], ["g:h", "x:h"]])
@pytest.mark.filterwarnings("ignore:g holds")
def test_an_unseen_level_s_interval_covers_the_spread_between_levels(table, terms):
    X, y = table[["x", "g", "h"]], table.y + 500 * (table.g == "c") * table.x
    model = OLS(terms=terms, standard_errors="classical").fit(X, y)
    t = stats.t.ppf(0.975, model.statistics_["df_residual"])
    centre, _, high = model.predict(X[:1].assign(g="new"), interval="confidence")[0]
    spread = model.predict(X.assign(x=X.x[0], h=X.h[0])).std()
    assert spread * t < high - centre < 1.02 * spread * t


def test_python_types_keep_their_meaning(table):
    flags = pd.DataFrame({2020: table.x > 3, 2019: table.z})
    model = OLS().fit(flags, table.y.round(2).map(str).map(Decimal))
    expected = OLS().fit(flags.to_numpy(float), table.y.round(2)).predict(flags.to_numpy(float))
    for form in (flags, flags.astype(float), flags[[2019, 2020]], flags.to_numpy(float)):
        assert_allclose(model.predict(form), expected)


@pytest.mark.parametrize("row", range(0, 20, 3))
def test_the_only_row_off_a_perfect_line_is_infinitely_far_out(row):
    x = 1.5 * np.arange(20)
    y = x / 3 + 5 * (np.arange(20) == row)
    assert OLS().fit(x, y).diagnostics(x, y).studentised_residual[row] == np.inf


def test_a_mean_that_rests_on_one_group_has_no_confidence_interval(rng):
    groups = np.repeat(np.arange(10), 8)
    X = pd.DataFrame({"x": rng.normal(size=80), "kind": np.where(groups == 0, "rare", "usual")})
    model = OLS().fit(X, rng.normal(size=10)[groups] + rng.normal(size=80), groups=groups)
    assert (np.isnan(model.predict(X, interval="confidence")[:, 1]) == (groups == 0)).all()
    assert np.isfinite(model.predict(X, interval="prediction")).all()


def test_without_an_intercept_the_hypothesis_is_about_zero(rng):
    summary = OLS(intercept=False).fit(["a", "b"] * 10, 100 + rng.normal(size=20)).summary()
    assert "mean is 0 everywhere" in " ".join(summary.split())
    assert "linear relationship" not in summary


def test_a_prediction_interval_follows_an_uneven_spread(rng):
    x = rng.uniform(1, 10, 6000)
    y = x + x * rng.normal(size=6000) / 3
    _, low, high = OLS().fit(x[:2000], y[:2000]).predict(x[2000:], interval="prediction").T
    covered = pd.Series((low < y[2000:]) & (y[2000:] < high))
    assert covered.groupby(pd.qcut(x[2000:], 5), observed=True).mean().between(0.91, 0.99).all()


@pytest.mark.parametrize(
    "model", [OLS(), OLS(degree=2), OLS(intercept=False, terms=["x:g"]), Ridge(penalty=3)]
)
def test_parts_add_up_and_left_out_rows_match_refits(table, model):
    X = table[["x", "g", "z"]].assign(site=(np.arange(80) % 16).astype(str))
    fitted = model.fit(X, table.y).fitted_
    matrix = fitted.matrix(model.intake_.typed(X, fitted.encoding, ""))
    base, by_column, _ = fitted.state.parts(matrix)
    assert_allclose(base + by_column.sum(axis=1)[:, 0], model.predict(X))
    if model.kind == "ols":  # ridge would standardise anew
        refit = clone(model).fit(X[1:], table.y[1:]).predict(X[:1])
        assert_allclose(fitted.state.fit.left_out(matrix, table.y.to_numpy())[0], refit)
    if fitted.state.fit.basis.intercept:
        assert_allclose(by_column.mean(axis=0), 0, atol=1e-12)


def test_a_wide_table_s_statistics_stay_short(rng):
    statistics = OLS().fit(rng.normal(size=(30, 600)), rng.normal(size=30)).statistics_
    assert statistics["aliased_terms"] == 571
    assert len(json.dumps(statistics, allow_nan=False)) < 10_000
