"""A model's held-out predictions along split.time."""

from dataclasses import replace

from nearline.arrays import Array
from nearline.maths.ranks import means_by
from nearline.report.charts.classes import held_out_probabilities
from nearline.report.drawing.chart import Chart, Mark, horizontal
from nearline.report.drawing.colours import GREY
from nearline.report.drawing.scales import Axis
from nearline.report.measures.errors import error_sizes
from nearline.report.measures.rows import equal_bands, plain
from nearline.report.run import ModelRun, Run

_MICROSECONDS_PER_DAY = 86_400e6
_MOST_POINTS = 400
_MOST_CLASS_POINTS = 30  # a class's share needs many rows for each
_PERIODS = 12


def time_charts(run: Run, model: ModelRun) -> list[Chart]:
    dataset, column, rows = run.dataset, run.data.split.time, model.held_out
    if dataset.times is None or column is None:
        return []
    times, axis = dataset.times[dataset.folds.assignment[0] >= 0], Axis(column)
    if dataset.schema.columns[column].kind == "date":
        times, axis = times / _MICROSECONDS_PER_DAY, Axis(column, "date")

    if run.classes:
        actual = plain(rows["actual"]) == run.rarest_class
        predicted = held_out_probabilities(run, model)[:, run.rarest_class]
        outcome = Axis(f"share of {run.classes[run.rarest_class]}", "share")
        error = Axis("rows predicted wrongly", "share", includes=(0,))
    else:
        actual, predicted = plain(rows["actual"]), plain(rows["prediction"])
        outcome, error = Axis(run.data.target), Axis("typical error", includes=(0,))

    points = equal_bands(times, _MOST_CLASS_POINTS if run.classes else _MOST_POINTS)
    x = means_by(points, times)
    lines = [
        Mark("line", x, means_by(points, actual), GREY, "actual", size=1.5),
        Mark("line", x, means_by(points, predicted), model.colour, "predicted", size=1.5),
    ]
    note = "Each prediction comes from a fit to earlier rows, so the first rows have none."
    if len(x) < len(times):
        note += f" A point is the mean of about {len(times) / len(x):,.0f} rows."
    sizes = plain(error_sizes(rows))
    return [
        Chart("Actual and predicted over time", axis, outcome, lines, note),
        Chart(
            "Error by period",
            replace(axis, includes=(times.min(), times.max())),
            error,
            [horizontal(sizes.mean()), *_by_period(times, sizes, model.colour)],
            "The periods have about equal rows. The dashed line is the mean of all.",
        ),
    ]


def _by_period(times: Array, sizes: Array, colour: str) -> list[Mark]:
    periods = equal_bands(times, _PERIODS)
    x, y = means_by(periods, times), means_by(periods, sizes)
    return [Mark("line", x, y, colour), Mark("dots", x, y, colour, size=7)]
