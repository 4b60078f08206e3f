"""The axes along which rows may be near each other. Each is a weighted sum of a basis's columns.

A number gives its rank, a category its commonest levels, and both their effect on the target.
The sum of the effects is an axis too, so that the neighbours can bend the target's scale.
"""

from typing import NamedTuple

import numpy as np

from nearline.arrays import Array
from nearline.maths.hybrid.basis import Basis, Kind
from nearline.maths.matrix import Matrix

MAX_FEATURES = 48  # those with the largest effects
MAX_LEVELS = 48  # of one category
MAX_OUTPUTS = 3  # directions in which the links of many classes differ most
# Two features can matter together though neither does alone, so none starts at nothing.
LEAST_EFFECT = 0.05  # of the largest
# First guesses of the spread along the axes: wide likeness is the safer start.
TOTAL_SPREAD, EFFECTS_SPREAD, POSITIONS_SPREAD = 0.5, 0.7, 1.0


class Axes(NamedTuple):
    weights: Array  # the basis's columns x axes, at a first guess of their scale
    families: Array  # axes with the same number here are stretched together


def candidate_axes(basis: Basis, sample: Matrix, coefficients: Array) -> Axes:
    """`sample` is some rows in the basis's columns."""
    links = sample.times(coefficients)
    directions = np.linalg.svd(links - links.mean(axis=0), full_matrices=False).Vh
    coefficients = coefficients @ directions[:MAX_OUTPUTS].T
    effects = np.sqrt(basis.effects(sample, coefficients).var(axis=0).sum(axis=1))
    chosen = np.argsort(-effects, kind="stable")[:MAX_FEATURES]
    shares = _as_shares(np.maximum(effects[chosen], LEAST_EFFECT * effects.max()))
    counts = sample.transposed_times(np.ones((sample.n_rows, 1)))[:, 0]

    blocks, sizes = [coefficients], [TOTAL_SPREAD]
    for feature, share in zip(chosen, shares, strict=True):
        owned = basis.features == feature
        blocks += [coefficients * owned[:, None], _position(basis.kinds, owned, counts)]
        sizes += [EFFECTS_SPREAD * np.sqrt(share), POSITIONS_SPREAD * np.sqrt(share)]
    families = np.repeat(np.arange(len(blocks)), [block.shape[1] for block in blocks])
    weights = np.hstack(blocks)
    spreads = np.sqrt(np.bincount(families, sample.times(weights).var(axis=0)))
    scales = np.divide(sizes, spreads, out=np.zeros_like(spreads), where=spreads > 1e-9)
    weights *= scales[families]
    weights[0] = 0
    weights[0] = -(counts @ weights) / sample.n_rows  # distances near the origin round least
    return Axes(weights, families)


def _position(kinds: Array, owned: Array, counts: Array) -> Array:
    """The weights that say where a row lies in one feature, whatever the target does there."""
    if (levels := np.flatnonzero(owned & (kinds == Kind.LEVEL))).size:
        commonest = levels[np.argsort(-counts[levels], kind="stable")[:MAX_LEVELS]]
        return np.asarray(np.arange(len(kinds))[:, None] == commonest, np.float64)
    ramps = owned & (kinds == Kind.RAMP)  # they join quantiles, so their sum is a kind of rank
    return np.asarray(ramps if ramps.any() else owned & (kinds == Kind.LINE), np.float64)[:, None]


def _as_shares(values: Array) -> Array:
    return np.asarray(values / (values.sum() or 1))
