import json

import numpy as np
import pandas as pd
from numpy.testing import assert_allclose

from nearline import load_model
from tests.support import ROOT


def test_a_clustered_model_from_0_1_0_gives_the_intervals_and_tests_that_it_did():
    """It has powers, aliased terms, a flag that is mostly true and a level of one group."""
    given = json.loads((ROOT / "tests/format_1/clustered_ols.json").read_text())
    model, rows = load_model(ROOT / "tests/format_1/clustered_ols.npz"), pd.DataFrame(given["rows"])
    for interval in ("confidence", "prediction"):
        assert_allclose(model.predict(rows, interval=interval), np.array(given[interval], float))
    assert_allclose(model.coefficients(), np.array(given["coefficients"], float))
