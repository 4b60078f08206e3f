"""Every way to search gives the documented answer."""

import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.preprocessing import StandardScaler

from nearline import KNN
from tests.maths.neighbours.reference import brute_force, mixed_table, written_out


def awkward(kind, rng):
    """Whole-number coordinates, and the offset and unit under which the model sees them."""
    n = 1500
    if kind == "grid":
        return rng.integers(0, 7, (n, 4)), 0.0, 0.1
    if kind == "duplicates":
        return rng.integers(0, 1000, (60, 9))[rng.integers(0, 60, n)], 0.0, 0.001
    if kind == "offset":
        return rng.integers(0, 12, (n, 3)), 1.7e9, 0.1
    if kind == "binary":
        return rng.integers(0, 2, (n, 24)), 0.0, 1.0
    X = rng.integers(0, 1000, (n, 12))
    if kind == "outliers":
        X[5:300:50] += 10**8
    else:
        X += 10**8 * rng.integers(0, 3, (n, 1))
    return X, 0.0, 1e-3


@pytest.mark.parametrize("metric", ["euclidean", "manhattan"])
@pytest.mark.parametrize("kind", ["grid", "duplicates", "offset", "binary", "outliers", "clusters"])
@pytest.mark.usefixtures("every_path")
def test_every_path_matches_brute_force(rng, kind, metric):
    whole, offset, unit = awkward(kind, rng)
    X, y, seen = whole[60:], rng.normal(size=len(whole) - 60), offset + unit * whole
    for k, weights in ((1, "uniform"), (7, "uniform"), (7, "distance"), (200, "uniform")):
        model = KNN(k=k, weights=weights, metric=metric, scale=False).fit(seen[60:], y)
        expected = brute_force(X, y, whole[:90], k, weights, metric)
        assert_allclose(
            model.predict(seen[:90]), expected, atol=1e-5 if weights == "distance" else 1e-12
        )


@pytest.mark.parametrize("metric", ["euclidean", "manhattan"])
@pytest.mark.parametrize(
    ("n_rows", "n_numbers", "levels", "values"),
    [
        (1200, 1, [300], 40),
        (1200, 3, [2, 6, 40], 24),
        (9000, 2, [3, 60], 200),  # several tiles
        (1200, 2, [3] * 7, 12),  # more mismatches than the trees cover
        (1200, 12, [5, 200], 8),
        (1200, 0, [4, 30, 200], 1),
    ],
)
@pytest.mark.usefixtures("every_path")
@pytest.mark.filterwarnings("ignore:.*training never saw")
def test_codes_give_what_0_1_columns_would(rng, n_rows, n_numbers, levels, values, metric):
    table = mixed_table(rng, n_rows + 50, n_numbers, levels, values)
    table.loc[:4, "c0"] = table.loc[3:7, table.columns[-1]] = "unseen"
    X, y, queries = table[50:], rng.normal(size=n_rows), table[:60]
    for k, weights in ((1, "uniform"), (9, "distance"), (150, "uniform")):
        model = KNN(k=k, weights=weights, metric=metric, scale=False).fit(X, y)
        expected = brute_force(written_out(X, X), y, written_out(X, queries), k, weights, metric)
        assert_allclose(model.predict(queries), expected, atol=1e-12)


@pytest.mark.parametrize("unit", [1e-6, 1e7, 1e60])
@pytest.mark.usefixtures("every_path")
def test_numbers_of_any_size_beside_a_category(rng, unit):
    table, y = mixed_table(rng, 700, 2, [40], 10**6), rng.normal(size=650)
    table[["x0", "x1"]] *= unit
    X, queries = table[50:], table[:50]
    queries = queries[queries["c0"].isin(X["c0"])]
    expected = brute_force(written_out(X, X), y, written_out(X, queries), 1)
    assert_allclose(KNN(k=1, scale=False).fit(X, y).predict(queries), expected)


@pytest.mark.usefixtures("every_path")
def test_memory_does_not_grow_with_the_levels(rng):
    table, y = mixed_table(rng, 20_000, 5, [1500]), rng.normal(size=20_000)
    tracemalloc.start()
    KNN(k=5).fit(table, y).predict(table[:200])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 20_000 * 1500 * 8 / 5  # a fifth of the 0/1 columns


@pytest.mark.parametrize("metric", ["euclidean", "manhattan"])
@pytest.mark.parametrize("weights", ["uniform", "distance"])
@pytest.mark.usefixtures("every_path")
def test_without_ties_it_equals_scikit_learn(rng, weights, metric):
    X, y = rng.normal(size=(5000, 7)) * np.arange(1, 8), rng.normal(size=5000)
    queries, scaler = rng.normal(size=(300, 7)) * 3, StandardScaler().fit(X)
    scaled, asked = scaler.transform(X), scaler.transform(queries)
    ours, options = KNN(k=5, weights=weights, metric=metric), {"weights": weights, "metric": metric}
    expected = KNeighborsRegressor(5, **options).fit(scaled, y).predict(asked)
    assert_allclose(ours.fit(X, y).predict(queries), expected, atol=1e-10)
    theirs = KNeighborsClassifier(5, **options).fit(scaled, y > 0)
    assert_allclose(
        ours.fit(X, y > 0).predict_proba(queries), theirs.predict_proba(asked), atol=1e-10
    )
    assert (ours.predict(queries) == theirs.predict(asked)).all()


@pytest.mark.usefixtures("every_path")
def test_known_small_cases():
    assert KNN(k=1).fit([1, 3], [10, 20]).predict([2]) == [15]
    assert KNN(k=1).fit([3, 1], [20, 10]).predict([2]) == [15]
    for near, far in ("ab", "ba"):
        assert KNN(k=2).fit([0, 10], [near, far]).predict([0.1]) == [near]
    x = 1.7e9 + np.array([0, 3, 6, 9])
    assert KNN(k=2, scale=False).fit(x, [0, 1, 2, 3]).predict(x[-1:]) == [2.5]


@pytest.mark.usefixtures("every_path")
def test_a_query_far_beyond_the_data(rng):
    X, y = rng.normal(size=(3000, 8)), rng.normal(size=3000)
    queries = rng.normal(size=(3, 8)) * [[1e4], [1e8], [1e11]]
    found = KNN(k=3, scale=False).fit(X, y).predict(queries)
    nearest = np.argsort((X**2).sum(axis=1) - 2 * queries @ X.T)[:, :3]
    assert_allclose(found, y[nearest].mean(axis=1))


def test_identical_rows_are_merged(rng):
    points, which = rng.normal(size=(50, 8)), rng.integers(0, 50, 200_000)
    y = which + rng.normal(size=200_000)
    model = KNN().fit(points[which], y)
    assert len(model.fitted_.state.index.points) == 50
    assert_allclose(
        model.predict(points[which]), (np.bincount(which, y) / np.bincount(which))[which]
    )


@pytest.mark.usefixtures("every_path")
def test_a_sentinel_does_not_blur_the_other_rows(rng):
    X, y = rng.integers(0, 1000, (1000, 8)) * 1.0, rng.normal(size=960)
    X[50, 0] = 9.97e36
    expected = brute_force(X[40:], y, X[:40], 5)
    assert_allclose(KNN(k=5, scale=False).fit(X[40:], y).predict(X[:40]), expected)
