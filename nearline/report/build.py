"""Making the pictures and the page from the results."""

import io
from base64 import b64encode
from pathlib import Path
from typing import Any

import jinja2
from ruamel.yaml import YAML

from nearline.report import findings, panels
from nearline.report.canvas import joined, png, render_all
from nearline.report.overview import Overview
from nearline.report.run import Run
from nearline.report.style import fonts_for, model_colours
from nearline.results import paths
from nearline.system.files import write_bytes
from nearline.system.threads import map_threads
from nearline.words import tables


def write_report(run: Run) -> None:
    overview, colours = Overview.of(run.dataset.sample), model_colours(list(run.results))
    pictures = _write_figures(run, overview, colours)
    found = findings.data_findings(run.data, overview)
    for name, result in run.results.items():
        found += (f"{name}: {finding}" for finding in findings.model_findings(result, run.dataset))

    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
    )
    page = environment.get_template("page.html").render(
        run=run,
        pictures=pictures,
        colours=colours,
        findings=found,
        tables=tables,
        settings=_as_yaml(run.settings),
    )
    write_bytes(paths.REPORT, page.encode())


def _as_yaml(settings: dict[str, Any]) -> str:
    yaml, text = YAML(typ="safe"), io.StringIO()
    yaml.default_flow_style, yaml.representer.sort_base_mapping_type_on_output = None, False
    # The page is shared, and a path can name a person or a machine.
    data = {**settings["data"], "path": Path(settings["data"]["path"]).name}
    yaml.dump({**settings, "data": data}, text)
    return text.getvalue()


def _write_figures(
    run: Run, overview: Overview, colours: dict[str, str]
) -> dict[str, list[tuple[str, str]]]:
    """Git gets one file for each group of panels; the page gets them singly, to fit any width."""
    sample = run.dataset.sample
    groups = {
        "data": panels.data_panels(sample, overview),
        "scores": panels.score_panels(run.comparison, colours, sample.target_name),
    }
    for name, result in run.results.items():
        groups[f"model_{name}"] = panels.model_panels(name, result, sample, colours[name])
        if profile := result.profile:
            groups[f"fit_{name}"] = [
                panels.fit_panel(name, profile, sample, overview, colours[name])
            ]
    levels = (level for column in sample.frame.categories.values() for level in column.levels)
    fonts = fonts_for(
        "".join([sample.target_name, *sample.frame.names, *levels, *(sample.classes or [])])
    )
    rendered = iter(render_all([panel for group in groups.values() for panel in group], fonts))

    images = {name: [next(rendered) for _ in group] for name, group in groups.items() if group}

    def write(name: str) -> list[tuple[str, str]]:
        write_bytes(paths.FIGURES / f"{name}.png", png(joined(images[name])))
        return [
            (panel.title, b64encode(png(image)).decode())
            for panel, image in zip(groups[name], images[name], strict=True)
        ]

    return dict(zip(images, map_threads(write, list(images)), strict=True))
