"""The robust errors against their definitions, written with n-by-n matrices."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose
from scipy import stats

from nearline import OLS
from nearline.maths.linear import sandwich


def adjusted_influences(X, groups):
    """I - H, and for each group the matrix that turns the target into its CR2 score."""
    pseudoinverse = np.linalg.pinv(X)
    residual_maker, influences = np.eye(len(X)) - X @ pseudoinverse, []
    for rows in (groups == group for group in np.unique(groups)):
        values, axes = np.linalg.eigh(residual_maker[rows][:, rows])
        root = axes * np.where(values > 1e-9, np.abs(values) + 1e-300, np.inf) ** -0.5 @ axes.T
        influences.append(pseudoinverse[:, rows] @ root @ residual_maker[rows])
    return np.array(influences)  # groups x terms x rows


def bell_mccaffrey(influences):
    products = np.einsum("gtr,htr->tgh", influences, influences)
    return np.einsum("tgg->t", products) ** 2 / np.sum(products**2, axis=(1, 2))


@pytest.fixture
def case(rng):
    groups = np.repeat(np.arange(14), [1, 1, 1, 2, 2, 3, 3, 3, 5, 8, 9, 20, 30, 40])
    groups = rng.permutation(groups)
    X = np.c_[rng.lognormal(size=128), rng.normal(size=14)[groups], groups > 11]
    return X, rng.normal(size=14)[groups] + rng.normal(size=128), groups


@pytest.mark.parametrize("absorbed", [False, True])
def test_clustered_errors_are_cr2_with_bell_and_mccaffrey_s_degrees_of_freedom(case, absorbed):
    X, y, groups = case
    table, full = pd.DataFrame(X), sm.add_constant(X)
    if absorbed:
        table, full = table[[0]].assign(g=groups.astype(str)), np.c_[X[:, 0], np.eye(14)[groups]]
    influences = adjusted_influences(full, groups)
    errors, df = np.linalg.norm(influences @ y, axis=0), bell_mccaffrey(influences)
    found = OLS().fit(table, y, groups=groups).coefficients()
    if absorbed:
        found, errors, df = found[1:2], errors[:1], df[:1]
    assert_allclose(found.std_error, errors, rtol=1e-8)
    assert_allclose(found.p, 2 * stats.t.sf(np.abs(found.estimate) / errors, df), rtol=1e-6)


def test_the_bound_for_large_tables_is_a_little_below_the_exact_degrees(case, monkeypatch):
    X, y, groups = case
    monkeypatch.setattr(sandwich, "_EXACT_DF_CELLS", 0)
    bound = OLS().fit(X, y, groups=groups).fitted_.state.covariance.df
    shares = bound / bell_mccaffrey(adjusted_influences(sm.add_constant(X), groups))
    assert ((shares > 0.5) & (shares < 1 + 1e-9)).all()


def test_serial_errors_are_equal_weighted_cosines_of_each_time_s_scores(rng):
    times = rng.permutation(240) // 2 * 1.5
    X, y = rng.normal(size=(240, 2)), rng.normal(size=240)
    scores = adjusted_influences(sm.add_constant(X), times) @ y
    count = 7  # 0.3 x 120^(2/3)
    waves = np.cos(np.pi * np.outer(np.arange(1, count + 1), np.arange(120) + 0.5) / 120)
    errors = np.sqrt(120 * np.mean((np.sqrt(2 / 120) * waves @ scores) ** 2, axis=0))
    model = OLS().fit(X, y, times=times)
    found = model.coefficients()
    assert_allclose(found.std_error, errors)
    assert_allclose(found.p, 2 * stats.t.sf(np.abs(found.t), count))
    assert model.statistics_["standard_errors"] == "serial"


def test_hc3_by_codes_matches_statsmodels(rng):
    codes = np.maximum(np.arange(600) % 31 - 1, 0)
    x, y = rng.normal(size=600), rng.normal(size=600) * (1 + codes)
    model = OLS().fit(pd.DataFrame({"x": x, "g": [f"{code:02}" for code in codes]}), y)
    expected = sm.OLS(y, np.c_[np.ones(600), x, np.eye(30)[codes, 1:]]).fit(cov_type="HC3")
    assert_allclose(model.std_errors_, expected.bse)
    exact = bell_mccaffrey(adjusted_influences(expected.model.exog, np.arange(600)))
    assert_allclose(model.fitted_.state.covariance.df[2:], exact[2:], rtol=0.03)


def test_a_level_of_one_time_has_no_serial_error(rng):
    times = np.arange(200) // 10
    X = pd.DataFrame({"x": rng.normal(size=200), "holiday": times == 7})
    errors = OLS().fit(X, rng.normal(size=200), times=times).std_errors_
    assert np.isnan(errors).tolist() == [False, False, True]
