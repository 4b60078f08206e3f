"""Writing the figures and the page."""

from nearline.report.charts.data import data_charts, fit_charts
from nearline.report.charts.model import model_charts
from nearline.report.charts.scores import score_charts
from nearline.report.drawing.png import png
from nearline.report.page.render import render_page
from nearline.report.run import Run
from nearline.results import paths
from nearline.results.model import class_scores
from nearline.system.files import write_bytes
from nearline.words.outcome import Drivers, four_answers, outcome_text


def write_report(run: Run) -> str:
    """Returns the same answers as the page starts with, for the terminal."""
    figures = {"data": data_charts(run), "scores": score_charts(run)}
    for name, model in run.models.items():
        figures[f"model_{name}"] = model_charts(run, model)
        figures[f"fit_{name}"] = fit_charts(run, model)
    for name, charts in figures.items():
        if charts:
            write_bytes(paths.FIGURES / f"{name}.png", png(charts))

    answers = four_answers(
        run.data, run.metrics, run.comparison, run.findings, _drivers(run), _recalls(run)
    )
    write_bytes(paths.REPORT, render_page(run, answers, figures).encode())
    return outcome_text(answers, run.metrics, run.comparison)


def _drivers(run: Run) -> Drivers | None:
    if (model := run.explained) is None:
        return None
    return Drivers(model.name, {name: effect.size for name, effect in model.effects.items()})


def _recalls(run: Run) -> dict[str, float]:
    if (confusion := run.featured.result.validation.confusion) is None:
        return {}
    scores = class_scores(confusion, run.classes)
    return {name: one["recall"] for name, one in scores.items() if one["recall"] is not None}
