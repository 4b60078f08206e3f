import datetime as dt
from decimal import Decimal

import msgspec
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from nearline import NearlineError
from nearline.tables.schema import Column, Schema


def apply(column, cells):
    return Schema({"z": column}).apply(pd.DataFrame({"z": cells}))


@pytest.mark.parametrize(
    ("levels", "cells", "expected"),
    [
        (["female", "male"], ["MALE", " male", "other"], ["male", "male", "other"]),
        (["NA", "male"], [np.nan, "NA", ""], ["NA"] * 3),
        (["(blank)", "male"], [np.nan, "NA", ""], ["(blank)"] * 3),
        (["007", "110", "(blank)"], [7.0, 110.0, np.nan], ["007", "110", "(blank)"]),
        (["FALSE", "TRUE"], [True, False], ["TRUE", "FALSE"]),
        (["false", "true"], [1.0, 0.0], ["true", "false"]),
        (["250", "250.0"], ["250.0", "250", "250.00"], ["250.0", "250", "250.00"]),
        (["9:00"], [dt.time(9)], ["9:00"]),
        (["2024-01-31"], pd.to_datetime(["2024-01-31"]), ["2024-01-31"]),
        (["Aa", "aA"], ["aA", "AA"], ["aA", "AA"]),
    ],
)
def test_a_level_is_found_however_pandas_or_a_person_respelt_it(levels, cells, expected):
    applied = apply(Column("category", levels), cells)
    assert (list(applied.table.z), applied.notes) == (expected, {})
    assert list(applied.table.z.cat.categories[: len(levels)]) == levels


@pytest.mark.parametrize(("levels", "cell"), [(["NA", "None"], np.nan), (["07", "7"], 7)])
def test_levels_that_pandas_has_merged_get_a_note(levels, cell):
    assert "keep_default_na=False" in apply(Column("category", levels), [cell]).notes["z"]


def test_a_bad_cell_is_marked_and_never_raised():
    cells = [1.125, "2 kg", Decimal("3.5"), None, "-200.0", "7 lb", [1], True]
    applied = apply(Column("number", missing=["-200"], unit="kg", decimal="."), cells)
    assert_array_equal(applied.table.z, [1.125, 2, 3.5, *[np.nan] * 5])
    assert list(np.flatnonzero(applied.unreadable["z"])) == [5, 6, 7]
    dates = apply(Column("date"), [dt.date(2024, 1, 31), "soon", 5, None])
    assert list(dates.unreadable["z"]) == [False, True, True, False]


def test_a_typed_table_is_left_as_it_is(load):
    columns = {"p": ["5%", "80%"], "t": ["1:00:01", "0:02:03"], "g": ["NA", ""], "y": [1, 2]}
    loaded = load(columns | {"d": ["31/01/2024", ""]})
    schema = msgspec.json.decode(msgspec.json.encode(loaded.schema), type=Schema)
    pd.testing.assert_frame_equal(schema.apply(loaded.table).table, loaded.table)


def test_doubles_are_not_copied():
    table = pd.DataFrame(np.ones((5, 2)), columns=["a", "b"])
    assert np.shares_memory(Schema.of(table).apply(table).table.to_numpy(), table.to_numpy())


def test_a_caller_s_dtypes_are_believed():
    table = pd.DataFrame({"n": [1, 2], "s": [" a", "10"], "b": [True, False], "c": [2.0, 10.0]})
    table = table.astype({"c": "category"}).assign(d=pd.Timestamp("2024-01-31 23:00-05:00"))
    applied = Schema.of(table).apply(table).table
    assert list(applied.iloc[0]) == [1.0, " a", "true", "2", pd.Timestamp("2024-01-31 23:00")]
    with pytest.raises(NearlineError, match="'m' holds mixed-integer values"):
        Schema.of(pd.DataFrame({"m": [1, "a"]}))
