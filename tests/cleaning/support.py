"""A table that the tests of cleaning, splits, findings and validation share."""

import numpy as np
import pandas as pd

SPLITS = [{}, {"group": "patient"}, {"time": "day"}, {"group": "patient", "time": "day"}]


def visits(n_rows=90, seed=20):
    """Independent rows, though they have a patient and a day."""
    rng = np.random.default_rng(seed)
    table = pd.DataFrame({"x": rng.normal(size=n_rows).round(2), "z": rng.integers(0, 3, n_rows)})
    table["patient"] = [f"P{i}" for i in rng.integers(0, n_rows // 6, n_rows)]
    days = pd.to_timedelta(rng.integers(0, n_rows // 3, n_rows), unit="D")
    table["day"] = pd.Timestamp("2024-01-01") + days
    return table.assign(y=(table.x + rng.normal(size=n_rows)).round(4))


def fold_of_each(dataset, key):
    """The first repeat's fold of each row, or -1 for one kept aside, by `key` of its position."""
    folds = pd.Series(dataset.folds.assignment[0], dataset.table.index)
    places = pd.concat([folds, pd.Series(-1, dataset.test.index)])
    return places.set_axis(np.asarray(key)[places.index - 2]).sort_index()
