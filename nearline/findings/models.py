"""The findings about one model, from its figures and its rows."""

from math import inf

import numpy as np
import pandas as pd

from nearline.errors import counted, listing
from nearline.findings.record import Finding, Severity
from nearline.results.model import ModelResult
from nearline.words.formats import number

_FEWEST_ROWS = 30
# A score rests on a few rows if no more than this share of the rows, and than this many, carry
# this share of the squared error. Skewed noise often passes the last test, which voids nothing.
_FEW_ROWS: list[tuple[float, float, float, Severity]] = [
    (0.01, 10, 0.8, "void"),
    (0.05, 5, 0.95, "void"),
    (0.01, inf, 0.5, "caution"),
]
_EXACT_R2 = 0.9999
_CHI_SQUARED_1_PERCENT = 6.635  # with one degree of freedom
_UNEVEN_RATIO = 1.4
_INFLUENTIAL = 0.5  # Cook's distance


def model_findings(result: ModelResult, rows: pd.DataFrame) -> list[Finding]:
    """`rows` is the model's table by line, with out-of-fold predictions and any diagnostics."""
    findings = [*_not_saved(result), *_largest_k(result)]
    if rows["actual"].dtype != "category":
        findings += _perfect_fit(result) or _few_rows(rows)
    if "residual" in rows:
        findings += _uneven_spread(rows, result.transformed)
    if "cooks_distance" in rows:
        findings += _influential_rows(rows)
    return findings


def _lines(lines: pd.Index) -> str:
    return f"See {'lines' if len(lines) > 1 else 'line'} {listing(lines, 8)} of the file."


def _not_saved(result: ModelResult) -> list[Finding]:
    if result.statistics.get("saved", True):
        return []
    text = (
        "This estimator cannot be saved without a pickle, so it is scored but `nearline predict` "
        "cannot use it. Choose another, or fit it yourself on data/clean/table.parquet."
    )
    return [Finding("not_saved", "caution", text)]


def _largest_k(result: ModelResult) -> list[Finding]:
    tuning = result.tuning
    if tuning is None or tuning.setting != "k" or tuning.chosen < max(tuning.values):
        return []
    if tuning.chosen == result.statistics["max_k"]:
        remedy = "Raise max_k to see whether more neighbours do better."
    else:
        remedy = "There are too few rows to try more."
    text = f"The best k, {tuning.chosen:g}, is the largest tried. {remedy}"
    return [Finding("largest_k", "note", text)]


def _perfect_fit(result: ModelResult) -> list[Finding]:
    if result.validation.cv["r2"] < _EXACT_R2:
        return []
    text = (
        "The predictions are all but exact, as when the target is computed from the features. "
        "Check that each feature is known at the time of prediction."
    )
    return [Finding("perfect_fit", "caution", text)]


def _few_rows(rows: pd.DataFrame) -> list[Finding]:
    squares = ((rows["prediction"] - rows["actual"]) ** 2).dropna()
    if len(squares) < _FEWEST_ROWS or not squares.any():
        return []
    for share_of_rows, most, share_of_error, severity in _FEW_ROWS:
        few = int(np.clip(share_of_rows * len(squares), 1, most))
        shares = squares.nlargest(few).cumsum() / squares.sum()
        if shares.iloc[-1] > share_of_error:
            count = int(shares.searchsorted(share_of_error, "right")) + 1
            text = (
                f"{shares.iloc[count - 1]:.0%} of the squared error comes from "
                f"{counted(count, 'row')}, so RMSE and R² say little about the others. Check for "
                "mistakes there; if the values are real, compare MAE (data.metric: mae)."
            )
            return [Finding("few_rows", severity, text, _lines(shares.index[:count]))]
    return []


def _uneven_spread(rows: pd.DataFrame, transformed: str | None) -> list[Finding]:
    """Koenker's test against the fitted values, and a spread that differs enough to matter."""
    fitted, squares = rows["fitted"].to_numpy(), rows["residual"].to_numpy() ** 2
    if len(fitted) < _FEWEST_ROWS or not np.ptp(squares) or not np.ptp(fitted):
        return []
    statistic = len(fitted) * np.corrcoef(fitted, squares / squares.max())[0, 1] ** 2
    low, high = np.quantile(fitted, [1 / 3, 2 / 3])
    small, large = sorted(np.sqrt([squares[fitted <= low].mean(), squares[fitted >= high].mean()]))
    if statistic < _CHI_SQUARED_1_PERCENT or large < _UNEVEN_RATIO * small:
        return []
    text = (
        f"The errors' spread is uneven: {number(large / small, 2) if small else 'many'} times as "
        "large at one end of the fitted values as at the other."
    )
    remedy = "" if transformed else " A target_transform may fit better."
    return [Finding("uneven_spread", "note", text + remedy)]


def _influential_rows(rows: pd.DataFrame) -> list[Finding]:
    findings, cook = [], rows["cooks_distance"]
    if len(influential := cook[cook > _INFLUENTIAL].sort_values(ascending=False)):
        text = (
            f"The fit leans on {counted(len(influential), 'influential row')} (Cook's distance up "
            f"to {number(influential.iloc[0], 2)}): leaving one out would move it. Check for "
            "mistakes there."
        )
        findings.append(Finding("influential_rows", "caution", text, _lines(influential.index)))
    if 0 < len(alone := rows.index[rows["leverage"] == 1]) < len(rows):
        text = (
            f"The fit passes exactly through {counted(len(alone), 'row')} of leverage 1, such as a "
            "level seen once, and cannot be checked there. Merge rare levels."
        )
        findings.append(Finding("leverage_1", "note", text, _lines(alone)))
    return findings
