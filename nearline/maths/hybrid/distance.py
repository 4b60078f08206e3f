"""Learning which rows are alike: how far to stretch each axis so that near rows share residuals.

The residuals are taken as a Gaussian process plus noise. Its likelihood on all rows is out of
reach, so each step of the ascent uses one patch: a row and those nearest to it.
"""

from typing import NamedTuple

import numpy as np

from nearline.arrays import Array
from nearline.maths.hybrid.adam import Adam
from nearline.maths.hybrid.cholesky import inverse_root

PATCH_ROWS, STEPS = 200, 24  # more of either gains little, and a step takes the cube of the rows
PRIOR = 0.5  # the precision with which the log of a stretch is held to its first guess
FIRST_VARIANCES = (0.3, 0.7, 0.3)  # of the signal, the noise and clusters; the residuals have 1
FAINT = 0.08  # with less signal over noise than this, a better distance is not worth the steps
OUTLIER = 5  # SDs at which a residual is cut, so that a few rows do not set the distance
SURE_WEIGHT = 0.05  # a surer class's residual over its weight is too wild for a Gaussian


class Likeness(NamedTuple):
    stretch: Array  # of each axis
    signal: float  # the variance that near rows share, over that of the noise at a weight of 1


class Patch(NamedTuple):
    points: Array
    values: Array
    noises: Array  # each row's share of the noise's variance
    clusters: list[Array]


def likeness(left: Array, right: Array) -> tuple[Array, Array]:
    """Matérn's kernel (1 + d) exp(-d) of the distances between two sets of points, and exp(-d)."""
    distances = (-2 * left) @ right.T
    distances += np.einsum("ij,ij->i", left, left)[:, None]
    distances += np.einsum("ij,ij->i", right, right)
    np.sqrt(np.abs(distances, out=distances), out=distances)
    decay = np.negative(distances)
    np.exp(decay, out=decay)
    distances += 1
    distances *= decay
    return distances, decay


def drawn_by_residual(residuals: Array) -> Array:
    """The rows in a random order, in which those that the curves miss tend to come first."""
    lots = np.random.default_rng(0).exponential(size=len(residuals))
    return np.argsort(-np.abs(residuals).sum(axis=1) / lots, kind="stable")


def learn_likeness(
    points: Array, families: Array, residuals: Array, weights: Array, clusters: list[Array]
) -> Likeness:
    weights = np.maximum(weights, SURE_WEIGHT)
    noises, standard = weights.mean() / weights, residuals / np.sqrt(weights)
    standard /= np.sqrt(np.mean(standard**2)) or 1
    values = np.clip(standard, -OUTLIER, OUTLIER) * np.sqrt(noises)
    squares, size = points**2, min(PATCH_ROWS, len(points))

    stretches = Adam(np.zeros(families.max() + 1), STEPS)
    variances = Adam(np.log(FIRST_VARIANCES), STEPS)
    for centre in np.resize(drawn_by_residual(residuals), STEPS):
        stretch = np.exp(stretches.position[families])
        distances = squares @ stretch**2 - 2 * (points @ (points[centre] * stretch**2))
        rows = np.sort(np.argpartition(distances, size - 1)[:size])
        output = residuals[centre].argmax()  # the centre's own class
        within = [one[rows] for one in clusters]
        patch = Patch(points[rows] * stretch, values[rows, output], noises[rows, output], within)
        by_axis, by_variance = slopes(patch, np.exp(variances.position))
        held = PRIOR * stretches.position * size / len(points)
        stretches.climb(np.bincount(families, by_axis) - held)
        variances.climb(by_variance)
        signal, noise, _ = np.exp(variances.position)
        if signal < FAINT * noise:
            break
    return Likeness(np.exp(stretches.position[families]), signal / noise / weights.mean())


def slopes(patch: Patch, variances: Array) -> tuple[Array, Array]:
    """Of a patch's log likelihood, by the log of each axis's stretch and of each variance."""
    points, (signal, noise, of_clusters) = patch.points, variances
    kernel, decay = likeness(points, points)
    covariance = signal * kernel
    np.fill_diagonal(covariance, signal + noise * patch.noises)
    # What a cluster's rows share tells nothing about a new one, so it must not pass for signal.
    together = [one[:, None] == one for one in patch.clusters]
    for pairs in together:
        covariance += of_clusters * pairs
    root = inverse_root(covariance)
    precision = root.T @ root
    pull = precision @ patch.values
    by_covariance = np.outer(pull, pull) - precision  # twice the slope by each covariance
    by_pair = by_covariance * decay
    by_axis = np.sum((by_pair @ points) * points, axis=0) - by_pair.sum(axis=1) @ points**2
    by_variance = [
        np.vdot(by_covariance, kernel),
        by_covariance.diagonal() @ patch.noises,
        sum(by_covariance[pairs].sum() for pairs in together),
    ]
    return signal * by_axis, variances * by_variance / 2
