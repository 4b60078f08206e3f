"""The charts of one model: its held-out predictions, its tuning and its coefficients."""

from dataclasses import replace

import numpy as np

from nearline.report.charts.data import MAX_NAMES, commonest_named
from nearline.report.charts.residuals import residual_charts
from nearline.report.drawing.chart import Chart, Mark, cloud, diagonal, intervals, vertical
from nearline.report.drawing.colours import INK
from nearline.report.drawing.scales import Axis
from nearline.report.measures.rows import rows_to_draw, sampling_note
from nearline.report.run import ModelRun, Run
from nearline.results.model import Tuning
from nearline.words.formats import number

_MOST_CLASSES = 30
_LOG_AXIS_RATIO = 1e4  # between the ends of a setting's range


def model_charts(run: Run, model: ModelRun) -> list[Chart]:
    result = model.result
    of_scale = f" of {result.transformed}" if result.transformed else ""
    charts = [held_out_chart(run, model)]
    if result.tuning:
        charts.append(_tuning(result.tuning, model.colour, of_scale))
    if not run.classes:
        charts += _coefficients(model, of_scale) + residual_charts(model, of_scale)
    return [replace(chart, title=f"{model.name}: {chart.title}") for chart in charts]


def held_out_chart(run: Run, model: ModelRun) -> Chart:
    actual, predicted = Axis(f"actual {run.data.target}"), Axis(f"predicted {run.data.target}")
    if (confusion := model.result.validation.confusion) is not None:
        places, names = commonest_named(run.classes, np.sum(confusion, 1), _MOST_CLASSES)
        counts = np.zeros((len(names), len(names)))
        np.add.at(counts, np.ix_(places, places), confusion)
        actual.names = predicted.names = names
        title, note = "Confusion matrix, out of fold", "Rows per repeat; shade: share of the class."
        return Chart(title, predicted, actual, note=note, counts=counts, colour=model.colour)

    rows = model.held_out.take(rows_to_draw(len(model.held_out)))
    x, y = rows["actual"].to_numpy(), rows["prediction"].to_numpy()
    marks = [cloud(x, y, model.colour), diagonal(x)]
    note = sampling_note(len(rows), len(model.held_out))
    return Chart("Predicted against actual, out of fold", actual, predicted, marks, note)


def _tuning(tuning: Tuning, colour: str, of_scale: str) -> Chart:
    values, errors = np.array(tuning.values), np.array(tuning.rmse)
    is_chosen, name = values == tuning.chosen, f"chosen: {number(tuning.chosen, 3)}"
    marks = [
        Mark("line", values, errors, colour, size=2.5),
        Mark("dots", values[is_chosen], errors[is_chosen], INK, name, size=9),
    ]
    x = Axis(tuning.setting, "log" if values[-1] > _LOG_AXIS_RATIO * values[0] else "number")
    title = f"Error against {tuning.setting}"
    return Chart(title, x, Axis(f"RMSE{of_scale}"), marks, f"By {tuning.method}.")


def _coefficients(model: ModelRun, of_scale: str) -> list[Chart]:
    terms = model.terms.reindex(columns=["term", "spread", "estimate", "ci_low", "ci_high"])
    terms = terms[(terms["spread"] > 0) & terms["estimate"].notna()].set_index("term")
    if terms.empty:
        return []
    scaled = terms[["estimate", "ci_low", "ci_high"]].mul(terms["spread"], axis=0)
    shown = scaled.sort_values("estimate", key=abs, ascending=False, kind="stable").head(MAX_NAMES)
    notes = [f"The {len(shown)} largest of {len(terms):,}."] if len(shown) < len(terms) else []
    if shown["ci_low"].notna().any():
        notes.append(f"With {100 - 100 * model.result.statistics['alpha']:g}% intervals.")
    marks = [vertical(0), *intervals(shown.to_numpy(), [model.colour] * len(shown))]
    x, y = Axis("coefficient × SD of term"), Axis(names=shown.index.tolist())
    return [Chart(f"Coefficients{of_scale}", x, y, marks, " ".join(notes))]
