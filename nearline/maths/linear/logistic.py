"""Logistic regression for two or more classes, which stays finite where they are separated."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from nearline.arrays import Array
from nearline.maths.linear.expansion import Expansion
from nearline.maths.linear.factorisation import GRAM_LIMIT, LOOSE_GRAM_LIMIT, Factor, factorise
from nearline.maths.linear.fit import Inferable, term_spreads
from nearline.maths.linear.likelihood import Likelihood, probabilities
from nearline.maths.linear.problem import Problem
from nearline.maths.linear.ridge import penalty_units, principal_axes
from nearline.maths.matrix import Matrix

# Of the log-odds for a standard deviation of a number, or for a level. Gelman and others (2008)
# chose this scale because effects beyond 5 are rare.
PRIOR_SD = 2.5
MOST_INFERRED = 2_000  # coefficients of 3 or more classes that still get standard errors
_ROUGH_ROWS = 16_000  # a fit to about these is a start that saves most steps on many more
_LONG_TABLE = 4 * _ROUGH_ROWS


@dataclass
class Odds(Inferable):
    """The targets are the later classes' log-odds against the first.

    `inverse` has the rows of one class first. It has no columns if there are no standard errors.
    """

    inflation: Array  # each term's variance inflation, as in least squares
    is_separated: bool  # then the weights have a prior
    deviance: float
    null_deviance: float

    def probabilities(self, source: Matrix) -> Array:
        return probabilities(self.predict(source))

    def weighted_rows(self, source: Matrix, targets: Array) -> tuple[Array, Array]:
        """Q and the residuals of the last step's least squares: a row for each row and class."""
        block = self.basis.block(source, slice(None))
        chances = probabilities(block.times(self.weights))
        by_class = self.inverse.reshape(-1, self.basis.width, self.inverse.shape[1])
        q = np.zeros((*chances.shape, self.inverse.shape[1]))
        q[:, 1:] = block.times(by_class.transpose(1, 0, 2))
        q -= np.einsum("rk,rkc->rc", chances, q)[:, None]
        roots = np.sqrt(np.maximum(chances, np.finfo(np.float64).tiny))
        q *= roots[:, :, None]
        return q.reshape(-1, q.shape[2]), ((targets - chances) / roots).ravel()


class _Maximum(NamedTuple):
    likelihood: Likelihood
    weights: Array  # on the likelihood's own columns
    to_basis: Array | None = None  # maps those to weights on the basis, if they are not that


def solve_logistic(
    problem: Problem, targets: Array, is_measured: Array, predictions_only: bool
) -> Odds:
    """`problem` holds the basis, which must have an intercept, and no targets."""
    basis, n_rows, width = problem.basis, problem.source.n_rows, problem.basis.width
    design, counts = basis.block(problem.source, slice(None)), targets.sum(axis=0)
    units = penalty_units(problem, is_measured & ~_is_flag(problem))
    factor = None if problem.is_wide else factorise(problem, predictions_only=predictions_only)
    plain = None
    if factor and not _has_pure_level(problem.source, targets):
        plain = _without_prior(design, targets, factor, units)
    likelihood, own, to_basis = plain or _with_prior(problem, design, targets, factor, units)
    weights = own if to_basis is None else to_basis @ own

    inverse, deviance = np.empty((weights.size, 0)), np.nan
    if not predictions_only:
        log_odds = likelihood.design.times(own)
        deviance = likelihood.deviance(log_odds)
        if factor and (len(counts) == 2 or weights.size <= MOST_INFERRED):
            inverse = likelihood.inverse_information(probabilities(log_odds))
            if to_basis is not None:
                inverse = np.kron(np.eye(weights.shape[1]), to_basis) @ inverse

    kept = factor.kept if factor else np.arange(width)
    dependencies = factor.dependencies if factor else np.empty((width, 0))
    expansion, starts = Expansion(basis, kept, dependencies), range(0, len(inverse), width)
    inflation = np.full(width, np.nan)
    if factor:
        inflation[kept[1:]] = n_rows * (factor.unit_errors * problem.spreads)[kept[1:]] ** 2
    seen = counts[counts > 0]
    return Odds(
        basis=basis,
        n_rows=n_rows,
        means=problem.means,
        spreads=term_spreads(problem),
        target_shift=np.zeros(weights.shape[1]),
        weights=weights,
        coefficients=expansion.apply(weights),
        inverse=inverse,
        amplification=factor.amplification if factor else 0.0,
        kept=kept,
        dependencies=dependencies,
        mixed=np.add.outer(starts, expansion.mixed).ravel(),
        mixed_roots=np.vstack([expansion.mixing @ inverse[at : at + width] for at in starts]),
        inflation=inflation,
        is_separated=plain is None,
        deviance=deviance,
        null_deviance=float(-2 * seen @ np.log(seen / n_rows)),
    )


