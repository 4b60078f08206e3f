import numpy as np
import pandas as pd
import pytest

from nearline.splits.copies import judge_copies
from nearline.validation.baseline import score_folds
from nearline.validation.verdict import compare
from nearline.words.cleaning import cleaning_account
from tests.cleaning.support import visits
from tests.support import clean_iris, fit


def numbers(values):
    return pd.DataFrame(values, dtype=float).rename(columns=str)


def is_parted(dataset, original):
    original = np.asarray(original)
    return any(np.isin(original[test], original[train]).any() for train, test in dataset.folds)


def test_copies_do_not_pick_the_winner(cleaned, rng):
    table = numbers(rng.normal(size=(500, 5)))
    table["y"] = 20 * (table.sum(axis=1) + rng.normal(size=500))

    def run(duplicates):
        settings = {"cleaning": {"duplicates": duplicates}, "split": {"repeats": 2}}
        dataset, summary = cleaned(pd.concat([table] * 3), **settings)
        results = {kind: fit(dataset, kind=kind) for kind in ("ols", "knn")}
        folds = score_folds(dataset, {kind: one.validation for kind, one in results.items()})
        return compare(folds, "rmse").winner, results["knn"], " ".join(cleaning_account(summary))

    winner, knn, account = run("keep")
    assert (winner, "1,000 rows, taken for copies" in account) == ("ols", True)
    assert knn.tuning.chosen > 3  # the inner folds keep them together too
    winner, _, account = run("independent")
    assert (winner, "taken for separate cases" in account) == ("knn", True)


@pytest.mark.parametrize(
    "draw",
    [
        pytest.param(lambda rng: rng.integers(0, 4, (500, 6)), id="sparse"),
        pytest.param(lambda rng: rng.integers(0, 2, (2000, 5)), id="saturated"),
        pytest.param(lambda rng: rng.random((500, 12)) < 0.08, id="rare flags"),
        pytest.param(lambda rng: rng.normal(size=(500, 2)).round(1), id="rounded"),
        pytest.param(
            lambda rng: np.eye(6)[rng.integers(0, 6, (400, 3))].reshape(400, -1), id="dummies"
        ),
        pytest.param(
            lambda rng: rng.integers(0, 5, (400, 3)) @ np.c_[np.eye(3), [1, 5, 25]], id="total"
        ),
        pytest.param(
            lambda rng: rng.normal(size=(300, 3)) * (rng.random((300, 1)) < 0.6), id="zeros"
        ),
    ],
)
def test_chance_explains_equal_rows(rng, draw):
    tables = [numbers(draw(rng)) for _ in range(10)]
    assert all(table.duplicated().any() for table in tables)
    assert all(judge_copies(table) is None for table in tables)


@pytest.mark.parametrize(
    ("draw", "copied"),
    [
        pytest.param(lambda rng: rng.normal(size=(500, 3)), 1, id="one copy"),
        pytest.param(lambda rng: rng.normal(size=(500, 2)).round(2), 500, id="rounded"),
        pytest.param(lambda rng: rng.integers(0, 2, (500, 30)), 5, id="many flags"),
        pytest.param(lambda rng: np.c_[rng.integers(0, 3, 500), rng.random(500)], 20, id="mixed"),
    ],
)
def test_chance_does_not_explain_copies(rng, draw, copied):
    values = draw(rng)
    codes = judge_copies(numbers(np.r_[values, values[:copied]]))
    assert list(codes[500:]) == list(codes[:copied])


def test_iris_has_no_copies_until_it_is_doubled(cleaned, iris):
    assert clean_iris()[1].split.copies == "independent"
    assert clean_iris(cleaning={"duplicates": "together"})[1].split.copies == "together"
    assert cleaned(pd.concat([iris] * 2), target="sepal_width")[1].split.copies == "together"


def test_red_wine_has_copies(cleaned, reference):
    table = pd.read_csv(reference / "tables/winequality-red.csv", sep=None, engine="python")
    summary = cleaned(table, target="quality")[1]
    assert (summary.split.copies, summary.duplicate_rows) == ("together", 240)


@pytest.mark.parametrize("split", [{}, {"time": "day"}, {"id": "id"}, {"group": "patient"}])
def test_a_copy_may_have_another_number_and_date(cleaned, split):
    table = visits(180)
    both = pd.concat([table, table[:60].assign(day=table.day + pd.Timedelta(days=9))])
    dataset, summary = cleaned(both.assign(id=range(240)), features=["z"], split=split)
    assert summary.duplicate_rows == 60
    assert not is_parted(dataset, both.index)
    assert is_parted(dataset, both.patient) == ("group" not in split)


def test_row_numbers_that_repeat_show_copies_in_a_discrete_table(cleaned, rng):
    table = numbers(rng.integers(0, 3, (200, 3))).rename(columns={"2": "y"})
    assert cleaned(pd.concat([table] * 2))[1].split.copies == "independent"
    both = pd.concat([table.assign(**{"Unnamed: 0": range(200)})] * 2)
    assert not is_parted(cleaned(both)[0], both.index)
