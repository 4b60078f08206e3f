"""The rows themselves: the target against the main features, and a one-feature model's fit."""

import numpy as np
import pandas as pd

from nearline.arrays import Array
from nearline.report.drawing.chart import Chart, Mark, band, cloud
from nearline.report.drawing.colours import GREY, LEVEL_COLOURS
from nearline.report.drawing.scales import Axis
from nearline.report.measures.rows import is_category, largest, plain, rows_to_draw, sampling_note
from nearline.report.run import ModelRun, Run

MAX_NAMES = 15  # on an axis
_MOST_FEATURES = 4
_JITTER = 0.28  # of the distance between two levels
_CURVE_POINTS = 200


def column_axis(column: pd.Series) -> Axis:
    """For a number or a date."""
    return Axis(str(column.name), "date" if column.dtype.kind == "M" else "number")


def commonest_named(levels: list[str], counts: Array, most: int) -> tuple[Array, list[str]]:
    """Each level's place on an axis, and the axis's names. Rarer levels share the last."""
    named, places = largest(counts, most), np.full(len(levels), most)
    places[named] = range(len(named))
    names = [levels[at] for at in named]
    return places, [*names, "(others)"] if len(levels) > most else names


def data_charts(run: Run) -> list[Chart]:
    table = run.dataset.table
    shown = table.take(rows_to_draw(len(table)))
    note, colouring = sampling_note(len(shown), len(table)), _colouring(run, shown)
    charts = []
    for name in run.related[:_MOST_FEATURES]:
        across, up = name, run.data.target
        if is_category(shown[name]) and not run.classes:  # names are easier to read down the side
            across, up = up, across
        (x, x_axis), (y, y_axis) = _along(shown[across], seed=1), _along(shown[up], seed=2)
        title = f"{run.data.target} against {name}"
        charts.append(Chart(title, x_axis, y_axis, _rows(x, y, colouring), note))
    return charts


def fit_charts(run: Run, model: ModelRun) -> list[Chart]:
    """One chart, if the model predicts a number from a single other."""
    table = run.dataset.table
    if run.classes or len(model.result.columns) > 1 or not model.effects:
        return []
    (feature,), fitted = model.result.columns, model.model.fitted_
    if table[feature].dtype.kind != "f":
        return []
    grid = np.linspace(table[feature].min(), table[feature].max(), _CURVE_POINTS)
    along, shown = pd.DataFrame({feature: grid}), table.take(rows_to_draw(len(table)))
    marks = _rows(plain(shown[feature]), plain(shown[run.data.target]), _colouring(run, shown))
    marks.append(Mark("line", grid, fitted.predict(along).values[:, 0], model.colour, "fit", 2.5))
    bounds = fitted.textbook_bounds(along, "confidence")
    if bounds is not None and np.isfinite(bounds).all():
        name = f"{100 - 100 * fitted.alpha:g}% band"
        marks.append(band(grid, bounds[:, 0], bounds[:, 1], model.colour, name))
    title, note = f"{model.name}: the points and the fit", sampling_note(len(shown), len(table))
    return [Chart(title, Axis(feature), Axis(run.data.target), marks, note)]


def _along(column: pd.Series, seed: int) -> tuple[Array, Axis]:
    """Numbers as they are, and the commonest levels with jitter."""
    if not is_category(column):
        return plain(column), column_axis(column)
    column = column.cat.remove_unused_categories()
    codes, levels = plain(column), column.array.categories.tolist()
    places, names = commonest_named(levels, np.bincount(codes), MAX_NAMES)
    jitter = np.random.default_rng(seed).uniform(-_JITTER, _JITTER, len(codes))
    return places[codes] + jitter, Axis(str(column.name), names=names)


def _colouring(run: Run, shown: pd.DataFrame) -> pd.Series | None:
    """The classes, or else the most telling category, if there are colours enough."""
    candidates = (shown[name] for name in ([run.data.target] if run.classes else run.related))
    categories = (column for column in candidates if is_category(column))
    few = (one for one in categories if 1 < len(one.array.categories) <= len(LEVEL_COLOURS))
    return next(few, None)


def _rows(x: Array, y: Array, colouring: pd.Series | None) -> list[Mark]:
    if colouring is None:
        return [cloud(x, y, GREY)]
    codes, levels = plain(colouring), colouring.array.categories
    commonest_first = np.argsort(-np.bincount(codes), kind="stable")  # or it would hide the rest
    return [
        cloud(x[codes == code], y[codes == code], LEVEL_COLOURS[code], levels[code], among=len(x))
        for code in commonest_first
        if code in codes
    ]
