"""Logistic regression for two or more classes, which stays finite where they are separated."""

from dataclasses import dataclass, replace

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


def solve_logistic(
    problem: Problem, targets: Array, is_measured: Array, predictions_only: bool
) -> Odds:
    """`problem` holds the basis, which must have an intercept, and no targets."""
    basis, n_rows, width = problem.basis, problem.source.n_rows, problem.basis.width
    design = basis.block(problem.source, slice(None))
    units, counts = penalty_units(problem, is_measured & ~_is_flag(problem)), targets.sum(axis=0)
    factor = None if problem.is_wide else factorise(problem, predictions_only=True)

    weights = None
    if factor and not _has_pure_level(problem.source, targets):
        likelihood, to_basis = _plain(design, targets, factor)
        weights = likelihood.maximise(_start(likelihood, counts, to_basis, units))
    if is_separated := weights is None:
        likelihood, to_basis = _with_prior(problem, design, targets, factor, units)
        weights = likelihood.maximise(_start(likelihood, counts, None, units))
    assert weights is not None  # a prior keeps them finite

    inverse, deviance = np.empty((width * weights.shape[1], 0)), np.nan
    if not predictions_only:
        log_odds = likelihood.design.times(weights)
        deviance = likelihood.deviance(log_odds)
        if factor and (len(counts) == 2 or weights.size <= MOST_INFERRED):
            inverse = likelihood.inverse_information(probabilities(log_odds))
            if to_basis is not None:
                inverse = np.kron(np.eye(weights.shape[1]), to_basis) @ inverse
    if to_basis is not None:
        weights = to_basis @ weights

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
        is_separated=is_separated,
        deviance=deviance,
        null_deviance=float(-2 * seen @ np.log(seen / n_rows)),
    )


def _is_flag(problem: Problem) -> Array:
    """Columns of 0 and 1 count as levels. Their variance is mean x (1 - mean)."""
    means = problem.means[1:] + problem.basis.centre
    return np.isclose(problem.spreads[1:] ** 2, means * (1 - means), rtol=1e-9, atol=0)


def _has_pure_level(source: Matrix, targets: Array) -> bool:
    """Whether a class is absent from a level or from all rows: separation that needs no search."""
    for category in source.categories:
        counts = replace(category, reference=None).column_sums(targets)
        if not counts[counts.any(axis=1)].all():
            return True
    return not targets.any(axis=0).all()


def _plain(design: Matrix, targets: Array, factor: Factor) -> tuple[Likelihood, Array | None]:
    """The likelihood, and the map from its columns to the basis if they are not the basis."""
    if factor.amplification < (LOOSE_GRAM_LIMIT if design.categories else GRAM_LIMIT):
        return Likelihood(design, targets, np.zeros(design.n_columns), factor.aliased), None
    # Weighted Gram matrices of such collinear columns would lose too many digits.
    orthonormal = Matrix.of(design.times(factor.inverse))
    return Likelihood(
        orthonormal, targets, np.zeros(len(factor.kept)), np.arange(0)
    ), factor.inverse


def _with_prior(
    problem: Problem, design: Matrix, targets: Array, factor: Factor | None, units: Array
) -> tuple[Likelihood, Array | None]:
    # The intercepts are free, unless a class has no row, as can happen in a fold.
    on_intercept = 0 if targets.any(axis=0).all() else 1
    if factor:
        precisions = np.append(on_intercept, units**2) / PRIOR_SD**2
        return Likelihood(design, targets, precisions, factor.aliased), None
    # The best weights of a wide table lie in the span of its rows.
    axes = np.hstack([np.eye(design.n_columns, 1), principal_axes(problem, units)[1]])
    precisions = np.append(on_intercept, np.ones(axes.shape[1] - 1)) / PRIOR_SD**2
    return Likelihood(Matrix.of(design.times(axes)), targets, precisions, np.arange(0)), axes


def _start(likelihood: Likelihood, counts: Array, to_basis: Array | None, units: Array) -> Array:
    """The classes' shares, or on a long table the fit to some of its rows."""
    design = likelihood.design
    weights = np.zeros((design.n_columns, len(counts) - 1))
    if to_basis is not None:
        return weights
    weights[0] = np.log((counts[1:] + 0.5) / (counts[0] + 0.5))
    stride = design.n_rows // _ROUGH_ROWS
    if stride < 4 or design.n_columns != len(units) + 1:
        return weights
    rows = np.arange(0, design.n_rows, stride)
    precisions = np.append(1, units**2) / PRIOR_SD**2
    rough = Likelihood(design.take(rows), likelihood.targets[rows], precisions, likelihood.aliased)
    found = rough.maximise(weights)
    return weights if found is None else found
