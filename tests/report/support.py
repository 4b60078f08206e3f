"""The pipeline's stages in this process, up to the report."""

from contextlib import chdir
from dataclasses import dataclass
from pathlib import Path
from unittest.mock import patch

import yaml

from nearline.report.build import write_report
from nearline.report.run import Run
from nearline.settings.params import Params
from stages import clean, evaluate, fit


@dataclass
class Report:
    folder: Path
    run: Run
    page: str
    ending: str


def load_run(table, models, split=None):
    """Runs in the current folder. `models` holds each one's settings."""
    table.to_csv("t.csv", index=False)
    data, split = {"path": "t.csv", "target": table.columns[-1]}, {"repeats": 1, **(split or {})}
    params = Params(yaml.safe_dump({"data": data, "split": split, "models": models}))
    clean.main(params)
    for name in models:
        with patch("sys.argv", ["fit", name]):
            fit.main(params)
    evaluate.main(params)
    return Run.load(params)


def report(folder, table, models, split=None):
    """The table's last column is the target."""
    with chdir(folder):
        run = load_run(table, models, split)
        ending = write_report(run)
    return Report(folder, run, (folder / "plots/report.html").read_text("utf-8"), ending)
