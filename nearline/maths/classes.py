"""Classes as columns: indicators, log-odds and probabilities."""

import numpy as np

from nearline.arrays import Array

_ROUNDING = 1e-12  # of a probability


def as_targets(actual: Array, n_classes: int) -> Array:
    """One column for a number, or a 0/1 column for each class."""
    return np.eye(n_classes).take(actual, 0) if n_classes else actual[:, None]


def with_first_class(log_odds: Array) -> Array:
    """To the later classes' log-odds against the first, add the first one's own: 0."""
    every = np.zeros((*log_odds.shape[:-1], log_odds.shape[-1] + 1), order="F")
    every[..., 1:] = log_odds
    return every


def with_every_class(links: Array) -> Array:
    """Two classes have one link, the log-odds of the later. More have one each already."""
    return with_first_class(links) if links.shape[-1] == 1 else links


def softmax(links: Array) -> Array:
    """Rows x classes of probabilities, from a link for each class."""
    by_class = np.array(links.T, order="C")  # NumPy is slow to reduce along a short last axis
    by_class -= by_class.max(axis=0)
    np.exp(by_class, out=by_class)
    by_class /= by_class.sum(axis=0)
    return by_class.T


def as_probabilities(scores: Array) -> Array:
    """A linear model's scores can be negative, so they are clipped and made to add up again."""
    clipped = np.maximum(scores, 0)
    clipped[~clipped.any(axis=1)] = 1
    return np.asarray(clipped / clipped.sum(axis=1, keepdims=True))


def top_classes(values: Array) -> Array:
    """A mask of each row's largest values, and of those that equal them but for rounding."""
    return np.asarray(values >= values.max(axis=1, keepdims=True) - _ROUNDING)