def _is_flag(problem: Problem) -> Array:
    """Columns of 0 and 1 count as levels. Their variance is mean x (1 - mean)."""
    means = problem.means[1:] + problem.basis.centre
    return np.asarray(np.isclose(problem.spreads[1:] ** 2, means * (1 - means), rtol=1e-9, atol=0))


def _has_pure_level(source: Matrix, targets: Array) -> bool:
    """Whether a class is absent from a level or from all rows: separation that needs no search."""
    for category in source.categories:
        counts = replace(category, reference=None).column_sums(targets)
        if not counts[counts.any(axis=1)].all():
            return True
    return not targets.any(axis=0).all()


def _without_prior(design: Matrix, targets: Array, factor: Factor, units: Array) -> _Maximum | None:
    """None if the classes are separated."""
    if factor.amplification < (LOOSE_GRAM_LIMIT if design.categories else GRAM_LIMIT):
        likelihood = Likelihood(design, targets, np.zeros(design.n_columns), factor.aliased)
        start, to_basis = _rough_fit(likelihood, units), None
    else:  # weighted Gram matrices of such collinear columns would lose too many digits
        rank, to_basis = len(factor.kept), factor.inverse
        likelihood = Likelihood(Matrix.of(design.times(to_basis)), targets, np.zeros(rank))
        start = np.zeros((rank, targets.shape[1] - 1))
    weights, is_finite = likelihood.maximise(start)
    return _Maximum(likelihood, weights, to_basis) if is_finite else None


def _with_prior(
    problem: Problem, design: Matrix, targets: Array, factor: Factor | None, units: Array
) -> _Maximum:
    # The intercepts are free, unless a class has no row, as can happen in a fold.
    on_intercept = 0 if targets.any(axis=0).all() else 1
    if factor:
        likelihood = Likelihood(design, targets, _precisions(on_intercept, units), factor.aliased)
        return _Maximum(likelihood, likelihood.maximise(_rough_fit(likelihood, units))[0])
    # The best weights of a wide table lie in the span of its rows.
    axes = np.hstack([np.eye(design.n_columns, 1), principal_axes(problem, units)[1]])
    precisions = _precisions(on_intercept, np.ones(axes.shape[1] - 1))
    likelihood = Likelihood(Matrix.of(design.times(axes)), targets, precisions)
    return _Maximum(likelihood, likelihood.maximise(_only_intercepts(likelihood))[0], axes)


def _precisions(on_intercept: float, units: Array) -> Array:
    return np.asarray(np.append(on_intercept, units**2) / PRIOR_SD**2)


def _only_intercepts(likelihood: Likelihood) -> Array:
    counts = likelihood.targets.sum(axis=0) + 0.5  # finite even for a class without rows
    weights = np.zeros((likelihood.design.n_columns, len(counts) - 1))
    weights[0] = np.log(counts[1:] / counts[0])
    return weights


def _rough_fit(likelihood: Likelihood, units: Array) -> Array:
    """A start: on a long table, the fit to some of its rows, which a prior keeps finite."""
    start, n_rows = _only_intercepts(likelihood), likelihood.design.n_rows
    if n_rows < _LONG_TABLE:
        return start
    rows = np.arange(0, n_rows, n_rows // _ROUGH_ROWS)
    design, targets = likelihood.design.take(rows), likelihood.targets[rows]
    return Likelihood(design, targets, _precisions(1, units), likelihood.aliased).maximise(start)[0]
