"""What Python callers pass keeps its meaning, or is refused."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from numpy.testing import assert_allclose

from nearline import KNN, OLS, NearlineError


@pytest.fixture
def table(rng):
    table = pd.DataFrame(rng.normal(size=(40, 2)), columns=["a", "b"])
    return table.assign(y=1 + 10 * table.a - table.b)


def test_rows_whose_labels_disagree_are_not_paired(table):
    X = table[["a", "b"]].sort_values("b")
    with pytest.raises(NearlineError, match=r"same index in another order. Pass y\.loc"):
        OLS().fit(X, table.y)
    assert_allclose(OLS().fit(X, table.y.loc[X.index]).coef_, [10, -1])
    assert_allclose(OLS().fit(X[5:], table.y[X.index[5:]].reset_index(drop=True)).coef_, [10, -1])


def test_a_series_keeps_its_name_and_type(table):
    model = OLS().fit(table.a, table.y)
    assert model.term_names_ == ["a"]
    with pytest.raises(NearlineError, match="no column 'a'"):
        model.predict(table[["b"]])
    codes = pd.Series([1, 2, 30] * 4, dtype="category")
    assert_allclose(OLS().fit(codes, [0, 9, 4] * 4).predict(codes[:3]), [0, 9, 4], atol=1e-12)


@pytest.mark.parametrize("order", [[0, 1], [1, 0]])
def test_numbered_columns_are_matched_by_their_number(table, order):
    X = pd.DataFrame(table[["a", "b"]].to_numpy())
    assert_allclose(OLS().fit(X[order], table.y).predict(X[order[::-1]]), table.y)


@pytest.mark.parametrize("convert", [pa.table, lambda X: X.to_records(index=False)])
def test_other_tables_keep_their_names(table, convert):
    model = OLS().fit(convert(table[["a", "b"]]), table.y)
    assert_allclose(model.predict(convert(table[["b", "a"]])), table.y)


def test_a_masked_value_is_missing():
    x, y = np.ma.masked_equal([1, 2, -999, 4, 5], -999), [2, 4, 0, 8, 10]
    with pytest.raises(NearlineError, match="missing values"):
        OLS().fit(x, y)
    with pytest.raises(NearlineError, match="missing"):
        OLS().fit(y, x)
    assert OLS().fit(x, y, missing="median").coef_[0] == pytest.approx(2)


def test_times_as_text_must_sort_as_time(table):
    days = pd.date_range("2024-01-01", periods=40)
    by_date, by_text = (
        KNN().fit(table.a, table.y, times=times) for times in (days, days.strftime("%Y-%m-%d"))
    )
    assert by_date.fitted_.state.tuning == by_text.fitted_.state.tuning
    with pytest.raises(NearlineError, match="times holds text"):
        KNN().fit(table.a, table.y, times=days.strftime("%d/%m/%Y"))


def test_a_flag_has_the_coefficient_of_its_ones_and_zeros():
    flag = np.arange(10) < 7
    model = OLS().fit(flag, 5.0 * flag + 1)
    assert_allclose([model.intercept_, *model.coef_], [1, 5])
    assert_allclose(model.predict(["True", "FALSE"]), [6, 1])


def test_one_row_of_a_table_and_an_index_of_several_levels(table):
    model = OLS().fit(table.set_index([table.index // 5, table.index % 5])[["a", "b"]], table.y)
    assert_allclose(model.predict(table.iloc[3]), [table.y[3]])
