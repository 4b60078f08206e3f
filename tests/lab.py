"""A small project under real git and DVC, whose stages run in this process.

Starting Python for each stage would take ten times as long as the work.
"""

import json
import runpy
import shutil
import sys
import zipfile
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
import yaml

from nearline import __version__
from nearline.gate.render import as_json
from nearline.gate.run import run_gate
from nearline.settings.params import Params
from nearline.system.git import dvc_repository
from tests.support import ROOT, Project

TABLE = "data/raw/table.csv"
PARAMS = {
    "downloads": {},
    "data": {"path": TABLE, "target": "y"},
    "clean": {},
    "split": {"repeats": 2},
    "models": {"ols": {"kind": "ols"}, "knn": {"kind": "knn", "k": 10}},
    "gate": {},
}


def make_table(n_rows=200, seed=0):
    """A linear law with a product term that OLS lacks, and heavy-tailed noise."""
    rng = np.random.default_rng(seed)
    length, weight = rng.uniform(1, 10, (2, n_rows))
    region = rng.choice(["north", "south", "east"], n_rows)
    signal = 2 * length + weight + 0.3 * (length - 5) * (weight - 5) + 2 * (region == "north")
    y = signal + 2 * rng.standard_t(4, n_rows)
    return pd.DataFrame({"length": length, "weight": weight, "region": region, "y": y}).round(3)


def appended(rows):
    return pd.concat([make_table(), rows], ignore_index=True)


class Lab(Project):
    """Its methods need the project to be the working directory."""

    def create(self):
        self.git("init", "--quiet", "--initial-branch=main")
        shutil.copytree(ROOT / "stages", self / "stages", ignore=shutil.ignore_patterns("*.pyc"))
        shutil.copy(ROOT / ".gitignore", self.folder)
        pipeline = yaml.safe_load((ROOT / "dvc.yaml").read_text())
        del pipeline["stages"]["plot"], pipeline["plots"]
        self.write("dvc.yaml", yaml.dump(pipeline).replace("- nearline\n", "- vendor\n"))
        self.write("params.yaml", yaml.dump(PARAMS))
        self.write(".dvc/config", "[core]\n    analytics = false\n    check_update = false\n")
        self.write(".dvc/.gitignore", "/config.local\n/tmp\n/cache\n")
        self.pin(__version__)
        self.write_table(make_table())
        self.repro()
        self.commit()

    def git(self, *arguments):
        return self.run("git", *arguments).stdout.strip()

    def write(self, name, text):
        (self / name).parent.mkdir(parents=True, exist_ok=True)
        (self / name).write_text(text)

    def edit(self, name, old, new):
        text = (self / name).read_text()
        assert old in text
        self.write(name, text.replace(old, new))

    def pin(self, version):
        """A wheel without modules, which the running nearline therefore matches."""
        shutil.rmtree(self / "vendor", ignore_errors=True)
        wheel = f"vendor/nearline-{version}-py3-none-any.whl"
        self.write(wheel, "")
        zipfile.ZipFile(self / wheel, "w").close()
        self.write("requirements.txt", f"./{wheel}\n")

    def write_table(self, table):
        self.write(TABLE, table.to_csv(index=False))
        with dvc_repository() as repository:
            repository.add(TABLE)

    def derive(self, statement):
        self.write("stages/features.py", f"def add_features(table):\n {statement}\n return table\n")

    def repro(self, **settings):
        """What `dvc repro` leaves, after any change of the settings."""
        self.set(**settings)
        params = Params.load()
        entries = [
            *(("download", name) for name in params.downloads),
            ("clean",),
            *(("fit", name) for name in params.models),
            ("evaluate",),
        ]
        with pytest.MonkeyPatch.context() as patch:
            features = SimpleNamespace(**runpy.run_path("stages/features.py"))
            patch.setitem(sys.modules, "stages.features", features)
            for arguments in entries:
                patch.setattr(sys, "argv", list(arguments))
                runpy.run_path(f"stages/{arguments[0]}.py")["main"](params)
        with dvc_repository() as repository:
            repository.commit(force=True)

    def move_into_subfolder(self, monkeypatch):
        contents = [path for path in self.folder.iterdir() if path.name != ".git"]
        (self / "ml").mkdir()
        for path in contents:
            path.rename(self / "ml" / path.name)
        monkeypatch.chdir(self / "ml")
        return Lab(self / "ml")

    def gate(self, base=None, reproduce=False, accept=None):
        return Report(**json.loads(as_json(run_gate(base, reproduce=reproduce, accept=accept))))


class Report(SimpleNamespace):
    """The gate's JSON."""

    @property
    def failed(self):
        return [(c["part"], c["model"], c["metric"]) for c in self.checks if c["result"] == "fail"]

    @property
    def parts(self):
        return list(dict.fromkeys(check["part"] for check in self.checks))

    @property
    def said(self):
        return "\n".join([*self.notes, *(check["reason"] for check in self.checks)])

    def check(self, part, model, metric="rmse"):
        wanted = (part, model, metric)
        return next(c for c in self.checks if (c["part"], c["model"], c["metric"]) == wanted)


@pytest.fixture(scope="session")
def first_lab(tmp_path_factory):
    lab = Lab(tmp_path_factory.mktemp("lab"))
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(lab.folder)
        lab.create()
    return lab


@pytest.fixture
def lab(first_lab, tmp_path, monkeypatch):
    """A copy of the project, with one commit on main, as the working directory."""
    shutil.copytree(first_lab.folder, tmp_path / "project")
    monkeypatch.chdir(tmp_path / "project")
    return Lab(tmp_path / "project")
