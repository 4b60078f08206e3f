import numpy as np
import pandas as pd
import pytest

from tests.report.support import report

HOSTILE = "<script>alert(1)</script> $x^$ 東京"


@pytest.fixture(scope="session")
def houses(tmp_path_factory):
    """A number from a curve, a line and a category, with the noise largest in the east."""
    rng, n_rows = np.random.default_rng(1), 400
    table = pd.DataFrame(
        {
            "age": rng.uniform(-3, 3, n_rows),
            "area": rng.normal(size=n_rows),
            "region": rng.choice(["north", "south", "east"], n_rows),
            "noise": rng.normal(size=n_rows),
        }
    )
    errors = rng.normal(size=n_rows) * np.where(table.region == "east", 1.5, 0.5)
    table["price"] = 10 * table.area + table.age**2 + 2 * (table.region == "south") + errors
    models = {"line": {"kind": "ols", "features": ["area"]}, "ols": {}, "hybrid": {}}
    return report(tmp_path_factory.mktemp("houses"), table, models, {"test": 0.2, "folds": 3})


@pytest.fixture(scope="session")
def awkward(tmp_path_factory):
    """Many classes, and names that are markup, mathematics or too long."""
    rng, n_rows = np.random.default_rng(2), 2600
    classes = rng.integers(0, 32, n_rows)
    table = pd.DataFrame(rng.normal(size=(n_rows, 3)), columns=[HOSTILE, "_x", "long name " * 20])
    table[HOSTILE] += classes
    table["g"] = rng.choice(["_a", "$b$", '"><i>c'], n_rows)
    table["<u>y"] = [f"<b>{value}</b>" for value in classes]
    return report(tmp_path_factory.mktemp("awkward"), table, {"ridge": {}, "knn": {}}, {"folds": 2})
