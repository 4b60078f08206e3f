"""The four classical diagnostics of a least-squares fit."""

from statistics import NormalDist

import numpy as np

from nearline.arrays import Array
from nearline.report.drawing.chart import Chart, Mark, cloud, diagonal
from nearline.report.drawing.colours import INK
from nearline.report.drawing.scales import Axis
from nearline.report.measures.rows import rows_to_draw, sampling_note
from nearline.report.run import ModelRun
from nearline.words.formats import number

_STANDARDISED = "standardised residual"
_MOST_INFLUENTIAL = 25
_ROWS_PER_BAND, _MOST_BANDS = 20, 12
_TAIL_ROWS, _MIDDLE_ROWS = 100, 1000  # of the Q-Q plot
_LARGE_DISTANCE = 0.5  # Cook's


def residual_charts(model: ModelRun, of_scale: str) -> list[Chart]:
    rows = model.rows.reindex(columns=["fitted", "residual", "leverage", "cooks_distance"])
    fitted, residual, leverage, cook = rows[np.isfinite(rows["cooks_distance"])].to_numpy().T
    if len(fitted) < 3:
        return []
    statistics, colour = model.result.statistics, model.colour
    standardised = residual / (statistics["residual_std_error"] * np.sqrt(1 - leverage))
    # A sample would miss the very rows that these charts exist to show.
    count = min(_MOST_INFLUENTIAL, len(cook))
    shown = np.union1d(rows_to_draw(len(cook)), np.argpartition(cook, -count)[-count:])
    note = sampling_note(len(shown), len(cook), ", with the most influential")
    n_bands = int(np.clip(len(fitted) // _ROWS_PER_BAND, 2, _MOST_BANDS))
    bands = np.array_split(np.argsort(fitted), n_bands)

    def against_fitted(title: str, values: Array, name: str) -> Chart:
        x, y = np.array([(fitted[band].mean(), values[band].mean()) for band in bands]).T
        trend = Mark("line", x, y, INK, "mean in each band", size=1.5)
        marks = [cloud(fitted[shown], values[shown], colour), trend]
        return Chart(title, Axis(f"fitted value{of_scale}"), Axis(name), marks, note)

    x, y = leverage[shown], standardised[shown]
    distance = min(_LARGE_DISTANCE, float(f"{cook.max() / 2:.1g}"))
    contour = _contour(x, y, distance, rank=statistics["rows"] - statistics["df_residual"])
    marks = [cloud(x, y, colour), contour]
    return [
        against_fitted("Residuals against fitted", residual, "residual"),
        _normal_quantiles(standardised, colour),
        against_fitted("Scale-location", np.sqrt(np.abs(standardised)), f"√|{_STANDARDISED}|"),
        Chart("Residuals against leverage", Axis("leverage"), Axis(_STANDARDISED), marks, note),
    ]


def _normal_quantiles(standardised: Array, colour: str) -> Chart:
    n_rows = len(standardised)
    tail = np.arange(min(_TAIL_ROWS, n_rows))
    middle = np.linspace(0, n_rows - 1, _MIDDLE_ROWS).astype(int)
    ranks = np.unique(np.concatenate([tail, middle, n_rows - 1 - tail]))
    normal = np.array([NormalDist().inv_cdf((rank + 0.5) / n_rows) for rank in ranks])
    marks = [cloud(normal, np.sort(standardised)[ranks], colour), diagonal(normal)]
    note = sampling_note(len(ranks), n_rows, ", with both tails")
    return Chart("Normal Q-Q", Axis("normal quantile"), Axis(_STANDARDISED), marks, note)


def _contour(leverage: Array, standardised: Array, distance: float, rank: int) -> Mark:
    """Both branches of the curve along which Cook's distance is `distance`."""
    grid = np.linspace(0, leverage.max(), 100)[1:]
    height = np.sqrt(distance * rank * (1 - grid) / grid)
    height[height > np.abs(standardised).max()] = np.nan
    x, y = np.concatenate([grid, [np.nan], grid]), np.concatenate([height, [np.nan], -height])
    return Mark("dashes", x, y, INK, f"Cook's distance {number(distance, 2)}", size=1.2)
