"""A project made by init, from its first run to a gated clone."""

import json
import re
import sys

import numpy as np
import pandas as pd
import pytest

from tests.project.conftest import PEOPLE
from tests.support import Project, command


def make(project, *arguments, **options):
    """Run make with this environment standing in for the one that it would build."""
    if not (project / ".venv").exists():
        (project / ".venv/bin").mkdir(parents=True)
        for name, module in (("python", ""), ("dvc", "-m dvc")):
            (project / ".venv/bin" / name).write_text(
                f'#!/bin/sh\nexec "{sys.executable}" {module} "$@"\n'
            )
            (project / ".venv/bin" / name).chmod(0o755)
        (project / ".venv/requirements.done").touch()
    return project.run("make", *arguments, **options)


def test_in_a_subfolder_with_experiments_a_remote_and_nothing_private_in_git(pay, tmp_path):
    top, project = Project(tmp_path / "top"), Project(tmp_path / "top/pay")
    Project(tmp_path).run("git", "init", "--quiet", "--initial-branch=main", top.folder)
    command("init", project.folder, "--data", pay, "--target", "Pay")
    assert "# the column to predict" in (project / "params.yaml").read_text()
    project.set(split__repeats=1, models__hybrid=...)
    make(project)
    assert not (project / ".git").exists()
    table = pd.read_csv(pay, sep=";", decimal=",")
    residual = np.linalg.lstsq(np.c_[table.hours, pd.get_dummies(table.person)], table.pay)[1][0]
    rmse = project.json("metrics/metrics.json")["ols"]["train"]["rmse"]
    assert rmse == pytest.approx((residual / 60) ** 0.5)
    assert PEOPLE[0] in (project / "metrics/coefficients.csv").read_text()
    project.dvc("remote", "add", "--default", "storage", tmp_path / "remote")
    project.dvc("push", "data/raw/my__tablé.csv.dvc")
    project.commit()

    picture = (project / "plots/figures/scores.png").read_bytes()
    project.dvc("exp", "run", "--queue", "--name", "far", "-S", "models.knn.k=40")
    project.dvc("exp", "run", "--run-all")
    plots = json.loads(project.dvc("plots", "diff", "HEAD", "far", "--json", "--split").stdout)
    assert not plots.get("errors")
    assert len(plots["data"]["plots/figures/scores.png"]) == 2
    project.dvc("exp", "apply", "far")
    assert (project / "plots/figures/scores.png").read_bytes() != picture

    revisions = top.run("git", "rev-list", "--all").stdout.split()
    assert len(revisions) > 1
    top.run("git", "grep", "-E", "|".join(PEOPLE), *revisions, status=1)
    ever = top.run("git", "log", "--all", "--name-only", "--format=").stdout
    assert not re.search(r"\.(png|html|parquet|npz)$|coefficients|models\.json", ever, re.M)

    top.run("git", "clone", "--quiet", ".", tmp_path / "clone")
    clone = Project(tmp_path / "clone/pay")
    workflow = (clone / ".github/workflows/gate.yml").read_text()
    for arguments in re.findall(r"run: make ([^|\n]+)", workflow):
        output = make(clone, *arguments.split(), BASE="HEAD").stdout
    assert output.startswith("### Gate passed")
