import numpy as np
import pandas as pd
import pytest

from nearline import NearlineError
from nearline.splits.plan import auto_repeats
from tests.cleaning.support import SPLITS, visits
from tests.support import clean_iris, fit

TABLE = visits()
# What nearline 0.1.0 gives for each of SPLITS.
FINGERPRINTS = ["2bf815835419b616", "a8f04d925e35062a", "2a928e8a0ae5dfcf", "7c5a52ee6fcac9b8"]


def test_iris_has_the_folds_of_format_1():
    split = clean_iris()[1].split
    assert (split.fingerprint, split.repeats) == ("61ef60b9a6777e71", 10)


@pytest.mark.parametrize(("split", "fingerprint"), list(zip(SPLITS, FINGERPRINTS, strict=True)))
def test_other_tables_have_them_too(cleaned, split, fingerprint):
    table = TABLE.assign(x=TABLE.x.mask(TABLE.index == 3), zoned=TABLE.day.dt.tz_localize("CET"))
    assert cleaned(table, split=split)[1].split.fingerprint == fingerprint


def test_larger_tables_get_fewer_repeats():
    assert [auto_repeats(n) for n in (5, 600, 1200, 3000, 19_999, 20_000)] == [10, 10, 5, 2, 2, 1]


@pytest.mark.parametrize("split", [*SPLITS, {"test": 0.2}])
def test_row_order_changes_neither_folds_nor_scores(cleaned, split):
    table, split = pd.concat([TABLE, TABLE[:20]]), {"repeats": 1, **split}
    (first, one), (second, two) = (cleaned(t, split=split) for t in (table, table[::-1]))
    assert one.split == two.split == cleaned(table.iloc[:, ::-1], split=split)[1].split
    for kind in ("ols", "knn", "ridge"):
        expected = fit(second, kind=kind).validation.cv
        assert fit(first, kind=kind).validation.cv == pytest.approx(expected)


@pytest.mark.parametrize("copied", [0, 30])
def test_experiments_on_the_same_rows_share_folds(cleaned, copied):
    def fingerprint(**settings):
        return cleaned(pd.concat([TABLE, TABLE[:copied]]), **settings)[1].split.fingerprint

    assert fingerprint() == fingerprint(features=["z"]) == fingerprint(categorical=["z"])
    assert fingerprint() == fingerprint(exclude=["x"]) != fingerprint(split={"seed": 1})


def test_classes_are_dealt_evenly():
    dataset, _ = clean_iris(target="class")
    for _, test in dataset.folds:
        assert list(dataset.table["class"].iloc[test].value_counts()) == [10] * 3


def test_groups_stay_on_one_side_and_training_rows_are_earlier(cleaned):
    for train, test in cleaned(TABLE, split={"group": "patient"})[0].folds:
        assert set(TABLE.patient[train]).isdisjoint(TABLE.patient[test])
        assert len(train) + len(test) == 90
    dataset, summary = cleaned(TABLE, split={"time": "day"})
    assert (summary.split.folds, summary.split.repeats) == (5, 1)
    assert all(TABLE.day[train].max() < TABLE.day[test].min() for train, test in dataset.folds)


@pytest.mark.parametrize(
    ("present", "tested_share"),
    [
        pytest.param(lambda store, week: store >= 0, 0.5, id="balanced"),
        pytest.param(lambda store, week: (store > 0) | (week < 3), 0.5, id="one closes early"),
        pytest.param(lambda store, week: (week - store).between(0, 1), 1, id="staggered"),
    ],
)
def test_groups_with_time_leave_half_the_past_to_train_on(cleaned, rng, present, tested_share):
    panel = pd.DataFrame(np.indices((24, 24)).reshape(2, -1).T, columns=["store", "week"])
    panel = panel[present(panel.store, panel.week)].reset_index(drop=True)
    panel[["x", "y"]] = rng.normal(size=(len(panel), 2))
    dataset, _ = cleaned(panel, split={"group": "store", "time": "week"})
    for train, test in dataset.folds:
        assert set(panel.store[train]).isdisjoint(panel.store[test])
        assert panel.week[train].max() < panel.week[test].min()
        assert 2 * len(train) >= (panel.week < panel.week[test].min()).sum()
        in_span = panel.week.between(panel.week[test].min(), panel.week[test].max())
        assert len(test) / in_span.sum() == pytest.approx(tested_share, abs=0.05)
    assert fit(dataset, kind="knn").tuning.method == "forward validation"


def test_very_uneven_times_still_fill_every_fold(cleaned):
    for times in ([0] * 85 + [1, 2, 3, 4, 5], [1, 2, 3, 4, 5] + [6] * 85):
        folds = cleaned(TABLE.assign(t=times), split={"time": "t"})[0].folds
        assert all(len(train) and len(test) for train, test in folds)


def test_too_few_rows_or_groups_are_refused(cleaned):
    with pytest.raises(NearlineError, match=r"split.folds is 5, which needs 5 usable rows"):
        cleaned(TABLE[:4], features=["x"])
    with pytest.raises(NearlineError, match="no earlier rows of another 'patient'"):
        cleaned(TABLE.assign(patient="P1"), split=SPLITS[-1])
    with pytest.raises(NearlineError, match=r"models.m.k is 130, .* 120 training rows in a fold"):
        fit(clean_iris()[0], kind="knn", k=130)
