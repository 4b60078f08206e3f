import pytest

from nearline import NearlineError
from nearline.limits import MAX_LEVELS


def test_na_none_and_blank_are_levels(column):
    assert list(column("NA", "None", "", "DE").cat.categories) == ["(blank)", "DE", "NA", "None"]


def test_words_take_their_commonest_spelling_unless_case_has_a_meaning(load, column):
    loaded = load({"z": ["Male", "MALE", "Male", " male "], "y": range(4)})
    assert list(loaded.table.z) == ["Male"] * 4
    assert "MALE" in loaded.details[0]
    assert "MALE" not in loaded.column_notes["z"]
    assert column("AaBb", "aabb", "AABB").nunique() == 3
    assert list(column("TRUE", "False").cat.categories) == ["false", "true"]


def test_a_categorical_column_is_kept_as_spelt(column):
    cells = ["01234", "1234", "1.10", "1.1", "250", "250.0", "TRUE", "true", "Male", "MALE"]
    assert list(column(*cells, categorical=["z"])[:10]) == cells
    assert list(column("10.0", "2.0", categorical=["z"]).cat.categories) == ["2.0", "10.0"]


def test_whole_numbers_are_one_class_however_they_are_spelt(load):
    target = load({"y": [10, 2, "2.0"], "x": range(3)}, task="classification").table.y
    assert (list(target), list(target.cat.categories)) == (["10", "2", "2"], ["2", "10"])


def test_missing_values_hold_for_all_columns_or_for_those_named(load):
    columns = {"a": ["-9.99", 1, 2], "g": ["-9.990", "x", "x"], "y": [-9.99, 1, 2]}
    assert load(columns, missing_values=[-9.99]).table.iloc[0].fillna(0).tolist() == [
        0,
        "(blank)",
        0,
    ]
    row = load(columns, missing_values={"A": [-9.99]}).table.iloc[0]
    assert row.fillna(0).tolist() == [0, "-9.990", -9.99]
    with pytest.raises(NearlineError, match=r"data\.missing_values: the table has no column 'b'"):
        load(columns, missing_values={"b": [1]})


def test_the_schema_keeps_no_free_text(load):
    n_rows = 3 * MAX_LEVELS
    loaded = load({"z": [f"remark {i}" for i in range(n_rows)], "y": range(n_rows)})
    assert (loaded.schema.columns["z"].levels, loaded.table.z.nunique()) == ([], n_rows)
