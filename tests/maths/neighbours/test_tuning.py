import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial import cKDTree
from sklearn.model_selection import LeaveOneGroupOut, cross_val_predict
from sklearn.neighbors import KNeighborsRegressor

from nearline import KNN
from nearline.maths.neighbours import tuning
from tests.maths.neighbours.reference import brute_force, mixed_table


@pytest.mark.parametrize("weights", ["uniform", "distance"])
@pytest.mark.parametrize("levels", [4, 10**6])
@pytest.mark.usefixtures("every_path")
def test_auto_k_is_exact_leave_one_out(rng, weights, levels):
    X = rng.integers(0, levels, (70, 3))
    y = X[:, 0] / levels + rng.normal(size=70) / 4
    model = KNN(max_k=12, weights=weights, scale=False).fit(X, y)

    def error(k):
        left_out = [
            brute_force(np.delete(X, i, 0), np.delete(y, i), X[[i]], k, weights)[0]
            for i in range(70)
        ]
        return np.sqrt(np.mean((left_out - y) ** 2))

    expected = [error(k) for k in range(1, 13)]
    assert_allclose(model.fitted_.state.tuning.rmse, expected)
    assert model.k_ == np.argmin(np.round(expected, 12)) + 1


def test_k_is_chosen_by_group_when_rows_are_grouped(rng):
    groups = np.repeat(np.arange(10), 6)
    X = rng.normal(size=(10, 2))[groups] + rng.normal(size=(60, 2)) / 50
    y = rng.normal(size=10)[groups] + rng.normal(size=60) / 10
    model = KNN(scale=False).fit(X, y, groups=groups)
    predictions = (
        cross_val_predict(KNeighborsRegressor(k), X, y, groups=groups, cv=LeaveOneGroupOut())
        for k in range(1, 31)
    )
    assert_allclose(
        model.fitted_.state.tuning.rmse, [np.mean((p - y) ** 2) ** 0.5 for p in predictions]
    )
    assert KNN().fit(X, y).k_ <= 5 < model.k_


def test_k_is_chosen_on_earlier_rows_when_they_have_times(rng):
    X, y, times = rng.normal(size=(120, 2)), rng.normal(size=120), np.arange(120)
    tuning = KNN(max_k=3, scale=False).fit(X, y, times=times).fitted_.state.tuning
    errors = [
        KNeighborsRegressor(3).fit(X[:end], y[:end]).predict(X[end : end + 20]) - y[end : end + 20]
        for end in range(20, 120, 20)
    ]
    assert tuning.rmse[2] == pytest.approx(np.sqrt(np.mean(np.square(errors))))


@pytest.fixture
def queries(monkeypatch):
    """How many rows each search for k asks about."""
    counts, squared_errors = [], tuning.squared_errors

    def counting(index, job, weights):
        counts.append(len(job.queries))
        return squared_errors(index, job, weights)

    monkeypatch.setattr(tuning, "squared_errors", counting)
    return counts


@pytest.mark.parametrize("noise", [0.03, 0.3])
def test_a_sample_of_a_large_table_chooses_a_k_nearly_as_good(rng, queries, noise):
    X = rng.normal(size=(30_000, 3))
    y = np.sin(2 * X[:, 0]) * X[:, 1] + noise * rng.normal(size=30_000)
    model = KNN(scale=False).fit(X, y)
    means = y[cKDTree(X).query(X, 31)[1][:, 1:]].cumsum(axis=1) / np.arange(1, 31)
    rmse = np.mean((means - y[:, None]) ** 2, axis=0) ** 0.5
    assert queries == [tuning.SAMPLE_ROWS]
    assert rmse[model.k_ - 1] < 1.02 * rmse.min()
    assert_allclose(model.fitted_.state.tuning.rmse, rmse, rtol=0.1)


@pytest.mark.parametrize("dependence", [None, "groups", "times"])
@pytest.mark.parametrize("values", [4, 10**6])
def test_the_sample_does_not_depend_on_the_order_of_rows_or_columns(rng, values, dependence):
    table = mixed_table(rng, 6000, 4, [30], values)
    y, marks = rng.integers(0, 3, 6000) / 10, rng.integers(0, 40, 6000)
    table.loc[::7, "x0"] = np.nan

    def errors(rows, columns):
        marked = {dependence: marks[rows]} if dependence else {}
        model = KNN().fit(table.iloc[rows, columns], y[rows], missing="median", **marked)
        return model.fitted_.state.tuning.rmse

    shuffled = errors(rng.permutation(6000), slice(None, None, -1))
    assert_allclose(shuffled, errors(np.arange(6000), slice(None)), rtol=1e-12)


def test_tiny_groups_need_one_inner_index_and_still_keep_copies_apart(rng, queries):
    X, y = np.tile(rng.normal(size=(26_000, 2)), (2, 1)), np.tile(rng.normal(size=26_000), 2)
    model = KNN().fit(X, y, groups=np.tile(np.arange(26_000), 2))
    assert len(queries) == 1
    assert model.k_ > 20  # a row that saw its copy would choose 1
