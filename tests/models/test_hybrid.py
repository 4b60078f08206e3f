import numpy as np
import pandas as pd
import pytest
from scipy.special import softmax

from nearline import Hybrid


def rmse(predicted, actual):
    return np.sqrt(np.mean((predicted - actual) ** 2))


def friedman(x):
    return 10 * np.sin(np.pi * x[:, 0] * x[:, 1]) + 20 * (x[:, 2] - 0.5) ** 2 + 10 * x[:, 3]


def mixed_table(n, seed=0):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(rng.normal(size=(n, 3)), columns=["a", "b", "useless"])
    table["kind"] = rng.choice(["x", "y", "z"], n)
    return table, (np.sin(2 * table.a) + table.b * (table.kind == "x")).to_numpy(), rng


def test_it_finds_curves_and_interactions():
    rng = np.random.default_rng(0)
    x, new = rng.uniform(size=(2, 800, 7))
    model = Hybrid().fit(x, friedman(x) + rng.normal(size=800))
    # No sum of curves comes nearer than 1.3 to this function.
    assert rmse(model.predict(new), friedman(new)) < 0.6


def test_it_finds_features_that_matter_only_together():
    rng = np.random.default_rng(0)
    x, new = rng.uniform(-1, 1, size=(2, 800, 6))
    model = Hybrid().fit(x, x[:, 0] * x[:, 1] > 0)
    assert np.mean(model.predict(new) == (new[:, 0] * new[:, 1] > 0)) > 0.9


@pytest.mark.parametrize("n_classes", [2, 4])
def test_probabilities_come_near_the_true_ones(n_classes):
    rng = np.random.default_rng(0)
    x, new = rng.normal(size=(2, 1500, 4))

    def truth(x):
        return softmax(
            np.column_stack([x[:, 0], x[:, 1] ** 2 - 1, -x[:, 0], x[:, 2]])[:, :n_classes], 1
        )

    y = (truth(x).cumsum(axis=1) < rng.uniform(size=(1500, 1))).sum(axis=1)
    found = Hybrid(task="classification").fit(x, y).predict_proba(new)
    assert rmse(found, truth(new)) < 0.06
    assert np.allclose(found.sum(axis=1), 1)
