"""Whole tables: random ordinary ones must come back unchanged, and published ones be right."""

import csv
import io
import json
from functools import partial

import numpy as np
import pandas as pd
import pytest

from nearline import NearlineError
from nearline.tables.new_rows import read_rows

WORDS = ["north", "São Paulo", "a, b", 'the "best"', "x;y", "NA", "None", "Total", "5 star", "Mean"]
DIALECTS = {
    "commas": {},
    "quoted": {"quoting": csv.QUOTE_ALL, "lineterminator": "\r\n", "encoding": "utf-8-sig"},
    "semicolons": {"sep": ";", "decimal": ",", "encoding": "cp1252"},
    "tabs": {"sep": "\t", "encoding": "utf-16", "na_rep": "NA"},
    "pipes": {"sep": "|", "compression": "gzip"},
    "spaces": {"sep": " ", "na_rep": "NA"},
    "backslashes": {"doublequote": False, "escapechar": "\\", "quoting": csv.QUOTE_NONNUMERIC},
}


def random_table(rng):
    rows = int(rng.choice([6, 30, 250]))
    makers = [
        lambda: rng.normal(size=rows) * 10.0 ** rng.integers(-9, 12),
        lambda: rng.lognormal(size=rows).round(2),
        lambda: rng.integers(-3, 2000, rows),
        lambda: rng.integers(0, 2, rows),
        lambda: np.where(rng.random(rows) < 0.2, np.nan, rng.integers(0, 50, rows)),
        lambda: rng.choice(rng.choice(WORDS, 3), rows),
        lambda: rng.choice(["007", "042", "110"], rows, p=[0.6, 0.3, 0.1]),
        lambda: rng.random(rows) < 0.5,
        lambda: pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(0, 900, rows), "D"),
    ]
    columns = {f"x{at}": makers[at]() for at in rng.permutation(len(makers))[: rng.integers(1, 7)]}
    return pd.DataFrame({**columns, "y": rng.normal(size=rows).round(4)})


def cells_of(table):
    def cell(value):
        if isinstance(value, bool):
            return str(value).lower()
        return None if pd.isna(value) else value

    return {name: [cell(value) for value in column.tolist()] for name, column in table.items()}


def assert_all_ways_agree(loaded, path, through_pandas):
    """Training, the command and a Python caller get the same values."""
    names = list(loaded.table)
    for applied in (
        read_rows(path, loaded.schema, {}, names).applied,
        loaded.schema.apply(through_pandas.set_axis(loaded.table.index)),
    ):
        assert applied.unreadable == {}
        if not applied.notes:  # which say that pandas merged two levels
            pd.testing.assert_frame_equal(applied.table, loaded.table, rtol=1e-14, atol=0)


@pytest.mark.parametrize("dialect", DIALECTS)
def test_random_tables_come_back_from_each_dialect(load, tmp_path, dialect):
    rng, path = np.random.default_rng(list(dialect.encode())), tmp_path / "t"
    style = DIALECTS[dialect]
    for _ in range(12):
        table = random_table(rng)
        table.to_csv(path, index=False, **style)
        loaded = load(path)
        assert cells_of(loaded.table) == cells_of(table)
        back = {key: style[key] for key in style.keys() - {"quoting", "lineterminator", "na_rep"}}
        assert_all_ways_agree(loaded, path, pd.read_csv(path, **back))


@pytest.mark.parametrize(
    ("kind", "read"),
    [("parquet", pd.read_parquet), ("excel", partial(pd.read_excel, engine="openpyxl"))],
)
def test_random_tables_come_back_from_typed_formats(load, save, rng, kind, read):
    for _ in range(8):
        table = random_table(rng)
        numbers = table.select_dtypes("float")
        table[numbers.columns] = numbers.map(lambda value: float(f"{value:.15g}"))  # Excel's digits
        getattr(table, f"to_{kind}")(buffer := io.BytesIO(), index=False)
        loaded = load(path := save(buffer.getvalue()))
        assert cells_of(loaded.table) == cells_of(table)
        assert_all_ways_agree(loaded, path, read(path))


def least_squares_rmse(used, target):
    design = pd.get_dummies(used.drop(columns=target)).assign(constant=1).to_numpy(float)
    targets = pd.get_dummies(used[[target]]).to_numpy(float)
    return np.sqrt(np.mean((targets - design @ np.linalg.lstsq(design, targets)[0]) ** 2))


def test_published_tables_give_the_results_of_r(load, reference):
    cases = json.loads((reference / "tables/expected.json").read_text())
    assert len(cases) == 7
    for name, case in cases.items():
        loaded = load(reference / "tables" / name, **case["data"])
        used, target = loaded.used.dropna(), loaded.roles.target
        assert (list(used.drop(columns=target)), len(used)) == (case["features_used"], case["rows"])
        assert least_squares_rmse(used, target) == pytest.approx(case["rmse"], rel=1e-9), name
    with pytest.raises(NearlineError, match=r"'-200'.*data\.missing_values"):
        load(reference / "tables/AirQualityUCI.csv", target="C6H6(GT)")


def test_reported_faults_give_the_right_table_or_the_right_stop(load, reference):
    cases = json.loads((reference / "cases/expected.json").read_text())
    assert len(cases) == 26
    for name, case in cases.items():
        try:
            loaded, stop = load(reference / "cases" / name, **case["data"]), None
        except NearlineError as error:
            stop = str(error)
        if stop:
            assert case["stop_naming"] in stop, name
            continue
        assert len(loaded.used) == case["rows"], name
        if "rmse" in case:
            rmse = least_squares_rmse(loaded.used, loaded.roles.target)
            assert rmse == pytest.approx(case["rmse"], rel=1e-8), name
