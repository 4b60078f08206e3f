"""The textbook statistics of a least-squares fit of one target. What is undefined is NaN."""

import numpy as np

from nearline.arrays import Array
from nearline.maths.linear.covariance import NEGLIGIBLE, Covariance, FTest
from nearline.maths.linear.fit import FULL_LEVERAGE, Inferable
from nearline.maths.linear.least_squares import Solution
from nearline.maths.matrix import Matrix
from nearline.maths.statistics import explained_share, f_tail

_MOST_CONDITIONED_TERMS = 2_000  # the singular values of more would take longer than the fit


def fit_statistics(fit: Solution) -> dict[str, float]:
    n, residual = fit.n_rows, fit.residual_squares[0]
    totals = {"r2": (fit.total_squares[0], n - 1)}
    if not fit.basis.intercept:
        totals["r2_uncentred"] = (fit.uncentred_squares[0], n)
    statistics = {}
    for name, (total, df) in totals.items():
        statistics[name] = explained_share(residual, total)
        statistics[f"adjusted_{name}"] = 1 - fit.residual_variance / (total / df)
    statistics["residual_std_error"] = np.sqrt(fit.residual_variance)
    deviance = n * (np.log(2 * np.pi * residual / n) + 1)
    return statistics | information_criteria(deviance, len(fit.kept), n)


def information_criteria(deviance: float, rank: int, n_rows: int) -> dict[str, float]:
    return {"aic": deviance + 2 * rank, "bic": deviance + np.log(n_rows) * rank}


def analysis_of_variance(fit: Solution) -> FTest | None:
    """The classical test of all slopes, which needs only the sums of squares."""
    count = len(fit.kept) - fit.basis.linear.start
    if not count or not fit.residual_variance > 0:
        return None
    total = fit.total_squares if fit.basis.intercept else fit.uncentred_squares
    f = float(max(0, total[0] - fit.residual_squares[0]) / count / fit.residual_variance)
    return FTest(f, count, fit.residual_df, f_tail(count, fit.residual_df, f))


def variance_inflation(fit: Solution) -> Array:
    """1 / (1 - R²) of each slope's column on the others."""
    inflation, slopes = np.full(fit.basis.width, np.nan), _slopes(fit)
    inflation[slopes] = np.sum(_standardised_roots(fit) ** 2, axis=1)
    return inflation


def condition_number(fit: Solution) -> float:
    """Of the centred columns at equal spreads."""
    if not 0 < len(_slopes(fit)) <= _MOST_CONDITIONED_TERMS:
        return np.nan
    roots = _standardised_roots(fit)
    return float(np.linalg.cond(roots)) if np.isfinite(roots).all() else np.nan


def _slopes(fit: Inferable) -> Array:
    return fit.kept[fit.basis.linear.start :]


def _standardised_roots(fit: Solution) -> Array:
    """Times its transpose, the inverse of the slopes' correlation matrix."""
    slopes = _slopes(fit)
    return np.asarray(fit.roots[slopes] * fit.spreads[slopes, None] * np.sqrt(fit.n_rows))


def mean_variances(fit: Solution, covariance: Covariance, source: Matrix) -> Array:
    """The variance of the fitted mean at each row."""
    if covariance.matrix is None:
        return covariance.variance * fit.quadratic_forms(source)
    return fit.quadratic_forms(source, covariance.matrix)


def rests_on_one_unit(fit: Solution, covariance: Covariance, source: Matrix) -> Array:
    """A mask of the rows whose mean depends on what only one training group or period has."""
    if covariance.private is None or covariance.kind == "hc3":
        return np.zeros(source.n_rows, bool)
    private = fit.quadratic_forms(source, covariance.private)
    return np.asarray(private > (1 - FULL_LEVERAGE) * fit.quadratic_forms(source))


def mean_df(fit: Solution, covariance: Covariance, source: Matrix) -> Array | float:
    """The terms' degrees of freedom, averaged harmonically by their part in each row's mean."""
    df = np.where(np.isnan(covariance.df), covariance.most_df, covariance.df)
    if df.min() == df.max():
        return float(df[0])
    variances = np.einsum("ij,ij->i", fit.inverse, fit.inverse)

    def work(block: Matrix) -> Array:
        squared = Matrix(block.numbers**2, block.positions, block.categories)
        return squared.times(variances) / squared.times(variances / df)

    return np.nan_to_num(fit.by_blocks(source, work), nan=df.max())


def prediction_df(
    covariance: Covariance, of_mean: Array, df: Array | float, of_error: Array | float
) -> Array:
    """Satterthwaite's, for the sum of a mean's variance and an error's."""
    with np.errstate(all="ignore"):
        share = of_mean / (of_mean + of_error)
        combined = 1 / (share**2 / df + (1 - share) ** 2 / covariance.most_df)
    return np.asarray(np.fmin(combined, covariance.most_df))


def influence(fit: Solution, source: Matrix, target: Array) -> dict[str, Array]:
    """Each training row's fitted value, residual, leverage, studentised residual and Cook's D."""
    is_perfect, df = not fit.residual_squares[0], fit.residual_df
    residuals = (
        np.zeros(len(target)) if is_perfect else fit.residuals(source, target[:, None])[:, 0]
    )
    leverage = fit.quadratic_forms(source)
    is_alone = leverage > FULL_LEVERAGE
    with np.errstate(divide="ignore", invalid="ignore"):
        room = np.where(is_alone, np.nan, 1 - leverage)
        standardised = residuals / np.sqrt(fit.residual_variance * room)
        rest = df - standardised**2  # 0 but for rounding, if all other rows fit perfectly
        studentised = standardised * np.sqrt((df - 1) / np.where(rest < NEGLIGIBLE * df, 0, rest))
    return {
        "fitted": target - residuals,
        "residual": np.where(is_alone, 0.0, residuals),
        "leverage": np.where(is_alone, 1.0, leverage),
        "studentised_residual": studentised if df > 1 else np.full(len(target), np.nan),
        "cooks_distance": standardised**2 * leverage / (room * max(1, len(fit.kept))),
    }
