import re
import sys
import zipfile

import numpy as np
import pandas as pd
import pytest

from tests.support import Project


@pytest.fixture
def table(tmp_path, rng):
    table = pd.DataFrame(
        {"Id": range(60), "size": rng.normal(size=60), "shop": ["a", "b", "c"] * 20}
    )
    table["sold"] = pd.date_range("2024-01-01", periods=60)
    table["price"] = 3 * table["size"] + rng.normal(size=60)
    table.to_csv(tmp_path / "my $tablé.csv", sep=";", decimal=",", index=False)
    return table


def install(requirement, folder):
    """Into a folder of its own, from which Python takes it ahead of the checkout."""
    options = ["--quiet", "--no-deps", "--no-index", "--no-build-isolation", "--target", folder]
    Project(folder.parent).run("python", "-m", "pip", "install", *options, requirement)
    return {"PYTHONPATH": str(folder)}


def make(project, *arguments, **options):
    """Run make with this environment standing in for the one that it would build."""
    if not (project / ".venv").exists():
        (project / ".venv/bin").mkdir(parents=True)
        for name, command in (("python", ""), ("dvc", "-m dvc")):
            (project / ".venv/bin" / name).write_text(
                f'#!/bin/sh\nexec "{sys.executable}" {command} "$@"\n'
            )
            (project / ".venv/bin" / name).chmod(0o755)
        (project / ".venv/requirements.done").touch()
    return project.run("make", *arguments, **options)


def test_from_a_wheel_to_a_gated_clone_with_a_remote(source, table, tmp_path):
    outside = Project(tmp_path)
    Project(source).run("python", "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path)
    (wheel,) = tmp_path.glob("*.whl")
    tops = {name.split("/")[0].split("-")[0] for name in zipfile.ZipFile(wheel).namelist()}
    assert tops == {"nearline"}
    installed = install(wheel, tmp_path / "site")
    arguments = ["init", "mine", "--data", "my $tablé.csv", "--target", "Price"]
    said = outside.run(tmp_path / "site/bin/nearline", *arguments, **installed).stdout
    assert "set split.time: sold" in said

    project = Project(tmp_path / "mine")
    assert "set split.time: sold" in " ".join(project.dvc("repro").stdout.split())
    assert "# the column to predict" in (project / "params.yaml").read_text()
    assert "mine" in project.run("python", "-c", "import nearline; print(nearline.__file__)").stdout
    metrics = project.json("metrics/metrics.json")
    assert set(metrics) == {"ols", "ridge", "knn", "baseline"}
    X = np.c_[table["size"], pd.get_dummies(table.shop)]
    residual = np.linalg.lstsq(X, table.price)[1][0]
    assert metrics["ols"]["train"]["rmse"] == pytest.approx((residual / 60) ** 0.5)

    project.dvc("remote", "add", "--default", "storage", tmp_path / "remote")
    project.dvc("push")
    project.commit()
    assert project.run("git", "ls-files", "-z", "data").stdout == "data/raw/my__tablé.csv.dvc\0"
    project.run("git", "clone", "--quiet", ".", tmp_path / "clone")
    clone = Project(tmp_path / "clone")
    workflow = (clone / ".github/workflows/gate.yml").read_text()
    for command in re.findall(r"run: make ([^|\n]+)", workflow):
        output = make(clone, *command.split(), BASE="HEAD").stdout
    assert output.startswith("### Gate passed")

    # The documented upgrade, with the same version, must change nothing.
    steps = re.search(
        r"```sh\n(nearline init.*?)make\n", (project / "README.md").read_text(), re.S
    )[1]
    project.run("sh", "-ec", f"{tmp_path}/site/bin/{steps}", **installed)
    assert project.dirty() == ""


def test_from_a_git_url_with_iris(reproduced, tmp_path):
    installed = install(f"git+{reproduced.folder.as_uri()}", tmp_path / "site")
    Project(tmp_path).run(tmp_path / "site/bin/nearline", "init", "iris", **installed)
    project = Project(tmp_path / "iris")
    make(project)
    metrics = project.json("metrics/metrics.json")
    assert metrics.pop("ridge")["cv"]["rmse"] < 0.3
    assert metrics == reproduced.json("metrics/metrics.json")


@pytest.mark.usefixtures("table")
def test_init_overwrites_nothing_and_leaves_nothing_after_an_error(source, tmp_path):
    tool, data = Project(source), ["--data", tmp_path / "my $tablé.csv"]
    (tmp_path / "taken").mkdir()
    (tmp_path / "taken/README.md").write_text("mine")
    assert "already has README.md" in tool.nearline("init", tmp_path / "taken", status=2).stderr
    assert [path.read_text() for path in (tmp_path / "taken").iterdir()] == ["mine"]
    error = tool.nearline("init", tmp_path / "new", *data, "--target", "prise", status=2).stderr
    assert "Did you mean 'price'" in error
    assert "--target" in tool.nearline("init", tmp_path / "new", *data, status=2).stderr
    assert not (tmp_path / "new").exists()


def test_a_table_inside_the_new_project_stays_out_of_git(source, table, tmp_path):
    (tmp_path / "here").mkdir()
    table.to_csv(tmp_path / "here/patients [1]", index=False)
    Project(source).nearline(
        "init", tmp_path / "here", "--data", tmp_path / "here/patients [1]", "--target", "price"
    )
    project = Project(tmp_path / "here")
    assert project.dirty() == ""
    assert "another table" in project.nearline("init", "../iris", status=2).stderr
