"""What a careful reviewer would point out, each only when it applies."""

from typing import Any

import numpy as np

from nearline.arrays import Array
from nearline.errors import counted, listing
from nearline.report.overview import Overview
from nearline.results.records import DataSummary
from nearline.words.formats import number

_CHI_SQUARED_1_PERCENT = 6.635  # with one degree of freedom


def data_findings(data: DataSummary, overview: Overview) -> list[str]:
    found = [
        f"{name} nearly equals the target: alone it almost fixes {data.target}. "
        "Check that it is known at the time of prediction; if not, put it in data.exclude."
        for name, share in list(overview.association.items())[:5]
        if share > 0.98
    ]
    if data.duplicate_rows > 0.05 * data.rows_used:
        found.append(
            f"{data.duplicate_rows:,} rows ({data.duplicate_rows / data.rows_used:.0%}) are "
            "duplicates of other rows. If they are copies rather than separate cases, they flatter "
            "nearest neighbours; set clean.duplicates to drop."
        )
    return found


def model_findings(result: Any, dataset: Any) -> list[str]:
    found = list(result.description.cautions)
    if result.description.rows:
        found += _uneven_variance(result.description, result.transformed)
        found += _influential_rows(result.description, dataset.lines)
    if dataset.sample.classes is None:
        errors = np.nan_to_num(result.validation.predicted - dataset.sample.target) ** 2
        found += _concentrated_error(errors, dataset.lines)
    return found


def _lines(lines: Array) -> str:
    return f"line{'s' * (len(lines) > 1)} {listing(lines, 8)} of the file"


def _uneven_variance(description: Any, transformed: str | None) -> list[str]:
    """Koenker's test against the fitted values, and a spread that differs enough to matter."""
    fitted, squares = description.rows["fitted"], description.rows["residual"] ** 2
    if len(fitted) < 20 or not np.ptp(squares) or not np.ptp(fitted):
        return []
    scaled = squares / squares.max()
    statistic = len(fitted) * np.corrcoef(fitted, scaled)[0, 1] ** 2
    low, high = np.quantile(fitted, [1 / 3, 2 / 3])
    small, large = sorted(np.sqrt([squares[fitted <= low].mean(), squares[fitted >= high].mean()]))
    if statistic < _CHI_SQUARED_1_PERCENT or large < 1.4 * small:
        return []
    remedies = [] if transformed else ["a target_transform"]
    if description.statistics["standard_errors"] == "classical":
        remedies.append("standard_errors: hc3")
    return [
        f"The residual variance is uneven: the spread of {transformed or 'the errors'} is "
        f"{number(large / small, 2) if small else 'many'} times as large at one end of the "
        "fitted values as at the other, so "
        "prediction intervals are too wide for some rows and too narrow for others."
        + (f" Consider {' or '.join(remedies)}." if remedies else "")
    ]


def _influential_rows(description: Any, lines: Array) -> list[str]:
    found, cook = [], description.rows["cooks_distance"]
    if len(rows := np.flatnonzero(cook > 0.5)):
        rows = rows[np.argsort(-cook[rows])]
        found.append(
            f"Influential rows (Cook's distance up to {number(cook[rows[0]], 2)}): "
            f"{_lines(lines[rows])}. Leaving one out would move the fit; check them for mistakes."
        )
    if 0 < len(rows := np.flatnonzero(description.rows["leverage"] == 1)) < len(lines):
        found.append(
            f"The fit passes exactly through {counted(len(rows), 'row')} of leverage 1, such as a "
            f"level seen once: {_lines(lines[rows])}. Their studentised residuals and Cook's "
            "distances are undefined."
        )
    return found


def _concentrated_error(errors: Array, lines: Array) -> list[str]:
    if len(errors) < 30 or not errors.any():
        return []
    worst = np.argpartition(-errors, few := max(2, len(errors) // 100))[:few]
    worst = worst[np.argsort(-errors[worst])]
    shares = np.cumsum(errors[worst]) / errors.sum()
    if shares[-1] <= 0.5:
        return []
    count = int(np.argmax(shares > 0.5)) + 1
    return [
        f"Most of the squared error ({shares[count - 1]:.0%}) comes from {counted(count, 'row')}: "
        f"{_lines(lines[worst[:count]])}. RMSE mostly measures those; compare MAE too."
    ]
