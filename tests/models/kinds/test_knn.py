import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from nearline import KNN, NearlineError
from tests.maths.neighbours.reference import brute_force, mixed_table, written_out
from tests.support import predict, saved


def test_a_vote_tied_in_distance_too_goes_to_the_commoner_class_then_the_first_name():
    assert KNN(k=2).fit([-1, 1, 50], ["a", "b", "b"]).predict([0]) == ["b"]
    assert KNN(k=2).fit([-1, 1], ["b", "a"]).predict([0]) == ["a"]


def test_order_threads_and_class_names_make_no_difference(rng, monkeypatch):
    table = pd.DataFrame(rng.integers(0, 6, (9000, 4)) / 10, columns=list("abcd"))
    table["g"], y = rng.choice(list("pqr"), 9000), rng.choice(list("xyz"), 9000)
    monkeypatch.setenv("OMP_NUM_THREADS", "3")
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
    with pytest.warns(UserWarning, match="never saw"):
        assert same.predict(pd.DataFrame({"g": ["new"]})) == [2]


def test_k_is_limited_by_the_rows():
    assert KNN().fit([0, 1, 2], [0, 5, 0]).fitted_.state.tuning.values == [1, 2]
    with pytest.raises(NearlineError, match="k is 9, but there are only 3 training rows"):
        KNN(k=9).fit([0, 1, 2], [0, 5, 0])


@pytest.mark.parametrize("weights", ["uniform", "distance"])
@pytest.mark.parametrize("k", [4, 60])
def test_held_out_predictions_leave_just_the_row_itself_out(rng, weights, k):
    table, y = mixed_table(rng, 60, 1, [3], 10), rng.normal(size=60)
    model = KNN(k=k, weights=weights, scale=False).fit(table, y)
    rows, X = np.arange(5, 60, 2), written_out(table, table)
    expected = [
        brute_force(np.delete(X, i, 0), np.delete(y, i), X[[i]], min(k, 59), weights)[0]
        for i in rows
    ]
    assert_allclose(model.fitted_.state.held_out(model._reach.training.take(rows)), expected)


@pytest.mark.parametrize("values", [3, 40])
def test_explain_lists_the_nearest_rows_and_of_tied_ones_the_first_in_the_file(
    rng, tmp_path, values
):
    table, queries = mixed_table(rng, 400, 2, [3], values), mixed_table(rng, 300, 2, [3], values)
    settings = {"kind": "knn", "k": 7, "scale": False}
    path = saved(tmp_path, table.assign(y=rng.normal(size=400)), settings)
    found, _ = predict(tmp_path, path, queries.to_csv(index=False), "--explain")
    gaps = written_out(table, queries)[:, None] - written_out(table, table)
    lines = 2 + np.argsort((gaps**2).sum(axis=2), kind="stable")[:, :7]
    assert list(found["nearest_lines"]) == [" ".join(map(str, row)) for row in lines]
