"""The first fit: a curve for each number and an effect for each level, which add up.

Each feature's line, ramps and levels are a block with a penalty of its own, so that a useless
one shrinks to nothing. A block's coefficients are taken as draws with one variance, which is
estimated in turn with the fit (Fellner and Schall's update). The penalty is the noise over it.
"""

import numpy as np

from nearline.maths.hybrid.basis import Basis, Kind
from nearline.maths.hybrid.caution import best_penalty, between_shares
from nearline.maths.hybrid.equations import Penalty
from nearline.maths.hybrid.fits import Fit
from nearline.maths.hybrid.rows import SAMPLE, Rows

ROUNDS = 7  # more gain little
# Each block also counts this many degrees of freedom at the typical variance of its kind.
# Without that, some of many useless features would look useful by chance.
POOLING = 1
FIRST_BEND = 0.5  # the variance that all of a number's ramps start with, beside its line's 1
FREE = 1e-4  # the intercept's penalty: as good as none, but a class with no rows stays finite
TRACE = 1e-3  # degrees of freedom that keep the last variance of a block that uses none
CAUTIONS = 10.0 ** np.array([0, 1, 2, 3, 6])  # factors on the penalties of dependent rows


def fit_curves(fit: Fit, basis: Basis, rows: Rows) -> Penalty:
    """Improve the fit and its penalty together, and return that penalty."""
    penalty = _estimated_penalty(fit, basis)
    if rows.splits:
        effects = basis.effects(basis.expand(rows.matrix.block(SAMPLE)), fit.coefficients)
        shares = np.max([between_shares(effects, one[SAMPLE]) for one in rows.clusters], axis=0)
        exposure = np.where(basis.kinds > Kind.LINE, shares[basis.features], 0)
        candidates = [Penalty(penalty.diagonal * caution**exposure) for caution in CAUTIONS]
        penalty = candidates[best_penalty(fit, candidates, rows)]
        fit.settle(penalty)
    return penalty


def _estimated_penalty(fit: Fit, basis: Basis) -> Penalty:
    keys = basis.features * len(Kind) + basis.kinds
    _, first, blocks, sizes = np.unique(
        keys, return_index=True, return_inverse=True, return_counts=True
    )
    kinds = basis.kinds[first]
    variances = np.where(kinds == Kind.RAMP, FIRST_BEND / sizes, 1) / len(kinds)
    for _ in range(ROUNDS):
        penalty = Penalty(np.where(kinds == Kind.INTERCEPT, FREE, fit.noise / variances)[blocks])
        freedom = np.bincount(blocks, fit.improve(penalty))
        squares = np.bincount(blocks, np.sum(fit.coefficients**2, axis=1))
        alone = (squares + TRACE * variances) / (freedom + TRACE)
        typical = np.exp(np.bincount(kinds, np.log(alone))[kinds] / np.bincount(kinds)[kinds])
        variances = (squares + POOLING * typical) / (freedom + POOLING)
    return penalty
