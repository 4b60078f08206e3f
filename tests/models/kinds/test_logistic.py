import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose
from scipy.special import softmax
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import scale

from nearline import Logistic, NearlineError
from nearline.findings.linear import linear_findings
from nearline.maths.linear.logistic import PRIOR_SD


def classified(rng, n, classes=2, levels=3):
    """A table, its columns written out after a constant, and classes that depend on both."""
    codes = np.maximum(np.arange(n) % (levels + 1) - 1, 0)
    table = pd.DataFrame({"a": rng.normal(50, 4, n), "g": [f"g{code:02}" for code in codes]})
    table["b"] = rng.exponential(size=n)
    full = np.c_[np.ones(n), table.a, np.eye(levels)[codes, 1:], table.b]
    utilities = scale(full) @ rng.normal(size=(levels + 2, classes)) / levels**0.5 / 2
    return table, full, np.argmax(utilities + rng.gumbel(size=(n, classes)), axis=1)


@pytest.mark.parametrize(("n", "levels"), [(300, 3), (2000, 20), (70_000, 14)])
def test_two_classes_match_statsmodels(rng, n, levels):
    table, full, y = classified(rng, n, levels=levels)
    model, expected = Logistic().fit(table, y), sm.Logit(y, full).fit(disp=False)
    columns = [expected.params, expected.bse, expected.tvalues, expected.pvalues]
    wanted = np.column_stack([*columns, expected.conf_int(), np.exp(expected.params)])
    assert_allclose(model.coefficients().drop(columns="vif"), wanted, rtol=1e-7, atol=1e-100)
    assert_allclose(model.predict_proba(table)[:, 1], expected.predict(), rtol=1e-8)
    found = model.statistics_
    assert_allclose(
        [found["aic"], found["bic"], found["pseudo_r2"], found["f_test"]["p"]],
        [expected.aic, expected.bic, expected.prsquared, expected.llr_pvalue],
    )
    wald = expected.wald_test(np.eye(levels + 2)[2:-1], scalar=True)
    assert found["category_tests"]["g"]["p"] == pytest.approx(wald.pvalue, rel=1e-5, abs=0)
    assert (found["standard_errors"], found["separated"]) == ("classical", False)


@pytest.mark.parametrize(("n", "classes", "levels"), [(600, 3, 3), (24_000, 13, 16)])
def test_more_classes_match_statsmodels(rng, n, classes, levels):
    table, full, y = classified(rng, n, classes, levels)
    model = Logistic().fit(table, y)
    found = model.coefficients()
    expected, estimates = sm.MNLogit(y, full), found.estimate.to_numpy()
    covariance = np.linalg.inv(-expected.hessian(estimates))
    assert_allclose(covariance @ expected.score(estimates), 0, atol=1e-7)  # Newton's next step
    assert_allclose(found.std_error, np.sqrt(np.diag(covariance)), rtol=1e-7)
    assert found.index[1] == "1: a"
    scores = full[:, 1:] @ model.coef_.T + model.intercept_
    assert_allclose(model.predict_proba(table), softmax(scores, axis=1))


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("errors", ["hc3", "clustered"])
def test_robust_errors_approach_the_plain_sandwich_on_many_rows(rng, classes, errors):
    table, full, y = classified(rng, 2000, classes)
    rows = np.repeat(np.arange(2000), 3)
    model = Logistic(standard_errors=errors).fit(table.iloc[rows], y[rows], groups=rows)
    expected = sm.MNLogit(y, full).fit(disp=False, cov_type="HC0").bse.T.ravel()
    assert_allclose(model.std_errors_, expected / (3**0.5 if errors == "hc3" else 1), rtol=0.02)
    assert model.statistics_["standard_errors"] == errors


def test_aliased_and_nearly_collinear_columns(rng):
    table, full, y = classified(rng, 400)
    expected = sm.Logit(y, full).fit(disp=False)
    model = Logistic().fit(table.assign(sum=table.a + table.b, one=1.0), y)
    assert model.statistics_["aliased"] == {"sum": ["a", "b"], "one": []}
    assert_allclose(model.coefficients().std_error[:5], expected.bse, rtol=1e-7)
    close = table.assign(b=table.a + 1e-6 * table.b)
    aliased = Logistic().fit(close.assign(twice=2 * close.a), y).statistics_["aliased"]
    assert aliased == {"twice": ["a"]}
    model = Logistic().fit(close, y)
    assert_allclose(model.predict_proba(close)[:, 1], expected.predict(), rtol=1e-6)
    assert model.std_errors_[-1] == pytest.approx(1e6 * expected.bse[-1], rel=1e-6)


@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize("shape", [(60, 3), (30, 80), (120, 70)])
def test_separated_classes_get_a_weak_prior(rng, shape, classes):
    X = rng.normal(3, 2, shape)
    y = pd.qcut(X[:, 0], classes, labels=False)
    model = Logistic().fit(X, y)
    # scikit-learn gives each of more classes its own weights, and their difference has twice that.
    strength = PRIOR_SD**2 if classes == 2 else PRIOR_SD**2 / 2
    expected = LogisticRegression(C=strength, solver="newton-cg", tol=1e-10).fit(scale(X), y)
    assert_allclose(model.predict_proba(X), expected.predict_proba(scale(X)), atol=1e-6)
    assert linear_findings("m", model.statistics_)[0].kind == "separation"


@pytest.mark.parametrize("dtype", [float, str])
def test_a_few_rows_of_one_class_separate_and_leave_the_rest_alone(rng, dtype):
    table, full, y = classified(rng, 1000)
    y[:4], rare = 1, (np.arange(1000) < 4).astype(dtype)
    model = Logistic().fit(table.assign(rare=rare), y)
    assert model.statistics_["separated"]
    assert model.predict_proba(table.assign(rare=rare))[:4, 1].max() < 0.9999
    others = sm.Logit(y[4:], full[4:]).fit(disp=False)
    assert np.abs((model.coefficients().estimate[:5] - others.params) / others.bse).max() < 0.2


def test_a_far_row_is_not_taken_for_separation(rng):
    x = np.append(rng.normal(size=200), 1e4)
    y = x + rng.logistic(size=201) > 0
    model = Logistic().fit(x, y)
    assert not model.statistics_["separated"]
    expected = sm.Logit(y[:-1], sm.add_constant(x[:-1])).fit(disp=False)
    assert model.coef_[0, 0] == pytest.approx(expected.params[1])


def test_a_numeric_target_is_refused():
    with pytest.raises(NearlineError, match="predicts classes, but the target holds numbers"):
        Logistic().fit([1, 2, 3], [0.5, 2, 1], task="regression")
