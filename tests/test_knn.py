import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.model_selection import LeaveOneGroupOut, cross_val_predict
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.preprocessing import StandardScaler

from nearline import KNN, NearlineError
from nearline.maths.neighbours import index


@pytest.fixture(params=["tree", "screen"])
def every_path(request, monkeypatch):
    monkeypatch.setattr(index, "_tree_is_faster", lambda *_: request.param == "tree")


def brute_force(X, y, queries, k, weights="uniform", metric="euclidean"):
    """The rule as documented. Integer inputs make ties exact."""
    predictions = []
    for query in queries:
        gaps = np.abs(X - query)
        size = gaps.sum(axis=1) if metric == "manhattan" else (gaps**2).sum(axis=1)
        edge = np.sort(size)[k - 1]
        share = (size < edge) + (size == edge) * (k - (size < edge).sum()) / (size == edge).sum()
        if weights == "distance":
            distance = size if metric == "manhattan" else np.sqrt(size)
            share = 1.0 * (size == 0) if (size == 0).any() else share / distance
        predictions.append(share @ y / share.sum())
    return np.array(predictions)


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


def test_a_vote_tied_in_distance_too_goes_to_the_commoner_class_then_the_first_name():
    assert KNN(k=2).fit([-1, 1, 50], ["a", "b", "b"]).predict([0]) == ["b"]
    assert KNN(k=2).fit([-1, 1], ["b", "a"]).predict([0]) == ["a"]


def test_order_threads_and_class_names_make_no_difference(rng, monkeypatch):
    table = pd.DataFrame(rng.integers(0, 6, (9000, 4)) / 10, columns=list("abcd"))
    table["g"], y = rng.choice(list("pqr"), 9000), rng.choice(list("xyz"), 9000)
    model = KNN().fit(table, y)
    shares = model.predict_proba(table)
    order, renamed = rng.permutation(9000), pd.Series(y).map({"x": "C", "y": "B", "z": "A"})
    other = KNN().fit(table.iloc[order, ::-1], renamed[order])
    assert other.k_ == model.k_
    assert_allclose(other.predict_proba(table)[:, ::-1], shares, atol=1e-13)
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    assert (KNN().fit(table, y).predict_proba(table) == shares).all()


def test_levels_are_two_apart_and_an_unseen_one_is_equally_far_from_all():
    table = pd.DataFrame({"x": [0, 1.4, 1.42], "g": ["a", "b", "c"]})
    model = KNN(k=1, scale=False).fit(table, [0.0, 1.0, 2.0])
    # From x = 0, its own level's row is 1.4 or 1.42 away, and the other level's is sqrt(2).
    assert list(model.predict(pd.DataFrame({"x": [0, 0], "g": ["b", "c"]}))) == [1, 0]
    same = KNN(k=1).fit(table[["g"]], [0.0, 1.0, 5.0])
    assert same.predict(pd.DataFrame({"g": ["new"]})) == [2]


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
    assert_allclose(model.fitted.state.tuning.rmse, expected)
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
        model.fitted.state.tuning.rmse, [np.mean((p - y) ** 2) ** 0.5 for p in predictions]
    )
    assert KNN().fit(X, y).k_ <= 5 < model.k_


def test_k_is_chosen_on_earlier_rows_when_they_have_times(rng):
    X, y, times = rng.normal(size=(120, 2)), rng.normal(size=120), np.arange(120)
    tuning = KNN(max_k=3, scale=False).fit(X, y, times=times).fitted.state.tuning
    errors = [
        KNeighborsRegressor(3).fit(X[:end], y[:end]).predict(X[end : end + 20]) - y[end : end + 20]
        for end in range(20, 120, 20)
    ]
    assert tuning.rmse[2] == pytest.approx(np.sqrt(np.mean(np.square(errors))))


def test_k_at_the_edge_of_its_range_is_pointed_out(rng):
    X, y = rng.normal(size=(300, 2)), rng.normal(size=300)
    assert "Raise max_k" in KNN(max_k=3).fit(X, y).describe(None).cautions[0]
    assert "cap max_k" in KNN().fit([0, 1, 2], [0, 5, 0]).describe(None).cautions[0]
    with pytest.raises(NearlineError, match="k is 9, but there are only 3 training rows"):
        KNN(k=9).fit([0, 1, 2], [0, 5, 0])


def test_identical_rows_are_merged(rng):
    points, which = rng.normal(size=(50, 8)), rng.integers(0, 50, 200_000)
    y = which + rng.normal(size=200_000)
    model = KNN().fit(points[which], y)
    assert len(model.fitted.state.index.points) == 50
    assert_allclose(
        model.predict(points[which]), (np.bincount(which, y) / np.bincount(which))[which]
    )
