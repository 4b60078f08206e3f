import numpy as np
import pandas as pd
import pytest

from nearline import OLS, Hybrid
from nearline.models.registry import configure
from nearline.validation.assess import assess, cross_validate
from tests.cleaning.support import visits
from tests.support import fit

KINDS = ["ols", "knn", "ridge"]


def test_split_group_clusters_the_standard_errors(cleaned):
    dataset, _ = cleaned(visits(), split={"group": "patient", "repeats": 1})
    assert fit(dataset, kind="ols").statistics["standard_errors"] == "clustered"


@pytest.mark.parametrize("kind", KINDS)
def test_a_class_or_level_with_one_row_does_not_stop_the_run(cleaned, kind):
    table = visits()
    table["y"], table["g"] = ["rare", *np.where(table.x[1:] > 0, "up", "down")], ["a", "b"] * 45
    table.loc[3, "g"] = "once"
    dataset, _ = cleaned(table, features=["x", "g"], split={"repeats": 1})
    assert fit(dataset, kind=kind).validation.cv["accuracy"] > 0.8


@pytest.mark.parametrize("kind", KINDS)
def test_a_held_out_row_changes_nothing_that_its_fold_learned(cleaned, kind):
    def predictions():
        model = configure("m", {"kind": kind, "terms": ["x:z"]})
        return assess(model, dataset).rows.prediction.to_numpy()

    table = visits()
    table.loc[::5, "x"] = np.nan
    dataset, _ = cleaned(table, split={"repeats": 1})
    before, (_, test) = predictions(), next(iter(dataset.folds))
    dataset.table = dataset.table.copy()
    dataset.table["patient"] = dataset.table.patient.cat.add_categories("new")
    dataset.table.loc[dataset.table.index[test[0]], ["x", "z", "y", "patient"]] = (
        1e4,
        1e4,
        -1e4,
        "new",
    )
    after = predictions()
    assert (after[test[1:]] == before[test[1:]]).all()
    assert not np.allclose(np.delete(after, test), np.delete(before, test))


@pytest.mark.parametrize("kind", KINDS)
def test_rows_kept_aside_change_nothing_but_the_test_scores(cleaned, kind):
    table, split = visits().assign(id=range(90), flag=0.0), {"id": "id", "test": 0.3, "repeats": 1}
    dataset, _ = cleaned(table, split=split)
    rows = dataset.test.index - 2
    table.loc[rows, ["y", "flag"]] += 5
    table.loc[rows[:8], "x"] = np.nan
    before, after = fit(dataset, kind=kind), fit(cleaned(table, split=split)[0], kind=kind)
    assert after.test["rmse"] > 2 * before.test["rmse"]
    after.test = before.test
    assert after == before


def test_folds_fitted_at_once_give_the_scores_of_one_at_a_time(cleaned, monkeypatch):
    dataset, _ = cleaned(visits(), split={"repeats": 2})
    monkeypatch.setenv("OMP_NUM_THREADS", "2")
    at_once = cross_validate(Hybrid(), dataset)
    monkeypatch.setattr(Hybrid, "folds_at_once", 1)
    assert cross_validate(Hybrid(), dataset) == at_once


def test_folds_of_nearly_collinear_columns_predict_as_a_full_fit_does(cleaned, rng):
    a, b, gap, noise = rng.normal(size=(4, 300))
    table = pd.DataFrame({"a": a, "b": b, "total": a + b + 1e-8 * gap, "y": a + gap + noise})
    dataset, _ = cleaned(table, split={"repeats": 1})
    (train, test), X = next(iter(dataset.folds)), dataset.table.drop(columns="y")
    expected = OLS().fit(X.iloc[train], dataset.table.y.iloc[train]).predict(X.iloc[test])
    found = assess(OLS(), dataset).rows.prediction.iloc[test]
    assert found.to_numpy() == pytest.approx(expected, abs=1e-7)
