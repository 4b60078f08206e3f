import pytest

from nearline import NearlineError

NAMES = ["Average", "Ann", "Total Recall", *["Ann", "Total Gym"] * 4, "Bob"]
CONTENT = "name,id,y\n" + "".join(f"{name},{i},{i}\n" for i, name in enumerate(NAMES, 1))


@pytest.mark.parametrize(
    "last", ["Max,11,12\n", "Total,13,5\n", "Total,,-40\n", ",,78\n", "Eve,,78\n"]
)
def test_a_label_alone_or_a_sum_alone_is_data(load, last):
    assert len(load(CONTENT + last).table) == 13


@pytest.mark.parametrize(
    "last", ["Total,,78\nMean,,6.5\n", "Mean,13,6.5\n", ",Total,78\n", "Razem,,78\n", "总计,,78\n"]
)
def test_a_label_and_a_sum_together_are_no_data(load, last):
    assert list(load(CONTENT + last).table.y) == list(range(1, 13))


def test_a_total_that_nearly_adds_up_stops_the_run(load):
    content = f"{CONTENT}Total,,99\n"
    with pytest.raises(NearlineError, match=r"line 14: .* data\.skip_lines.*data\.categorical"):
        load(content)
    assert len(load(content, categorical=["name"]).table) == 13


def test_subtotals_within_subtotals(load):
    def town(name, size):
        return f"{name},2024,{size}\n{name},2024,{size + 1}\n{name} Total,2024,{2 * size + 1}\n"

    north, south = town("A", 1) + town("B", 5), town("C", 10) + town("D", 20)
    content = f"town,year,y\n{north}N Total,,14\n{south}S Total,,62\nGrand Total,,76\n"
    assert list(load(content).table.y) == [1, 2, 5, 6, 10, 11, 20, 21]


@pytest.mark.parametrize("last", ["Min,,1\nMax,,12\n", "Median,,6.5\n", "Count,12,12\n"])
def test_statistics_need_no_total_beside_them(load, last):
    assert list(load(CONTENT + last).table.y) == list(range(1, 13))
