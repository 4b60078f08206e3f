import json

import numpy as np
import pandas as pd
import pytest

from nearline import OLS, NearlineError
from nearline.models.registry import configure
from nearline.validation.assess import assess
from tests.maths.linear.exact import all_coefficients, digits, exact_fit
from tests.support import clean


def said(model):
    return " ".join(model.summary().split())


NIST = ["Norris", "Pontius", "NoInt1", "NoInt2", "Filip", "Longley"]
NIST += [f"Wampler{i}" for i in range(1, 6)]


@pytest.mark.parametrize("name", NIST)
def test_certified_values_through_python_and_the_pipeline(reference, name):
    case = json.loads((reference / "nist/certified.json").read_text())[name]
    path = reference / "nist" / case["csv"]
    table = pd.read_csv(path, dtype=str).map(float)
    settings = {"degree": case["degree"], "intercept": case["intercept"]}
    model = OLS(**settings).fit(table[case["predictors"]], table.y)
    statistics = model.statistics_
    assert digits(all_coefficients(model), case["coefficients"]) >= 13
    assert digits(model.std_errors_, case["std_errors"]) >= 10
    assert digits(statistics["residual_std_error"], case["residual_sd"]) >= 10
    assert digits(statistics["r2" if case["r2_centered"] else "r2_uncentred"], case["r2"]) >= 10

    dataset, _ = clean(path, split={"folds": 3, "repeats": 1})
    terms = assess(configure("ols", settings), dataset).terms
    assert digits(terms.estimate, case["coefficients"]) >= 13
    assert digits(terms.std_error, case["std_errors"]) >= 10


def hard_design(rng, n):
    """Large offsets, mixed scales and near-collinearity, each present or not."""
    p = rng.integers(2, 6)
    X = rng.normal(size=(n, p))
    if rng.random() < 0.3:
        X = np.round(X, 1)
    closeness = rng.choice([0, 0, 1, 2, 4, 6, 9])
    if closeness:
        X[:, -1] = X[:, 0] + 10.0**-closeness * X[:, -1]
    y = X @ (rng.normal(size=p) * 10.0 ** rng.integers(-3, 2, p))
    y += rng.normal(size=n) * 10.0 ** rng.integers(-8, 2) + rng.choice([0, 3, 1e4])
    X = X + rng.choice([0, 1], p) * 10.0 ** rng.integers(0, 11 - closeness, p)
    return X * 10.0 ** rng.integers(-9, 10, p), y


@pytest.mark.parametrize("seed", range(120))
def test_hard_designs_match_exact_arithmetic(seed):
    rng = np.random.default_rng(seed)
    X, y = hard_design(rng, 30)
    intercept = bool(seed % 4)
    model = OLS(intercept=intercept, standard_errors="classical").fit(X, y)
    coefficients, errors = exact_fit(X, y, intercept)
    assert digits(all_coefficients(model), coefficients) >= 13
    assert digits(model.std_errors_, errors) >= 10


