import numpy as np
import pandas as pd
import pytest

from nearline import NearlineError

N = 40
SCATTERED = [i * 37 % 41 * 53 + 100 for i in range(N)]
UNUSABLE = {
    "Id": range(N),
    "nothing": [""] * N,
    "same": [3] * N,
    "when": pd.date_range("2024-01-01", periods=N),
    "remark": [f"remark {i} here" for i in range(N)],
    "comment": [f"Call patient {i} about the result" if i < 3 else "" for i in range(N)],
    "contact": [f"user{i % 8}@example.org" for i in range(N)],
    "y": SCATTERED,
}


def test_every_unusable_column_is_left_out_with_its_reason(load):
    loaded = load({**UNUSABLE, "year": range(1980, 1980 + N), "z": SCATTERED}, exclude=["z"])
    assert list(loaded.used) == ["y", "year"]
    reasons = [reason.split()[0] for reason in loaded.left_out.values()]
    assert reasons == ["row", "empty", "constant", "dates;", "free", "free", "e-mail", "listed"]


def test_a_listed_column_is_used_or_refused_by_name(load):
    assert list(load(UNUSABLE, features=["Id", "same", "remark"]).used)[:3] == [
        "Id",
        "same",
        "remark",
    ]
    assert list(load(UNUSABLE, numeric=["Id"]).used) == ["Id", "y"]
    for name in ("nothing", "when", "y"):
        with pytest.raises(NearlineError, match=f"'{name}'"):
            load(UNUSABLE, features=[name])


@pytest.mark.parametrize(
    ("name", "values", "are_row_numbers"),
    [
        ("", range(1, N + 1), True),
        ("...1", [*range(N // 2)] * 2, True),
        ("Unnamed: 0", np.random.default_rng(0).permutation(3 * N)[:N], True),
        ("customerid", range(N), True),
        ("order_id", sorted(SCATTERED), True),
        ("No.", np.random.default_rng(0).permutation(N), True),
        ("ID", np.random.default_rng(0).permutation(3 * N)[:N], True),
        ("No.", SCATTERED, False),
        ("Index", SCATTERED, False),
        ("$", sorted(SCATTERED), False),
        ("paid", sorted(SCATTERED), False),
        ("Unnamed: 0", [2019, 2020] * (N // 2), False),
    ],
)
def test_row_numbers_need_both_a_name_and_a_count(load, name, values, are_row_numbers):
    left_out = load({name: values, "y": SCATTERED}).left_out
    assert list(left_out.values()) == (["row numbers"] if are_row_numbers else [])


def test_a_number_can_name_a_column(load):
    assert load({"x": [1, 2], "2014": [5, 2]}, target=2014).roles.target == "2014"
