"""Rows kept aside, and split.id."""

import numpy as np
import pandas as pd
import pytest

from nearline import NearlineError
from tests.cleaning.support import fold_of_each, visits

TABLE = visits(600).assign(id=range(600))


@pytest.fixture
def aside(cleaned):
    def run(table, **split):
        dataset, _ = cleaned(table, split={"test": 0.2, **split})
        return table.iloc[dataset.test.index - 2]

    return run


@pytest.mark.parametrize("split", [{}, {"id": "id"}, {"group": "patient"}])
def test_they_ignore_the_seed_the_order_and_new_rows(aside, split):
    ids = set(aside(TABLE, **split).id)
    assert len(ids) == pytest.approx(120, abs=45)
    assert set(aside(TABLE[::-1], seed=5, **split).id) == ids
    assert set(aside(TABLE[:400], **split).id) == {one for one in ids if one < 400}


def test_groups_are_whole(aside):
    test = aside(TABLE, group="patient")
    assert len(test) == TABLE.patient.isin(test.patient).sum()


@pytest.mark.parametrize("split", [{}, {"id": "id"}])
def test_a_new_copy_joins_its_original(aside, split):
    before = aside(TABLE, **split)
    after = aside(pd.concat([TABLE, TABLE.assign(id=TABLE.id + 600)]), **split)
    assert sorted(after.index) == sorted([*before.index] * 2)


def test_equal_rows_that_chance_explains_fall_on_both_sides(aside, rng):
    table = pd.DataFrame(rng.integers(0, 2, (600, 2)), columns=["x", "y"])
    shares = aside(table).value_counts() / table.value_counts()
    assert shares.between(0.1, 0.3).all()


def test_with_time_they_are_the_latest_and_only_ever_move_to_training(aside):
    table = TABLE.sort_values("day")
    earlier, later = aside(table[:500], time="day"), aside(table, time="day")
    assert len(later) == pytest.approx(120, abs=8)
    assert later.day.min() > table.drop(later.index).day.max()
    assert set(later.id) & set(table.id[:500]) < set(earlier.id)


def test_with_time_and_groups_they_are_the_latest_whole_groups(aside):
    staggered = TABLE.assign(day=TABLE.id, patient=(TABLE.id + 3) // 10)
    assert list(aside(staggered, time="day", group="patient").id) == list(range(487, 600))
    with pytest.raises(NearlineError, match="latest rows aside and each group whole"):
        aside(staggered.assign(patient=TABLE.id % 10), time="day", group="patient")


def test_a_share_that_keeps_nothing_aside_is_refused(aside):
    with pytest.raises(NearlineError, match=r"split\.test is 1e-06, which keeps none"):
        aside(TABLE, test=1e-6)


@pytest.mark.parametrize("split", [{}, {"group": "patient"}])
def test_with_an_id_a_correction_or_a_new_column_moves_no_row(cleaned, rng, split):
    def places(table):
        return fold_of_each(cleaned(table, split={"id": "id", "test": 0.2, **split})[0], table.id)

    before = places(TABLE.assign(x=TABLE.x.mask(TABLE.id < 5), y=TABLE.y > 0))
    after = places(TABLE.assign(y=TABLE.y > 0.1, new=rng.random(600))[::-1])
    assert (len(before), set(before)) == (595, {-1, 0, 1, 2, 3, 4})
    assert after[before.index].equals(before)


def test_a_few_ids_still_fill_every_fold(cleaned):
    folds = cleaned(TABLE[:7], features=["x"], split={"id": "id"})[0].folds
    assert all(len(test) for _, test in folds)


def test_rows_with_one_id_stay_together_and_a_blank_id_is_refused(cleaned):
    pairs = TABLE.assign(id=TABLE.id // 2)
    places = fold_of_each(cleaned(pairs, split={"id": "id", "test": 0.2})[0], pairs.id)
    assert (places.groupby(level=0).nunique() == 1).all()
    with pytest.raises(NearlineError, match="'id' is blank in 1 row, first in line 9"):
        cleaned(TABLE.assign(id=np.where(TABLE.id == 7, np.nan, TABLE.id)), split={"id": "id"})
