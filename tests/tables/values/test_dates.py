import numpy as np
import pandas as pd
import pytest

from nearline import NearlineError


@pytest.mark.parametrize(
    "style",
    [
        *("%Y-%m-%d", "%d/%m/%Y", "%m/%d/%y", "%d.%m.%Y %H:%M", "%Y/%m/%d", "%d %b %Y"),
        *("%B %d, %Y", "%Y年%m月%d日", "%d. %m. %Y", "%d%b%Y", "%d-%b-%y %I.%M.%S %p"),
    ],
)
def test_dates_in_common_styles(column, style):
    days = pd.date_range("2023-12-20", periods=40, freq="3D")
    assert list(column(*days.strftime(style))) == list(days)


@pytest.mark.parametrize("style", ["%b-%y", "%m/%Y", "%Y-%m", "%B %Y"])
def test_months_in_common_styles(column, style):
    months = pd.date_range("1998-01-01", periods=40, freq="MS")
    assert list(column(*months.strftime(style))) == list(months)


def test_days_of_a_year_are_no_months(column):
    days = pd.date_range("2024-01-01", periods=40, freq="2D").strftime("%b-%d")
    assert list(column(*days)) == list(days)


def test_time_zones_order_rows_but_leave_the_clock(load):
    texts = ["2024-03-10T23:30:00-05:30", "2024-03-11T01:00:00Z", "2024-03-11 02:00+02"]
    loaded = load({"d": texts, "y": [1, 2, 3]}, split={"time": "d"})
    assert list(loaded.table.d.dt.strftime("%d %H:%M")) == ["10 23:30", "11 01:00", "11 02:00"]
    assert list(np.argsort(loaded.times)) == [2, 1, 0]


def test_a_date_that_could_be_swapped_is_an_error_once_it_is_used(load, column):
    swappable = ("01/02/2024", "03/04/2024")
    assert "data.day_first" in str(load({"z": swappable, "y": [1, 2]}).problems["z"])
    with pytest.raises(NearlineError, match=r"'01/02/2024', .* day and month .* data\.day_first"):
        column(*swappable, split={"time": "z"})
    assert list(column(*swappable, day_first=True).dt.month[:2]) == [2, 4]
    with pytest.raises(NearlineError, match="line 41: column 'z' holds '2024-02-30'"):
        column(*["2024-01-05"] * 39, "2024-02-30", split={"time": "z"})
