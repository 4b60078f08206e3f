import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from nearline import NearlineError
from nearline.tables.new_rows import read_rows
from nearline.tables.schema import Column, Schema


@pytest.fixture
def read(save):
    def run(content, column, **options):
        return read_rows(save(content), Schema({"w": column}), options, ["w"])

    return run


def test_cells_stay_as_spelt_and_nothing_is_asked(read):
    rows = read("code,W\n007,-999\n007,-999\n1,1.50\n2,2\nTotal,1e200\n", Column("number"))
    assert rows.cells.iloc[2].to_dict() == {"code": "1", "W": "1.50"}
    assert rows.names == {"w": "W"}
    assert_array_equal(rows.applied.table.w, [-999, -999, 1.5, 2, np.nan])
    assert list(rows.applied.unreadable["w"]) == [False] * 4 + [True]
    with pytest.raises(NearlineError, match="has no column 'w'"):
        read("a,b\n1,2\n", Column("number"))


def test_the_decimal_mark_is_the_option_s_then_the_file_s_then_training_s(read):
    comma = Column("number", decimal=",")
    assert read("w;car\n2.000;1.6 TDI\n", comma).applied.table.w[2] == 2000
    assert read("w;x\n2.000;1.5\n", comma).applied.table.w[2] == 2
    assert read("w;x\n2.000;1.5\n", comma, decimal=",").applied.table.w[2] == 2000
    with pytest.raises(NearlineError, match=r"line 2: .*data\.decimal"):
        read("w;x\n2,000;1\n", Column("number"))


def test_so_is_the_order_of_a_date(read):
    day_first, content = Column("date", day_first=True), "w\n03/04/2024\n02/25/2024\n"
    assert read("w\n03/04/2024\n", day_first).applied.table.w[2].month == 4
    rows = read(content, day_first)
    assert list(rows.applied.table.w.dt.month) == [3, 2]
    assert "unlike in training, the dates show the month first" in rows.notes[0]
    assert list(read(content, day_first, day_first=True).applied.unreadable["w"]) == [False, True]
    with pytest.raises(NearlineError, match=r"line 2: .*data\.day_first"):
        read("w\n03/04/2024\n", Column("date"))


def test_a_share_needs_its_sign_and_an_empty_line_is_a_row_of_one_column(read):
    rows = read("w\n2%\n\n0.02\n\n", Column("number", unit="%"))
    assert_array_equal(rows.applied.table.w, [2, np.nan, np.nan])
    assert list(rows.applied.unreadable["w"]) == [False, False, True]
    typed = read(pd.DataFrame({"w": [0.02]}).to_parquet(), Column("number", unit="%"))
    assert list(typed.applied.unreadable["w"]) == [True]


def test_a_model_from_format_1_still_gets_durations_as_stored(save):
    content = pd.DataFrame({"w": np.array([90_000], "timedelta64[ms]")}).to_parquet()
    schema = Schema.from_format_1({}, {"w": "number"})
    assert read_rows(save(content), schema, {}, ["w"]).applied.table.w[1] == 90_000


def test_a_table_without_a_header_may_come_again_without_its_target(load, save):
    schema = load("1,2,3\n4,5,7\n", columns=["a", "y", "b"]).schema
    for content in ("8,0,9\n", "8,9\n", "b,a\n9,8\n"):
        table = read_rows(save(content), schema, {}, ["a", "b"]).applied.table
        assert list(table[["a", "b"]].iloc[0]) == [8, 9]
