"""A cell is converted only if that loses nothing and the whole column agrees."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from nearline import NearlineError

MANY = [str(10_000 + 7 * i) for i in range(300)]


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        ((" $-   ", " $2,319.57 ", " $(484.95)", "12"), [0, 2319.57, -484.95, 12]),
        (("- €", "5,50 €", "-3,25 €", "0"), [0, 5.5, -3.25, 0]),
        (("-   ", "2.5 ", "12.5", "7   "), [np.nan, 2.5, 12.5, 7]),
        (("1", "?", "None", "#DIV/0!"), [1, np.nan, np.nan, np.nan]),
        (("5%", "10%", "0"), [5, 10, 0]),
        (("36 months", "60 months"), [36, 60]),
        (("5 g", "10 g"), [5, 10]),
        (("USD 5", "USD 10"), [5, 10]),
        (("USD 50", "USD 100"), [50, 100]),
        (tuple(f"USD {100 + i}" for i in range(40)), [100, 101]),
        (("12.50-", "3.25"), [-12.5, 3.25]),
        (tuple(f"{i:03}.5" for i in range(40)), [0.5, 1.5]),
        (("1.10", "1.20", "2.50"), [1.1, 1.2, 2.5]),
        (("1:02:03", "26:00:00", "-0:00:01.5", "2:03.5"), [3723, 93_600, -1.5, 123.5]),
        (("1 days 00:00:01", "-1 days +23:00:00", "1 day, 0:01:00"), [86_401, -3600, 86_460]),
    ],
)
def test_quantities(column, cells, values):
    assert_array_equal(column(*cells)[: len(values)], values)


@pytest.mark.parametrize(
    "cells",
    [
        ("01730", "10027"),
        (*MANY, "01730"),
        ("1", "2-", "3-"),
        ("(1)", "(2)"),
        ("+1", "+44"),
        ("038.9", "250.0"),
        ("CAV", "INF"),
        ("0", "1", "2", "3+"),
        ("BIO 101", "BIO 305"),
        ("COP 3502", "COP 4600"),
        tuple(f"BIO {100 + i}" for i in range(30)),
        ("3G", "4G", "5G"),
        ("3g", "4g"),
        ("1980s", "1990s"),
        ("RM1", "RM2", "RM3"),
        ("3rd", "3rd", "3rd", "1st"),
        ("4th", "5th"),
        ("12345678901234567890", "12345678901234567891"),
        ("250", "250.0", "V45", "E88", "V58"),
        ("1.2.3", "1.10.0"),
        ("08:00", "09:00", "17:30", "9.30"),
        tuple(f"PC {i}" if i % 4 == 0 else str(i) for i in range(200)),
    ],
    ids=lambda cells: cells[-1],
)
def test_labels_that_resemble_quantities(column, cells):
    assert list(column(*cells)[: len(cells)]) == list(cells)


@pytest.mark.parametrize(
    ("cells", "values"),
    [(("090", "180"), [90, 180]), (("3G", "4G"), [3, 4]), (("08:00", "9:30"), [28_800, 34_200])],
)
def test_data_numeric_makes_them_quantities(column, cells, values):
    assert list(column(*cells, numeric=["z"])[:2]) == values


def test_a_column_that_must_be_numbers_is_not_taken_for_labels(load):
    columns = {"t": ["01", "02"] * 5, "y": ["0:30:00", "1:00:00"] * 5}
    loaded = load(columns, task="regression", split={"time": "t"})
    assert (list(loaded.times[:2]), list(loaded.table.y[:2])) == ([1, 2], [1800, 3600])


def test_versions_stop_the_run(column):
    versions = ["3.8"] * 250 + ["3.9", "3.10", "3.11"]
    with pytest.raises(NearlineError, match=r"'3\.10'.*data\.categorical.*data\.numeric"):
        column(*versions)
    with pytest.raises(NearlineError, match=r"'250\.00'.*data\.categorical"):
        column("250.0", "250.00", "401.9")
    assert list(column(*versions, categorical=["z"])) == versions
    assert column(*versions, numeric=["z"]).iloc[-2] == 3.1


@pytest.mark.parametrize(
    "cells",
    [
        ["about 3", *range(39)],
        ["12kg", *range(39)],
        ["978", *(f"{i}.6K" for i in range(1, 40))],
        ["420", *(f"{i}.5 kg" for i in range(1, 40))],
        ["tbd", *["0%", "5%", "10%"] * 13],
        ["unknown"] * 25 + [i % 9 for i in range(15)],
        [f"<{i % 5 + 1}" if i < 25 else f"{i}.5" for i in range(40)],
        ["DNF", *(f"1:{i + 10}:07" for i in range(39))],
        ["inf", *range(39)],
    ],
    ids=lambda cells: cells[0],
)
def test_a_stray_cell_is_named_if_its_column_is_used(column, cells):
    with pytest.raises(NearlineError, match=f"line 2: column 'z' holds '{cells[0]}'"):
        column(*cells)
    assert len(column(*cells, exclude=["z"])) == 40


def test_a_stray_word_can_be_a_missing_value(column):
    assert column("n.d.", *range(39), missing_values=["n.d."]).isna().sum() == 1


def test_a_target_of_minutes_or_hours_needs_the_setting(load):
    columns = {"x": range(3), "y": ["12:34", "9:05", "41:07"]}
    with pytest.raises(NearlineError, match=r"'12:34', which could be hours .* data\.numeric"):
        load(columns)
    assert load(columns, numeric=["y"]).table.y[3] == 9 * 3600 + 5 * 60
