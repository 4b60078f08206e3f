"""Filling the page's templates."""

from base64 import b64encode
from hashlib import sha256
from pathlib import Path
from typing import Any

import jinja2
import yaml

from nearline.errors import counted
from nearline.report.charts.classes import class_charts
from nearline.report.charts.coverage import coverage_charts
from nearline.report.charts.curves import curve_charts
from nearline.report.charts.model import held_out_chart
from nearline.report.charts.over_time import time_charts
from nearline.report.drawing import svg
from nearline.report.drawing.chart import Chart
from nearline.report.page.tables import Table, effect_bars, level_tables, term_table
from nearline.report.run import Run
from nearline.words.cleaning import cleaning_account
from nearline.words.linear import linear_statements, statistics_table
from nearline.words.outcome import Answer, neighbours_gain
from nearline.words.tables import class_table, difference_table, score_table
from nearline.words.verdict import finding_text

_FOLDER = Path(__file__).parent
_FOR_TEMPLATES = (
    class_table,
    cleaning_account,
    counted,
    curve_charts,
    difference_table,
    effect_bars,
    finding_text,
    level_tables,
    linear_statements,
    neighbours_gain,
    score_table,
    statistics_table,
    term_table,
    time_charts,
)


def render_page(run: Run, answers: list[Answer], figures: dict[str, list[Chart]]) -> str:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_FOLDER),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals |= {"svg": svg, "plain_table": Table.of}
    environment.globals |= {function.__name__: function for function in _FOR_TEMPLATES}
    script = (_FOLDER / "sort.js").read_text("utf-8")
    return environment.get_template("page.html").render(
        run=run,
        answers=answers,
        figures=figures,
        error_charts=_error_charts(run),
        settings=_as_yaml(run.settings),
        style=(_FOLDER / "style.css").read_text("utf-8"),
        script=script,
        script_hash=b64encode(sha256(script.encode()).digest()).decode(),
    )


def _error_charts(run: Run) -> list[Chart]:
    model = run.featured
    for_task = class_charts(run, model) if run.classes else coverage_charts(run, model)
    return [held_out_chart(run, model), *for_task]


def _as_yaml(settings: dict[str, Any]) -> str:
    # The page is shared, and a path can name a person or a machine.
    data = {**settings["data"], "path": Path(settings["data"]["path"]).name}
    return yaml.safe_dump(
        {**settings, "data": data}, default_flow_style=None, sort_keys=False, allow_unicode=True
    )
