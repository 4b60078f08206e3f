"""Whether calibrated intervals cover 95% of new rows, and back-transformed totals add up."""

import numpy as np
import pandas as pd
from scipy.signal import lfilter

from nearline import KNN, OLS, Hybrid, Ridge

NEW_ROWS = 2000


def plain(rng, n_rows):
    X = pd.DataFrame(rng.normal(size=(n_rows, 2)), columns=["a", "b"])
    return X, 2 * X.a + X.b + rng.normal(size=n_rows), {}


def skewed(rng, n_rows):
    X = pd.DataFrame(rng.uniform(size=(n_rows, 2)), columns=["a", "b"])
    return X, np.exp(1 + 3 * X.a + X.b + 0.8 * rng.normal(size=n_rows)), {}


def widening(rng, n_rows):
    """Even the log's spread grows with the prediction, which defeats Duan's factor."""
    X = pd.DataFrame(rng.uniform(size=(n_rows, 2)), columns=["a", "b"])
    return X, np.exp(1 + 3 * X.a + X.b + (0.1 + 0.8 * X.a) * rng.normal(size=n_rows)), {}


def grouped(rng, n_rows):
    """Groups of 25 that share a feature, and half of the noise."""
    X, y, _ = plain(rng, n_rows)
    groups = np.arange(n_rows) // 25
    shared = rng.normal(size=(groups.max() + 1, 2))[groups]
    return X.assign(c=shared[:, 0]), y + shared.sum(axis=1), {"groups": groups}


def serial(rng, n_rows):
    """Each error is 0.7 of the one before it, and fresh noise."""
    X, y, _ = plain(rng, n_rows)
    law = 2 * X.a + X.b
    return X, law + lfilter([1], [1, -0.7], y - law), {"times": np.arange(n_rows)}


def incomplete(rng, n_rows):
    X, y, _ = plain(rng, n_rows)
    return X.assign(a=X.a.mask(rng.random(n_rows) < 0.2)), y, {"missing": "regression"}


def measure(model, law, n_rows, tables, seed=0):
    """Over the tables: the coverage, that of the worst fifth, and predicted over true total."""
    rng, fifths, totals = np.random.default_rng(seed), [], []
    for _ in range(tables):
        X, y, options = law(rng, n_rows)
        new, actual, _ = law(rng, NEW_ROWS)
        predicted, low, high = model.fit(X, y, **options).predict(new, interval="calibrated").T
        is_covered = ((low <= actual) & (actual <= high)).to_numpy()
        fifths.append(is_covered[np.argsort(predicted)].reshape(5, -1).mean(axis=1))
        totals.append((predicted.sum(), actual.sum()))
    by_fifth = np.mean(fifths, axis=0)
    return by_fifth.mean(), by_fifth.min(), np.divide(*np.sum(totals, axis=0))


def run(tables):
    models = {"ols": OLS, "ridge": Ridge, "knn": KNN, "hybrid": Hybrid}
    cases = [(law, 500, None) for law in (plain, skewed, grouped, serial, incomplete)]
    cases += [(skewed, 500, "log"), (widening, 500, "log"), (skewed, 500, "sqrt")]
    cases += [(law, rows, None) for law in (plain, skewed) for rows in (15, 50)]
    print("table, rows, transform | for each model: coverage, worst fifth, total if transformed")
    for law, n_rows, transform in cases:
        cells = []
        for name, kind in models.items():
            coverage, worst, total = measure(kind(target_transform=transform), law, n_rows, tables)
            cells.append(
                f"{name} {coverage:.1%} {worst:.1%}" + (f" {total:.1%}" if transform else "")
            )
        print(f"{law.__name__}, {n_rows}, {transform} | {' | '.join(cells)}", flush=True)
