import numpy as np
import pandas as pd
import pytest

from nearline.report.measures.association import by_association


@pytest.mark.parametrize("has_classes", [False, True])
def test_a_curve_counts_and_many_levels_alone_do_not(rng, has_classes):
    table = pd.DataFrame(rng.normal(size=(500, 2)), columns=["weak", "curved"])
    table.insert(0, "names", pd.Categorical(rng.integers(0, 300, 500).astype(str)))
    y = table.curved**2 + 0.8 * table.weak
    quantity = pd.Series(pd.Categorical(np.where(y > 1, "a", "b"))) if has_classes else y
    found = by_association(table, quantity)
    assert found == ["curved", "weak", "names"]
