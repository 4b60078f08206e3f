"""Learning which rows are alike: how far to stretch each axis so that near rows share residuals.

The residuals are taken as a Gaussian process plus noise. Its likelihood on all rows is out of
reach, so each step of the ascent uses one patch: a row and those nearest to it.
"""

from typing import NamedTuple

import numpy as np

from nearline.arrays import Array
from nearline.maths.hybrid.cholesky import inverse_root

PATCH_ROWS = 160
STEPS = 24
RATE = 0.25  # the most that a step changes the log of a scale, roughly
MOMENTUM, MEMORY = 0.7, 0.9  # Adam's two decays, short because the steps are few
WEAK_SLOPE = 0.1  # a smaller slope of the log likelihood is no evidence, and moves a scale little
FIRST_SIGNAL = 0.3  # the share of the residuals' variance that near rows are first taken to share
LEAST_WEIGHT = 0.02  # a surer class's residual over its weight is too wild for a Gaussian
OUTLIER = 3  # SDs at which a residual is cut, so that a few rows do not set the distance
PRIOR = 0.5  # the precision with which the log of a stretch is held to its first guess


class Likeness(NamedTuple):
    stretch: Array  # of each axis
    signal: float  # the variance that near rows share, over that of the noise at a weight of 1


def likeness(left: Array, right: Array) -> tuple[Array, Array]:
    """Matérn's 3/2 kernel between two sets of points, and the exp(-distance) in it."""
    distances = (-2 * left) @ right.T
    distances += np.einsum("ij,ij->i", left, left)[:, None]
    distances += np.einsum("ij,ij->i", right, right)
    np.sqrt(np.abs(distances, out=distances), out=distances)
    decay = np.negative(distances)
    np.exp(decay, out=decay)
    distances += 1
    distances *= decay
    return distances, decay


def learn_likeness(
    points: Array, families: Array, residuals: Array, weights: Array, clusters: list[Array]
) -> Likeness:
    """The rows come in a scrambled order, so the first ones are a fair choice of centres."""
    weights = np.maximum(weights, LEAST_WEIGHT)
    typical, standard = weights.mean(), residuals / np.sqrt(weights)
    standard = np.clip(standard / (np.sqrt(np.mean(standard**2)) or 1), -OUTLIER, OUTLIER)
    noises = typical / weights
    values = standard * np.sqrt(noises)
    squares = points**2

    logs = np.zeros(families.max() + 4)
    logs[-3:] = np.log([FIRST_SIGNAL, 1 - FIRST_SIGNAL, FIRST_SIGNAL])
    mean_slope, mean_square = np.zeros_like(logs), np.zeros_like(logs)
    for step in range(1, STEPS + 1):
        stretch, centre = np.exp(logs[families]), step % len(points)
        distances = squares @ stretch**2 - 2 * points @ (points[centre] * stretch**2)
        patch = np.argpartition(distances, min(PATCH_ROWS, len(points)) - 1)[:PATCH_ROWS]
        patch.sort()
        output = residuals[centre].argmax()  # the centre's own class
        by_axis, by_variance = _slopes(
            points[patch] * stretch,
            values[patch, output],
            noises[patch, output],
            [one[patch] for one in clusters],
            np.exp(logs[-3:]),
        )
        slope = np.concatenate([np.bincount(families, by_axis), by_variance])
        slope[:-3] -= PRIOR * logs[:-3] * len(patch) / len(points)
        mean_slope += (1 - MOMENTUM) * (slope - mean_slope)
        mean_square += (1 - MEMORY) * (slope**2 - mean_square)
        usual = np.sqrt(mean_square / (1 - MEMORY**step)) + WEAK_SLOPE
        rate = RATE * min(1, 2 * (1 - (step - 1) / STEPS))
        logs += rate * mean_slope / (1 - MOMENTUM**step) / usual
    signal, noise, _ = np.exp(logs[-3:])
    return Likeness(np.exp(logs[families]), signal / noise / typical)


def _slopes(
    points: Array, values: Array, noises: Array, clusters: list[Array], variances: Array
) -> tuple[Array, Array]:
    """Of a patch's log likelihood, by the log of each axis's scale and of each variance."""
    signal, noise, of_clusters = variances
    kernel, decay = likeness(points, points)
    covariance = signal * kernel
    np.fill_diagonal(covariance, signal + noise * noises)
    # What a cluster's rows share tells nothing about a new one, so it must not pass for signal.
    together = [one[:, None] == one for one in clusters]
    for pairs in together:
        covariance += of_clusters * pairs
    root = inverse_root(covariance)
    precision = root.T @ root
    pull = precision @ values
    by_covariance = np.outer(pull, pull) - precision  # twice the slope by each covariance
    by_pair = by_covariance * decay
    by_axis = np.sum((by_pair @ points) * points, axis=0) - by_pair.sum(axis=1) @ points**2
    by_variance = [
        np.vdot(by_covariance, kernel),
        by_covariance.diagonal() @ noises,
        sum(by_covariance[pairs].sum() for pairs in together),
    ]
    return signal * by_axis, variances * by_variance / 2
