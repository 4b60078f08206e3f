import numpy as np
import pandas as pd
import pytest

from nearline import NearlineError
from tests.cleaning.support import visits


def test_the_function_gets_columns_as_pandas_would_read_them(cleaned):
    def add_features(table):
        table["number"] = table.patient.str[1:].astype(float)
        table["is_first"] = (table.patient == "P1") & ~table.paid
        table["ward"] = table.ward.fillna("unknown")
        return table

    table = visits().assign(paid=[True, False] * 45, ward=["east", "west", None] * 30)
    dataset, summary = cleaned(table, add_features=add_features)
    assert summary.derived == ["ward", "number", "is_first"]
    assert list(dataset.table.number) == [float(name[1:]) for name in table.patient]
    assert list(dataset.table.is_first == "true") == list((table.patient == "P1") & ~table.paid)
    assert list(dataset.table.ward.cat.categories) == ["east", "unknown", "west"]
    assert list(dataset.table.paid.cat.categories) == ["false", "true"]


def test_derived_columns_move_no_row_even_with_blanks(cleaned):
    split = {"test": 0.2}
    plain, before = cleaned(visits(), split=split)
    dataset, after = cleaned(
        visits(), split=split, add_features=lambda t: t.assign(lag=t.x.shift(), x=t.x.round())
    )
    assert (after.split, after.columns) == (before.split, before.columns)
    assert dataset.test.index.equals(plain.test.index)
    assert (after.imputed, dataset.missing) == ({"lag": 1}, "regression")


def test_settings_may_name_derived_columns(cleaned):
    def add_features(table):
        return table.assign(square=table.x**2, cube=table.x**3).drop(columns="z")

    assert cleaned(visits(), add_features=add_features, features=["Cube"])[1].features == ["cube"]
    summary = cleaned(visits(), add_features=add_features, exclude=["cube", "z"])[1]
    assert summary.features == ["x", "patient", "square"]
    assert summary.dropped_columns["z"] == "removed by add_features"


@pytest.mark.parametrize(
    "add_features",
    [
        lambda table: table.sort_values("x").assign(ten=lambda rows: 10 * rows.z),
        lambda table: table.merge(pd.DataFrame({"z": [0.0, 1, 2], "ten": [0, 10, 20]}), how="left"),
    ],
)
def test_a_sort_or_a_merge_leaves_the_rows_in_line(cleaned, add_features):
    table = cleaned(visits(), add_features=add_features)[0].table
    np.testing.assert_array_equal(table[["ten", "y"]], visits()[["z", "y"]] * [10, 1])


@pytest.mark.parametrize(
    ("add_features", "message"),
    [
        (lambda table: table[1:], "got 90 rows and returned 89"),
        (lambda table: table.sort_values("x", ignore_index=True), "with another index"),
        (lambda table: table.assign(y=table.y * 2), "changes or removes the target 'y'"),
        (lambda table: None, "returned NoneType"),
        (lambda table: table["absent"], r"line \d+ of test_derived.py with KeyError: 'absent'"),
        (lambda table: table.assign(ratio=1 / table.z), r"'ratio' infinite .* in line \d+"),
        (lambda table: pd.concat([table, table.x], axis=1), "several columns named x"),
    ],
)
def test_a_faulty_function_is_explained(cleaned, add_features, message):
    with pytest.raises(NearlineError, match=message):
        cleaned(visits(), add_features=add_features)


@pytest.mark.parametrize("has_classes", [False, True])
def test_a_column_computed_from_its_row_s_target_is_a_leak(cleaned, rng, has_classes):
    def add_features(table):
        y = (table.y == "up") * 1.0 if has_classes else table.y
        return table.assign(
            rest=y - table.x,
            usual=y.groupby(table.patient).transform("mean"),
            lag=y.shift(),
            square=table.x**2,
            noise=rng.normal(size=len(table)),
        )

    table = visits()
    if has_classes:
        table["y"] = np.where(table.y > 0, "up", "down")
    _, summary = cleaned(table, add_features=add_features)
    assert [one.column for one in summary.findings if one.kind == "leak"] == ["rest", "usual"]
