"""The covariance of a fit's coefficients, and the standard errors and tests that follow from it."""

from dataclasses import dataclass
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from nearline.arrays import Array
from nearline.maths.linear.factorisation import upper_factor
from nearline.maths.linear.fit import Inferable
from nearline.maths.linear.sandwich import Groups, Periods, Rows, Sandwich
from nearline.maths.ranks import as_codes
from nearline.maths.statistics import f_tail

Kind: TypeAlias = Literal["classical", "hc3", "clustered", "serial", "clustered and serial"]
NEGLIGIBLE = 1e-12  # a share of a variance that is only rounding
# Up to this share of a term's variance may come from rows of leverage 1, at the pooled variance.
MOST_FROM_LONE_ROWS = 0.25


class Hypothesis(NamedTuple):
    """That some terms' coefficients are all 0, or all equal."""

    terms: Array
    equal: bool = False


@dataclass
class FTest:
    f: float
    df_numerator: int
    df_denominator: float
    p: float


@dataclass
class Covariance:
    """Arrays have an entry for each term; with several classes, all those of one come first."""

    kind: Kind
    variance: float  # of an error
    df: Array  # NaN for a term without a standard error
    most_df: float  # that any estimate of a variance has
    matrix: Array | None = None  # of the coefficients on Q; by default `variance` times I
    private: Array | None = None  # the projection on directions that rest on one row or group
    joint_df: Array | None = None  # of `matrix`, for each hypothesis; None for the textbook's F

    def errors(self, roots: Array) -> Array:
        """The standard error of each row's combination of the coefficients on Q."""
        if self.matrix is None:
            return np.asarray(np.sqrt(self.variance) * np.sqrt(np.einsum("ij,ij->i", roots, roots)))
        return np.asarray(np.sqrt(_quadratic_forms(roots, self.matrix)))


def _quadratic_forms(rows: Array, matrix: Array) -> Array:
    return np.asarray(np.maximum(np.einsum("ij,ij->i", rows @ matrix, rows), 0))


def _is_kept(fit: Inferable) -> Array:
    return np.tile(np.isin(np.arange(fit.basis.width), fit.kept), fit.weights.shape[1])


def classical(fit: Inferable, variance: float, df: float) -> Covariance:
    return Covariance("classical", variance, np.where(_is_kept(fit), df, np.nan), float(df))


def dependent_rows(rows: Rows, groups: Array | None, times: Array | None) -> list[Sandwich]:
    """The estimators for rows in groups, in time, or both. Both arrays hold codes from 0."""
    sandwiches: list[Sandwich] = [] if groups is None else [Groups(rows, groups)]
    if times is not None:
        sandwiches.append(periods := Periods(rows, times))
        if groups is not None:
            # Both count the rows that share a group and a time, so time adds only what is beyond.
            cells = as_codes(groups * periods.count + periods.codes)
            excess, axes = np.linalg.eigh(periods.matrix - Groups(rows, cells).matrix)
            periods.matrix = axes * np.maximum(excess, 0) @ axes.T
    return sandwiches


def robust(
    kind: Kind,
    fit: Inferable,
    variance: float,
    sandwiches: list[Sandwich],
    hypotheses: list[Hypothesis],
) -> Covariance:
    """The sum of some estimators. Their degrees of freedom are averaged harmonically, by size.

    Satterthwaite's formula would give more, and too many when a noisy part is small by chance.
    """
    roots, private = fit.roots, np.sum([one.private for one in sandwiches], axis=0)
    is_defined = _is_kept(fit)
    if private.any():
        share = MOST_FROM_LONE_ROWS if kind == "hc3" else NEGLIGIBLE
        is_defined &= _quadratic_forms(roots, private) <= share * np.sum(roots**2, axis=1)
    tested = [np.linalg.qr(_contrasts(fit.inverse, one, is_defined).T)[0] for one in hypotheses]

    dfs = [np.concatenate(one.df(roots, tested)) for one in sandwiches]
    df = dfs[0]
    if len(sandwiches) > 1:
        sizes = np.array([_sizes(one.matrix, roots, tested) for one in sandwiches])
        df = np.fmax(sizes.sum(axis=0) / np.sum(sizes / dfs, axis=0), np.min(dfs, axis=0))
    # Residuals show nothing along private directions. Intervals take the pooled variance there.
    matrix = sum(one.matrix for one in sandwiches) + variance * private
    by_term = np.where(is_defined, df[: len(roots)], np.nan)
    shown = private if private.any() else None
    joint = df[len(roots) :] if len(df) > len(roots) else None
    most = float(np.nanmax(by_term, initial=1))
    return Covariance(kind, variance, by_term, most, matrix, shown, joint)


def _sizes(matrix: Array, roots: Array, tested: list[Array]) -> Array:
    """The variance of each term, then the total over each hypothesis's directions."""
    totals = [_quadratic_forms(directions.T, matrix).sum() for directions in tested]
    return np.concatenate([_quadratic_forms(roots, matrix), totals])


def _contrasts(by_term: Array, hypothesis: Hypothesis, is_defined: Array) -> Array:
    """What is 0 if the hypothesis holds. Terms without a standard error take no part."""
    chosen = by_term[hypothesis.terms[is_defined[hypothesis.terms]]]
    return np.diff(chosen, axis=0) if hypothesis.equal else chosen


def standard_errors(fit: Inferable, covariance: Covariance) -> Array:
    errors = covariance.errors(fit.inverse)
    errors[fit.mixed] = covariance.errors(fit.mixed_roots)
    return np.where(np.isnan(covariance.df), np.nan, errors)


def f_test(
    fit: Inferable, covariance: Covariance, hypothesis: Hypothesis, position: int
) -> FTest | None:
    """Wald's test of the hypothesis at this position among those of the fit, if it is defined."""
    is_defined = ~np.isnan(covariance.df)
    estimates = _contrasts(fit.weights.T.ravel(), hypothesis, is_defined)
    count = len(estimates)
    if not count or not covariance.variance > 0:
        return None
    contrasts = _contrasts(fit.inverse, hypothesis, is_defined).T
    df = float(np.nanmin(covariance.df[hypothesis.terms]))
    if covariance.matrix is None:
        on_q = np.linalg.solve(upper_factor(contrasts).T, estimates)
        f = float(on_q @ on_q / covariance.variance / count)
        return FTest(f, count, df, f_tail(count, df, f))

    share = 1.0
    if covariance.joint_df is not None and count > 1:
        # Hotelling's T²: inverting a noisy matrix inflates Wald's statistic, and this undoes it.
        df = float(covariance.joint_df[position]) - count + 1
        share = df / covariance.joint_df[position]
    if not df >= 1:
        return None
    directions, triangle = np.linalg.qr(contrasts)
    variances, axes = np.linalg.eigh(directions.T @ covariance.matrix @ directions)
    if variances[0] <= NEGLIGIBLE * variances[-1]:
        return None
    on_axes = np.linalg.solve(triangle.T, estimates) @ axes
    f = float(share * np.sum(on_axes**2 / variances) / count)
    return FTest(f, count, df, f_tail(count, df, f))
