"""Each feature's curve, with the spread of its values."""

import numpy as np

from nearline.arrays import Array
from nearline.report.charts.data import column_axis
from nearline.report.drawing.chart import Chart, Mark
from nearline.report.drawing.colours import LEVEL_COLOURS
from nearline.report.drawing.scales import Axis
from nearline.report.measures.effects import Effect
from nearline.report.measures.rows import is_category, largest, plain
from nearline.report.run import ModelRun, Run

_MOST_CURVES = 100
_USUAL_ROWS = (0.02, 0.98)
_MOST_LEVELS = 10
_MOST_CLASSES = 5


def curve_charts(run: Run, model: ModelRun) -> list[Chart]:
    """The largest effect first. All span a common range, so that a small effect looks small."""
    effects = list(model.effects.values())[:_MOST_CURVES]
    if not effects:
        return []
    series = _series(run, model, effects)
    # A curve can run wild where rows are few. That stretches only its own chart.
    heights = np.concatenate([_usual_range(effect, list(series)) for effect in effects])
    ends = (heights.min(), heights.max())
    if not run.classes:
        outcome = Axis(f"predicted {run.data.target}", includes=ends)
    elif len(series) == 1:
        outcome = Axis(f"probability of {run.classes[next(iter(series))]}", "share", includes=ends)
    else:
        outcome = Axis("probability", "share", includes=ends)
    return [
        (_by_level if is_category(effect.column) else _by_value)(effect, series, outcome)
        for effect in effects
    ]


def _usual_range(effect: Effect, columns: list[int]) -> Array:
    curve = effect.curve[:, columns]
    return np.quantile(curve, _USUAL_ROWS, axis=0, weights=effect.shares, method="inverted_cdf")


def _series(run: Run, model: ModelRun, effects: list[Effect]) -> dict[int, tuple[str, str]]:
    """The columns of a curve to draw, each with its colour and its name in the legend."""
    if len(run.classes) <= 2:
        return {run.rarest_class if run.classes else 0: (model.colour, "")}
    movement: Array = np.sum([np.ptp(effect.curve, axis=0) for effect in effects], axis=0)
    moved = largest(movement, _MOST_CLASSES)
    return {at: (colour, run.classes[at]) for at, colour in zip(moved, LEVEL_COLOURS, strict=False)}


def _by_value(effect: Effect, series: dict[int, tuple[str, str]], outcome: Axis) -> Chart:
    values, axis = plain(effect.column), column_axis(effect.column)
    x = values[effect.tried]
    if axis.kind == "date":  # a line would miss the weekly or yearly cycle between two dates
        marks = [Mark("dots", x, effect.curve[:, at], *style, 6) for at, style in series.items()]
    else:
        marks = [Mark("line", x, effect.curve[:, at], *style, 2.5) for at, style in series.items()]
    return Chart(axis.label, Axis(kind=axis.kind), outcome, marks, spread=values)


def _by_level(effect: Effect, series: dict[int, tuple[str, str]], outcome: Axis) -> Chart:
    shares, curve = effect.column.value_counts(normalize=True), effect.curve
    weights = effect.shares * np.abs(curve - effect.shares @ curve).sum(axis=1)
    first = curve[:, next(iter(series))]
    order = sorted(largest(weights, _MOST_LEVELS), key=lambda at: -first[at])
    levels = effect.column.iloc[effect.tried[order]]
    names = [f"{level} ({_share(shares[level])})" for level in levels]
    rows = np.arange(len(order))
    marks = [Mark("dots", curve[order, at], rows, *style, 9) for at, style in series.items()]
    note = f"{len(names)} main levels of {len(shares):,}." if len(names) < len(shares) else ""
    return Chart(str(effect.column.name), outcome, Axis(names=names), marks, note)


def _share(share: float) -> str:
    return f"{share:.0%}" if share >= 0.01 else "<1%"
