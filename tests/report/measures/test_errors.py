import pandas as pd

from nearline.report.measures.errors import errors_by_level


def test_levels_and_groups_come_worst_first_without_the_rare_ones():
    levels = pd.Categorical(["fine"] * 6 + ["high"] * 5 + ["rare"])
    rows = pd.DataFrame({"actual": 10.0, "prediction": [9, 11] * 3 + [14] * 5 + [99]})
    groups = pd.Series([1.0, 2.0] * 6, name="shop")
    found = errors_by_level(rows, pd.DataFrame({"g": levels, "x": 1.0}), groups)
    assert list(found) == ["shop", "g"]
    assert found["shop"].index.tolist() == [2, 1]
    assert found["g"].reset_index().to_numpy().tolist() == [["high", 4, 4, 5], ["fine", 1, 0, 6]]
