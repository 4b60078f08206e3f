"""What the tests of KNN compare with."""

import numpy as np
import pandas as pd


def mixed_table(rng, n_rows, n_numbers, levels, values=1000):
    """Numbers in exact eighths, and categories whose levels run from common to rare."""
    table = pd.DataFrame(rng.integers(0, values, (n_rows, n_numbers)) / 8).add_prefix("x")
    for position, count in enumerate(levels):
        table[f"c{position}"] = [f"level {int(count * u**2)}" for u in rng.random(n_rows)]
    return table


def written_out(training, table):
    """With a 0/1 column for each level that training has."""
    columns = pd.get_dummies(training).columns
    return pd.get_dummies(table).reindex(columns=columns, fill_value=0).to_numpy(float)


def brute_force(X, y, queries, k, weights="uniform", metric="euclidean"):
    """The rule as documented. Integer inputs make ties exact."""
    predictions = []
    for query in queries:
        gaps = np.abs(X - query)
        size = gaps.sum(axis=1) if metric == "manhattan" else (gaps**2).sum(axis=1)
        edge = np.sort(size)[k - 1]
        share = (size < edge) + (size == edge) * (k - (size < edge).sum()) / (size == edge).sum()
        if weights == "distance":
            distance = size if metric == "manhattan" else np.sqrt(size)
            share = 1.0 * (size == 0) if (size == 0).any() else share / distance
        predictions.append(share @ y / share.sum())
    return np.array(predictions)
