"""Helpers that several test files share."""

import io
import json
import os
import signal
import subprocess
import sys
import tempfile
from contextlib import redirect_stderr, redirect_stdout, suppress
from pathlib import Path
from unittest.mock import patch

import pandas as pd
import psutil
import pytest
from ruamel.yaml import YAML

from nearline.cleaning.clean import clean_table
from nearline.commands.cli import main
from nearline.models.registry import configure
from nearline.settings.options import parse_options
from nearline.settings.params import CleanSettings, DataSettings, SplitSettings
from nearline.validation.assess import assess

ROOT = Path(__file__).parents[1]
IRIS = ROOT / "nearline/download/bundled/iris.data"
IRIS_COLUMNS = ["sepal_length", "sepal_width", "petal_length", "petal_width", "class"]


def environment(**extra):
    identity = {
        f"GIT_{role}_{key}": value
        for role in ("AUTHOR", "COMMITTER")
        for key, value in (("NAME", "test"), ("EMAIL", "test@example.invalid"))
    }
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    inherited = {k: v for k, v in os.environ.items() if not k.startswith(("MAKE", "MFLAGS"))}
    inherited.pop("PYTHONDONTWRITEBYTECODE", None)
    return {**inherited, **identity, "PATH": path, "DVC_NO_ANALYTICS": "1", **extra}


def kill_session(leader):
    for pid in psutil.pids():
        with suppress(ProcessLookupError, PermissionError):
            if os.getsid(pid) == leader:
                os.kill(pid, signal.SIGKILL)


class Project:
    """A folder in which to run real git, dvc and nearline."""

    def __init__(self, folder):
        self.folder = Path(folder)

    def __truediv__(self, name):
        return self.folder / name

    def run(self, *command, status=0, **env):
        # Files, not pipes: DVC's queue workers outlive their command and would hold a pipe open.
        with (
            tempfile.TemporaryFile("w+", encoding="utf-8") as out,
            tempfile.TemporaryFile("w+", encoding="utf-8") as err,
        ):
            process = subprocess.Popen(
                list(map(str, command)),
                cwd=self.folder,
                env=environment(**env),
                stdout=out,
                stderr=err,
                start_new_session=True,
            )
            try:
                with suppress(subprocess.TimeoutExpired):  # then the status fails, with the output
                    process.wait(300)
            finally:
                kill_session(process.pid)
            out.seek(0)
            err.seek(0)
            done = subprocess.CompletedProcess(command, process.wait(), out.read(), err.read())
        done.text = done.stdout + done.stderr
        assert "Traceback" not in done.text, done.text
        assert done.returncode == status, done.text
        return done

    def dvc(self, *arguments, **options):
        return self.run("python", "-m", "dvc", *arguments, **options)

    def nearline(self, *arguments, **options):
        return self.run("python", "-m", "nearline", *arguments, **options)

    def commit(self):
        self.run("git", "add", "--all")
        self.run("git", "commit", "--quiet", "--allow-empty", "--message", "test")

    def dirty(self):
        return self.run("git", "status", "--porcelain").stdout

    def json(self, name):
        return json.loads((self / name).read_text("utf-8"))

    def set(self, **values):
        """Edit params.yaml: `models__knn__k=1` sets a key, and the value ... removes it."""
        yaml = YAML()
        params = yaml.load(self / "params.yaml")
        for key, value in values.items():
            *parents, last = key.split("__")
            section = params
            for parent in parents:
                section = section[parent]
            if value is ...:
                del section[last]
            else:
                section[last] = value
        yaml.dump(params, self / "params.yaml")


def clean(path, cleaning=None, split=None, add_features=None, **data):
    return clean_table(
        parse_options(DataSettings, {"path": str(path), "target": "y", **data}, "data"),
        parse_options(CleanSettings, cleaning, "clean"),
        parse_options(SplitSettings, split, "split"),
        add_features,
    )


def clean_iris(**settings):
    return clean(IRIS, **{"columns": IRIS_COLUMNS, "target": "sepal_width", **settings})


def fit(dataset, **settings):
    """What the fit stage computes for one entry of `models`."""
    return assess(configure("m", settings), dataset).result


def saved(folder, table, settings, **data):
    """The file of a model that the pipeline fitted on `table`."""
    table.to_csv(folder / "train.csv", index=False)
    model = configure("m", settings)
    assess(model, clean(folder / "train.csv", split={"repeats": 1, "folds": 2}, **data)[0])
    model.save(folder / "m.npz")
    return folder / "m.npz"


def command(*arguments, status=0):
    """Run `nearline` in this process, which saves starting one. Returns stdout and stderr."""
    out, err = io.TextIOWrapper(io.BytesIO(), "utf-8"), io.StringIO()
    with (
        patch("sys.argv", ["nearline", *map(str, arguments)]),
        redirect_stdout(out),
        redirect_stderr(err),
        pytest.raises(SystemExit) as stop,
    ):
        main()
    assert (stop.value.code or 0) == status, err.getvalue()
    out.seek(0)
    return out.read(), err.getvalue()


def predict(folder, model, content, *flags, **options):
    (folder / "new.csv").write_text(content, "utf-8")
    out, err = command("predict", model, folder / "new.csv", *flags, **options)
    return pd.read_csv(io.StringIO(out or "none")), err
