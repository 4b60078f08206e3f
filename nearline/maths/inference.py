"""Standard errors, tests and influence for a least-squares fit of one target.

Everything is worked out on the orthonormal columns Q of the fit, so nothing squares the condition
number and no n-by-n matrix is formed. What is undefined is NaN.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from nearline.arrays import Array
from nearline.maths.basis import Rows
from nearline.maths.least_squares import Solution
from nearline.maths.statistics import f_tail
from nearline.system.threads import map_threads

FULL_LEVERAGE = 1 - 1e-10


@dataclass
class Covariance:
    kind: Literal["classical", "hc3", "clustered"]
    matrix: Array  # of the coefficients on Q
    df: int
    undefined: Array  # terms that rest on a single row or group, which shows no spread
    private: Array | None = None  # the projection on the directions that only one group has


@dataclass
class FTest:
    f: float
    df_numerator: int
    df_denominator: int
    p: float


def residual_df(fit: Solution) -> int:
    return fit.n_rows - len(fit.factor.kept)


def residual_variance(fit: Solution) -> float:
    return float(fit.residual_squares[0] / residual_df(fit)) if residual_df(fit) else np.nan


def term_roots(fit: Solution) -> Array:
    """Maps coefficients on Q to those of the user's terms."""
    return fit.factor.times_inverse(fit.to_terms)


def _orthonormal_block(
    fit: Solution, source: Rows, target: Array, rows: slice
) -> tuple[Array, Array, Array]:
    """Rows of Q, their residuals and their leverages."""
    block = fit.kept_block(source, rows)
    q = block @ fit.factor.inverse
    residuals = (target[rows] - fit.target_shift[0]) - block @ fit.weights[:, 0]
    return q, residuals * (fit.residual_squares[0] > 0), np.einsum("ij,ij->i", q, q)


def classical_covariance(fit: Solution) -> Covariance:
    rank = len(fit.factor.kept)
    matrix = np.eye(rank) * residual_variance(fit)
    return Covariance("classical", matrix, residual_df(fit), np.zeros(rank, bool))


def hc3_covariance(fit: Solution, source: Rows, target: Array) -> Covariance:
    def products(rows: slice) -> Array:
        q, residuals, leverage = _orthonormal_block(fit, source, target, rows)
        alone = leverage > FULL_LEVERAGE
        inflated = residuals / np.where(alone, 1, 1 - leverage)
        # Such a row's residual is 0 by construction; intervals use the pooled variance for it.
        scores = q * np.where(alone, np.sqrt(residual_variance(fit)), inflated)[:, None]
        return np.stack([scores.T @ scores, q[alone].T @ q[alone]])

    matrix, from_lone_rows = np.asarray(sum(map_threads(products, fit.blocks(source))))
    return Covariance("hc3", matrix, residual_df(fit), _terms_resting_on(fit, from_lone_rows))


def _terms_resting_on(fit: Solution, directions: Array) -> Array:
    """A mask of the terms that have a part in the span of a projection on Q."""
    roots = term_roots(fit)
    return np.asarray(_quadratic_forms(roots, directions) > 1e-12 * np.sum(roots**2, axis=1))


def clustered_covariance(fit: Solution, source: Rows, target: Array, groups: Array) -> Covariance:
    """Liang and Zeger's estimate, with the small-sample factor of Stata and statsmodels."""
    labels, codes = np.unique(groups, return_inverse=True)
    sums = np.zeros((len(fit.factor.kept), len(labels)))

    leverages = np.zeros(len(labels))
    blocks = fit.blocks(source)
    parts = map_threads(lambda rows: _orthonormal_block(fit, source, target, rows), blocks)
    for rows, (q, residuals, leverage) in zip(blocks, parts, strict=True):
        np.add.at(leverages, codes[rows], leverage)
        for total, column in zip(sums, q.T, strict=True):
            np.add.at(total, codes[rows], column * residuals)
    # The fit absorbs a group's own error along any direction that only that group has.
    private = np.zeros((len(sums), len(sums)))
    for group in np.flatnonzero(leverages > FULL_LEVERAGE):
        directions = _private_directions(fit, source.take(np.flatnonzero(codes == group)))
        private += directions @ directions.T
    n_groups, df = len(labels), residual_df(fit)
    correction = n_groups / (n_groups - 1) * (fit.n_rows - 1) / df if df else np.nan
    matrix = correction * sums @ sums.T
    if not private.any():
        return Covariance("clustered", matrix, n_groups - 1, np.zeros(len(sums), bool))
    matrix += residual_variance(fit) * private  # for prediction intervals, as with HC3
    return Covariance("clustered", matrix, n_groups - 1, _terms_resting_on(fit, private), private)


