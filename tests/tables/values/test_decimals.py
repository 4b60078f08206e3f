import pytest

from nearline import NearlineError

RENTS = [994, 1671, 757, 1280, 2037, 380, 1654, 3308]


def rents(mark, other):
    cells = (f"{rent:,}".replace(",", mark) for rent in RENTS)
    return "y;x\n" + "".join(f"{cell};{other[i % len(other)]}\n" for i, cell in enumerate(cells))


def test_a_comma_that_could_mean_either_needs_the_setting(load):
    content = "x;y\n" + "".join(f"{i},234;{i % 4}\n" for i in range(1, 9))
    with pytest.raises(NearlineError, match=r"line 2: column 'x' holds '1,234'.*data\.decimal"):
        load(content)
    assert load(content, decimal=".").table.x[2] == 1234
    assert load(content, decimal=",").table.x[2] == 1.234


@pytest.mark.parametrize(
    ("mark", "other"),
    [(".", ["1", "2"]), (".", ["1.5", "2"]), (",", ["1,3", "2"]), (",", ["3,1", "2"])],
)
def test_thousands_beside_plain_hundreds_never_become_fractions(load, mark, other):
    content = rents(mark, other)
    with pytest.raises(NearlineError, match=rf"line 3: column 'y' holds '1{mark}671'"):
        load(content, categorical=["x"])
    decimal = {".": ",", ",": "."}[mark]
    assert list(load(content, categorical=["x"], decimal=decimal).table.y) == RENTS


def test_thousands_are_noticed_far_below_the_first_rows(load):
    with pytest.raises(NearlineError, match=r"line 502: column 'y' holds '1\.671'"):
        load("x;y\n" + "".join(f"{i % 7};{400 + i}\n" for i in range(500)) + "1;1.671\n")


@pytest.mark.parametrize(
    "other", [["1,5", "2"], ["65,5 m²", "70,5 m²", "9,1 m²"], ["0,5%", "3,5%", "-1,0%"]]
)
def test_another_column_shows_the_decimal_mark(load, other):
    assert list(load(rents(".", other)).table.y) == RENTS


def test_three_decimals_throughout_are_decimals(load):
    values = [12.345, 250.0, 1.671, 994.5, 7.25, 3.001]
    content = "x,y\n" + "".join(f"{i},{value:.3f}\n" for i, value in enumerate(values))
    assert list(load(content).table.y) == values


def test_ticked_choices_are_no_decimals(column):
    with pytest.raises(NearlineError, match=r"'1,3', which could be .* a list of choices"):
        column("1,3", "2", "2,3")
    assert list(column("1,3", "2", "2,3", decimal=".").cat.categories) == ["1,3", "2", "2,3"]


@pytest.mark.parametrize("other", ["see 2,1", "1.6 TDI", "7.5"])
def test_words_elsewhere_and_a_round_hundred_leave_decimals_alone(load, other):
    values = [7.525, 90.509, 1.671, 12.003, 3.141, 100 if other == "7.5" else 2.718]
    content = "other;y\n" + "".join(f"{[other, 1][i % 2]};{y}\n" for i, y in enumerate(values))
    assert list(load(content, categorical=["other"]).table.y) == values