@pytest.mark.parametrize("seed", range(12))
def test_far_outliers_and_effects_of_zero_cost_no_digits(seed):
    rng = np.random.default_rng(seed)
    X, y = hard_design(rng, 1000)
    X[0, 0] *= 10.0 ** (seed // 2)
    y = rng.normal(size=1000) if seed % 2 else y
    assert digits(all_coefficients(OLS().fit(X, y)), exact_fit(X, y)[0]) >= 13


@pytest.mark.parametrize("seed", range(8))
def test_large_tables_keep_the_same_accuracy(seed):
    X, y = hard_design(np.random.default_rng(seed), 36_000)
    model = OLS().fit(X, y)
    coefficients, errors = exact_fit(X, y)
    clear, found = np.abs(coefficients) > 5 * errors, all_coefficients(model)
    assert digits(found[clear], coefficients[clear]) >= 13
    assert (np.abs(found - coefficients) <= 1e-10 * errors)[~clear].all()
    assert digits(model.std_errors_, errors) >= 10


@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize(("offset", "degree"), [(0, 10), (-6, 10), (2000, 5), (1.7e9, 3)])
def test_polynomials_match_exact_arithmetic(rng, offset, degree, intercept):
    u = rng.uniform(-3, 3, 60)
    x, y = (offset + u)[:, None], np.sin(u) + rng.normal(size=60) / 100
    model = OLS(degree=degree, intercept=intercept, standard_errors="classical").fit(x, y)
    coefficients, errors = exact_fit(x, y, intercept, degree)
    assert digits(all_coefficients(model), coefficients) >= 13
    assert digits(model.std_errors_, errors) >= 9


@pytest.mark.parametrize("unit", [1e-120, 1e-12, 1e9, 1e120])
def test_a_unit_changes_only_its_own_coefficient(rng, unit):
    X, y = rng.normal(size=(40, 3)), rng.normal(size=40)
    plain, scaled = OLS().fit(X, y), OLS().fit(X * [1, unit, 1], y)
    np.testing.assert_allclose(scaled.coef_ * [1, unit, 1], plain.coef_, rtol=1e-12)
    np.testing.assert_allclose(scaled.coefficients().p, plain.coefficients().p, rtol=1e-10)


def test_columns_of_very_different_size():
    a, b = 1e6 * np.arange(1, 7), np.array([0.5, 0.1, 0.9, 0.2, 0.8, 0.3])
    model = OLS().fit(np.c_[a, b], 1 + 1e-6 * a + 10 * b)
    np.testing.assert_allclose(model.coef_, [1e-6, 10], rtol=1e-13)
    assert model.statistics_["r2"] == 1


def test_timestamps():
    i = np.arange(10)
    model = OLS().fit(1.7e9 + 60 * i, 20 - i)
    assert model.coef_[0] == pytest.approx(-1 / 60, rel=1e-15)
    assert model.statistics_["r2"] == 1


def test_kelvin_beside_celsius_is_aliased():
    x = np.array([0.1, 0.4, 0.2, 0.9, 0.7, 0.3])
    table, y = pd.DataFrame({"c": x, "k": x + 273.15}), [1, 3, 2, 5, 3, 1]
    model = OLS().fit(table, y)
    assert model.statistics_["aliased"] == {"k": ["c"]}
    assert model.statistics_["df_residual"] == 4
    assert model.coef_[0] == pytest.approx(4.43662, abs=1e-5)
    assert np.isnan(model.coef_[1])
    assert "k is aliased" in said(model)
    assert list(OLS(degree=2).fit(table, y).statistics_["aliased"]) == ["k", "k^2"]


def test_a_constant_column_is_named():
    model = OLS().fit(pd.DataFrame({"year": 2020, "x": [1, 2, 3, 4]}), [11, 13, 15, 17])
    assert (model.intercept_, model.coef_[1]) == (9, 2)
    assert "year is aliased and has no coefficient: it is constant" in said(model)


def test_a_constant_target_is_refused():
    with pytest.raises(NearlineError, match=r"target 'y' is constant"):
        OLS().fit(np.arange(7), np.full(7, 0.1))


@pytest.mark.parametrize("n", [50, 60_000])
def test_dependent_columns_of_several_kinds(rng, n):
    start, level = 1.7e9 + rng.uniform(0, 1e7, n), rng.integers(0, 3, n)
    duration = rng.uniform(0, 100, n)
    table = pd.DataFrame({"start": start, "end": start + duration, "duration": duration})
    table[["a", "b", "c"]] = np.eye(3)[level]
    table["rounded"] = np.round(duration, 2)
    model = OLS().fit(table, rng.normal(size=n))
    aliased = model.statistics_["aliased"]
    assert aliased == {"duration": ["start", "end"], "c": ["a", "b"]}
    assert model.statistics_["vif"]["rounded"] > 1e6


def test_a_kept_power_of_an_aliased_column(rng):
    a, b = rng.integers(5, 30, (2, 40)).astype(float)
    y = rng.normal(size=40)
    model = OLS(degree=2).fit(pd.DataFrame({"a": a, "b": b, "sum": a + b}), y)
    expected, errors = exact_fit(np.c_[a, b, a**2, b**2, (a + b) ** 2], y)
    assert list(model.statistics_["aliased"]) == ["sum"]
    assert digits(np.delete(all_coefficients(model), 3), expected) >= 12
    assert digits(np.delete(model.std_errors_, 3), errors) >= 10


def coded_table(rng, n, levels):
    """A category between two numbers, and the same with every level written out."""
    codes = np.arange(n) % levels
    codes[: n // 5] = 0  # so the first level is the reference
    table = pd.DataFrame({"a": 1e6 + rng.normal(size=n) + codes, "g": [f"{c:04}" for c in codes]})
    table["b"] = rng.normal(size=n)
    y = table.b.to_numpy() + rng.normal(size=levels)[codes] + rng.normal(size=n)
    return table, np.c_[table.a, np.eye(levels)[codes, 1:], table.b], y


@pytest.mark.parametrize("levels", [4, 15])
@pytest.mark.parametrize("closeness", [None, 1e-4, 1e-9])
def test_a_category_among_numbers_matches_exact_arithmetic(rng, closeness, levels):
    table, full, y = coded_table(rng, 90, levels)
    if closeness:
        table["b"] = full[:, -1] = full[:, 3] + closeness * table.b
    model, (coefficients, errors) = (
        OLS(standard_errors="classical").fit(table, y),
        exact_fit(full, y),
    )
    assert digits(all_coefficients(model), coefficients) >= 13
    assert digits(model.std_errors_, errors) >= 10


def test_many_rows_by_codes_equal_the_written_out_columns(rng):
    table, full, y = coded_table(rng, 25_000, 40)
    coded, written = OLS().fit(table, y), OLS().fit(full, y)
    difference = all_coefficients(coded) - all_coefficients(written)
    assert np.abs(difference / written.std_errors_).max() < 1e-10
    np.testing.assert_allclose(coded.coefficients().vif, written.coefficients().vif, rtol=1e-9)
    assert digits(coded.std_errors_, written.std_errors_) >= 10


@pytest.mark.parametrize("n", [300, 30_000])
def test_aliasing_beside_a_wide_category_goes_left_to_right(rng, n):
    table, _, y = coded_table(rng, n, 30)
    table["area"] = np.where(table.g < "0028", "inner", "outer")
    table["size"] = table.g.astype(int) ** 2 / 7
    later = OLS().fit(table[["g", "b", "area", "size"]], y)
    earlier = OLS().fit(table[["area", "size", "g", "b"]], y)
    assert later.statistics_["aliased"]["area[outer]"] == ["g[0028]", "g[0029]"]
    assert list(later.statistics_["aliased"]) == ["area[outer]", "size"]
    assert list(earlier.statistics_["aliased"]) == ["g[0028]", "g[0029]"]
    np.testing.assert_allclose(later.predict(table), earlier.predict(table), atol=1e-10)
    assert later.coefficients().std_error["b"] == pytest.approx(
        earlier.coefficients().std_error["b"]
    )


def test_the_number_of_threads_changes_no_digit(rng, monkeypatch):
    table, _, y = coded_table(rng, 300_000, 50)
    table["g"], found = table.g.astype("category"), []
    for threads in ("1", "3"):
        monkeypatch.setenv("OMP_NUM_THREADS", threads)
        found.append(OLS(standard_errors="hc3").fit(table, y).coefficients())
    pd.testing.assert_frame_equal(*found, check_exact=True)


def test_more_columns_than_rows(rng):
    X, y = rng.normal(size=(5, 9)), rng.normal(size=5)
    model = OLS().fit(X, y)
    assert list(model.statistics_["aliased"]) == ["x5", "x6", "x7", "x8", "x9"]
    np.testing.assert_allclose(model.predict(X), y)
    assert np.isnan(model.std_errors_).all()
    assert model.statistics_["aic"] is None
    assert "do not outnumber the terms" in said(model)


def test_a_perfect_fit_has_no_tests(rng):
    x = rng.normal(size=20)
    model = OLS().fit(x, 0.1 + 0.3 * x)
    assert (model.std_errors_ == 0).all()
    assert model.coefficients().p.isna().all()
    assert model.statistics_["f_test"] is None
    assert "The fit is perfect" in model.summary()


def test_the_derivations_agree_on_iris(iris):
    x, y = iris.sepal_length.to_numpy(), iris.sepal_width.to_numpy()
    X, model = np.c_[np.ones(150), x], OLS().fit(x, y)
    beta = all_coefficients(model)
    slope = np.sum((x - x.mean()) * (y - y.mean())) / np.sum((x - x.mean()) ** 2)
    np.testing.assert_allclose(beta, [y.mean() - slope * x.mean(), slope], rtol=1e-12)
    np.testing.assert_allclose(beta, np.linalg.solve(X.T @ X, X.T @ y), rtol=1e-10)
    projection = X @ np.linalg.inv(X.T @ X) @ X.T
    np.testing.assert_allclose(model.predict(x), projection @ y, rtol=1e-11)
    assert np.trace(projection) == pytest.approx(model.diagnostics(x, y).leverage.sum())
    np.testing.assert_allclose(-2 * X.T @ (y - X @ beta), 0, atol=1e-11)
    np.testing.assert_allclose(beta, [3.388637379, -0.0572682338], rtol=1e-9)
