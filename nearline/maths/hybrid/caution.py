"""Heavier penalties for dependent rows, as far as held-out groups or later times ask for them.

The penalties that the fit estimates count every row as new evidence. On groups or a time series,
a curve could then follow what some rows merely share.
"""

import numpy as np

from nearline.arrays import Array
from nearline.maths.hybrid.equations import Penalty
from nearline.maths.hybrid.fits import Fit
from nearline.maths.hybrid.rows import Rows

DOUBT = 2  # standard errors by which a lighter penalty must do better


def best_penalty(fit: Fit, penalties: list[Penalty], rows: Rows) -> int:
    """The position of the last, and heaviest, that is not clearly worse than the best."""
    errors = np.zeros((len(penalties), len(fit.targets)))
    for train, test in rows.splits:
        # The fit's own coefficients have seen the test rows, so each split starts afresh.
        inner = type(fit)(fit.design.take(train), fit.targets[train])
        held_out = fit.design.take(test)
        for at in reversed(range(len(penalties))):
            inner.settle(penalties[at])
            estimates = inner.estimates(held_out.times(inner.coefficients))
            errors[at, test] = np.sum((fit.targets[test] - estimates) ** 2, axis=1)
    by_cluster = np.array([np.bincount(rows.clusters[0], one) for one in errors])
    excess = by_cluster - by_cluster[by_cluster.sum(axis=1).argmin()]
    noise = excess.std(axis=1) * np.sqrt(excess.shape[1])
    return int(np.flatnonzero(excess.sum(axis=1) <= DOUBT * noise)[-1])


def between_shares(effects: Array, clusters: Array) -> Array:
    """For each feature, the share of its effect's variance that lies between the clusters.

    A feature that varies only within them cannot follow what they share, and needs no caution.
    """
    centred = effects - effects.mean(axis=0)
    counts = np.bincount(clusters)
    sums = np.zeros((len(counts), *effects.shape[1:]))
    np.add.at(sums, clusters, centred)
    between = np.sum(sums**2, axis=2).T @ (1 / np.maximum(counts, 1))
    total = np.sum(centred**2, axis=(0, 2))
    return np.asarray(np.divide(between, total, out=np.ones_like(total), where=total > 0))
