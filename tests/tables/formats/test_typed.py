from decimal import Decimal

import pandas as pd
import pyarrow as pa
import pyarrow.parquet
import pytest

from nearline import NearlineError, limits
from tests.tables.sample import ROWS, assert_is_the_table

TABLE = pd.DataFrame(ROWS[1:], columns=ROWS[0]).astype(
    {"größe": "float32", "city": "category", "price": float, "y": int}
)
WRITERS = {
    "parquet": lambda table, path: table.to_parquet(path),
    "feather": lambda table, path: table.to_feather(path),
    "stata": lambda table, path: table.to_stata(path, write_index=False, version=118),
    "json lines": lambda table, path: table.to_json(path, orient="records", lines=True),
}


@pytest.mark.parametrize("kind", WRITERS)
def test_each_format_gives_the_table_within_the_limits(load, tmp_path, monkeypatch, kind):
    WRITERS[kind](TABLE, tmp_path / "t")
    assert_is_the_table(load(tmp_path / "t").used)
    assert list(load(tmp_path / "t", skip_lines=[2]).table.index[:2]) == [1, 3]
    monkeypatch.setattr(limits, "MAX_CELLS", 40)
    with pytest.raises(NearlineError, match="cells: 48 is over the limit"):
        load(tmp_path / "t")


def test_a_folder_of_parquet_files_keeps_every_column(load, tmp_path):
    TABLE.to_parquet(tmp_path / "parts", partition_cols=["city"])
    (tmp_path / "parts/_SUCCESS").touch()
    assert_is_the_table(load(tmp_path / "parts").used.sort_values("price")[ROWS[0]])
    (tmp_path / "grown").mkdir()
    TABLE[["y"]].to_parquet(tmp_path / "grown/a.parquet")
    TABLE[["y", "price"]].astype(float).to_parquet(tmp_path / "grown/b.parquet")
    assert load(tmp_path / "grown").table.count().to_dict() == {"y": 24, "price": 12}


def test_a_pandas_index_is_no_feature_unless_listed(load):
    content = TABLE.set_index("price").to_parquet()
    assert load(content).left_out == {"price": "the pandas index"}
    assert list(load(content, features=["price"]).used.price) == list(TABLE.price)
    assert_is_the_table(load(TABLE.set_axis(TABLE.y.to_numpy() * 1.5).to_parquet()).used)


def test_parquet_s_types_are_believed(load):
    columns = {
        "grade": pd.Categorical([1, 2, 10] * 4),
        "zip": ["10027", "60614"] * 6,
        "key": [Decimal(10**20 + i % 2) for i in range(12)],
        "long": pd.array([2**60, 2**60 + 1, None] * 4, "Int64"),
        "money": [Decimal("0.10")] * 12,
        "single": pd.array([0.1] * 12, "float32"),
        "took": pd.to_timedelta([90, 1.5] * 6, "s"),
        "flag": [True, None] * 6,
        "day": [pd.Timestamp("2024-01-31").date()] * 12,
        "y": range(12),
    }
    table = load(pd.DataFrame(columns).to_parquet()).table
    assert {
        name: list(one.cat.categories) for name, one in table.select_dtypes("category").items()
    } == {
        "grade": ["1", "2", "10"],
        "zip": ["10027", "60614"],
        "key": [str(10**20), str(10**20 + 1)],
        "long": ["(blank)", str(2**60), str(2**60 + 1)],
        "flag": ["(blank)", "true"],
    }
    assert list(table.loc[1, ["money", "single", "took"]]) == [0.1, 0.1, 90]
    assert table.day[1] == pd.Timestamp("2024-01-31")


def test_odd_arrow_types_become_text(load, tmp_path):
    odd = {"list": [[1], [2, 3]], "struct": [{"a": 1}, None], "bytes": [b"\xff", b"a"]}
    pyarrow.parquet.write_table(pa.table({**odd, "none": [None] * 2, "y": [1, 2]}), tmp_path / "t")
    loaded = load(tmp_path / "t")
    assert list(loaded.table.select_dtypes("category")) == list(odd)
    assert loaded.left_out["none"] == "empty"


def test_records_may_differ_in_keys_and_types(load):
    content = '{"x": 1.125, "y": 1}\n\n{"y": 2, "g": "a", "x": "NA"}\n{"x": "3.5", "y": NaN}\n'
    table = load(content).table
    assert table.x.fillna(-1).to_dict() == {1: 1.125, 3: -1, 4: 3.5}
    assert list(table.g) == ["(blank)", "a", "(blank)"]


def test_a_label_for_one_of_many_stata_values_stops_the_run(load, tmp_path):
    table = pd.DataFrame({"age": [99, *range(20, 50)], "y": range(31)})
    table.to_stata(tmp_path / "t", value_labels={"age": {99: "refused"}})
    with pytest.raises(NearlineError, match="line 1: column 'age' holds 'refused'"):
        load(tmp_path / "t")


def test_records_may_have_comments_and_any_line_ends(load):
    loaded = load('\ufeff# exported\n{"y": 1}\r// late\r{"y": 2}\r\n')
    assert (loaded.table.y.to_dict(), loaded.set_aside) == ({2: 1, 4: 2}, {"comment": [1, 3]})