def _private_directions(fit: Solution, group: Rows) -> Array:
    blocks = (fit.kept_block(group, rows) @ fit.factor.inverse for rows in fit.blocks(group))
    if group.n_rows < len(fit.factor.kept):
        _, lengths, axes = np.linalg.svd(np.vstack(list(blocks)), full_matrices=False)
        return np.asarray(axes[lengths**2 > FULL_LEVERAGE].T)
    squares, axes = np.linalg.eigh(np.asarray(sum(q.T @ q for q in blocks)))
    return np.asarray(axes[:, squares > FULL_LEVERAGE])


def _quadratic_forms(rows: Array, matrix: Array) -> Array:
    return np.asarray(np.maximum(np.einsum("ij,ij->i", rows @ matrix, rows), 0))


def standard_errors(fit: Solution, covariance: Covariance) -> Array:
    errors = np.sqrt(_quadratic_forms(term_roots(fit), covariance.matrix))
    return np.where(covariance.undefined, np.nan, errors)


def mean_variances(fit: Solution, covariance: Covariance, source: Rows, *, strict: bool) -> Array:
    """The variance of the fitted mean at each row. If `strict`, NaN where it rests on one group."""

    def block(rows: slice) -> Array:
        q = fit.kept_block(source, rows) @ fit.factor.inverse
        variances = _quadratic_forms(q, covariance.matrix)
        if strict and covariance.private is not None:
            variances[_quadratic_forms(q, covariance.private) > 1e-12 * np.sum(q**2, 1)] = np.nan
        return variances

    return np.concatenate(list(map_threads(block, fit.blocks(source))))


def f_test(
    fit: Solution, covariance: Covariance, terms: Array, *, equal: bool = False
) -> FTest | None:
    """Wald's test that the given kept terms are all zero, or all equal, if it is defined."""
    count = len(terms) - equal
    if count < 1 or not residual_variance(fit) > 0 or covariance.undefined[terms].any():
        return None
    roots = term_roots(fit)
    on_q = fit.factor.triangle @ fit.weights[:, 0]
    if count == len(roots) - fit.basis.intercept:
        directions = np.eye(len(roots))[:, terms]  # all but the intercept, without rounding
    else:
        directions = np.linalg.qr(np.diff(roots[terms], n=int(equal), axis=0).T)[0]
    variances, axes = np.linalg.eigh(directions.T @ covariance.matrix @ directions)
    if variances[0] < 1e-12 * variances[-1]:  # fewer groups than terms
        return None
    f = float(np.sum((on_q @ directions @ axes) ** 2 / variances) / count)
    return FTest(f, count, covariance.df, f_tail(count, covariance.df, f))


def collinearity(fit: Solution) -> tuple[Array, Array, float]:
    """Each term's variance inflation and spread, and the condition number at equal spreads."""
    first = int(fit.basis.intercept)
    columns = (fit.factor.triangle @ np.linalg.inv(fit.to_terms))[first:, first:]
    norms = np.linalg.norm(columns, axis=0)
    roots = term_roots(fit)[first:, first:] * norms[:, None]
    inflation = np.concatenate([[np.nan] * first, np.sum(roots**2, axis=1)])
    spreads = np.concatenate([[np.nan] * first, norms / np.sqrt(fit.n_rows)])
    if not len(norms):
        return inflation, spreads, np.nan
    return inflation, spreads, float(np.linalg.norm(columns / norms, 2) * np.linalg.norm(roots, 2))


def influence(fit: Solution, source: Rows, target: Array) -> dict[str, Array]:
    """Each training row's fitted value, residual, leverage, studentised residual and Cook's D."""
    parts = map_threads(
        lambda rows: np.stack(_orthonormal_block(fit, source, target, rows)[1:]), fit.blocks(source)
    )
    residuals, leverage = np.concatenate(list(parts), axis=1)
    alone, df = leverage > FULL_LEVERAGE, residual_df(fit)
    with np.errstate(divide="ignore", invalid="ignore"):
        room = np.where(alone, np.nan, 1 - leverage)
        standardised = residuals / np.sqrt(residual_variance(fit) * room)
        rest = df - standardised**2  # 0 but for rounding, if all other rows fit perfectly
        studentised = standardised * np.sqrt((df - 1) / np.where(rest < 1e-12 * df, 0, rest))
    return {
        "fitted": target - residuals,
        "residual": np.where(alone, 0.0, residuals),
        "leverage": np.where(alone, 1.0, leverage),
        "studentised_residual": studentised if df > 1 else np.full(len(target), np.nan),
        "cooks_distance": standardised**2 * leverage / (room * max(1, len(fit.factor.kept))),
    }
