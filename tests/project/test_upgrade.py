import errno
import io
import re
import shutil
import tarfile

import pandas as pd
import pytest

from nearline import __version__
from nearline.project import upgrade
from tests.project.conftest import PEOPLE
from tests.support import ROOT, Project, command


@pytest.fixture
def old(tmp_path):
    """A project that 0.1.0 made and ran, on monthly pay by person."""
    with tarfile.open(ROOT / "tests/format_1/project.tar.xz") as archive:
        archive.extractall(tmp_path / "old", filter="data")
    project = Project(tmp_path / "old")
    project.run("git", "init", "--quiet", "--initial-branch=main")
    project.commit()
    return project


@pytest.fixture
def newer(source, tmp_path):
    """The environment of a later release, whose Makefile and pins differ."""
    folder = shutil.copytree(source, tmp_path / "newer")
    edit(folder / "nearline/__init__.py", __version__, "99.0")
    edit(folder / "Makefile", "PYTHON ?= python3", "PYTHON ?= python4")
    edit(folder / "requirements.txt", "\nsix==", "\nseven==")
    return {"PYTHONPATH": str(folder)}


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new, 1))


def test_a_project_from_the_first_release_becomes_a_new_one_with_its_results(old, tmp_path):
    scores, params = old.json("metrics/metrics.json"), (old / "params.yaml").read_bytes()
    predict = ("predict", "ols", "data/raw/pay.csv")
    predictions = pd.read_csv(io.StringIO(old.nearline(*predict).stdout)).prediction
    old.run("git", "grep", PEOPLE[0])

    assert "history still holds them" in command("upgrade", old.folder)[0]
    assert (old / "params.yaml").read_bytes() == params
    assert not (old / "nearline").exists()
    command("init", tmp_path / "new")
    for name in Project(tmp_path / "new").run("git", "ls-files").stdout.split():
        if name != "params.yaml":
            assert (old / name).read_bytes() == (tmp_path / "new" / name).read_bytes(), name
    now = pd.read_csv(io.StringIO(old.nearline(*predict).stdout)).prediction
    assert now.tolist() == pytest.approx(predictions.tolist(), rel=1e-12)

    old.dvc("repro")
    old.commit()
    old.run("git", "grep", "-E", "|".join(PEOPLE), status=1)
    assert old.run("git", "ls-files", "plots/figures").stdout == ""
    assert not list((old / "models").glob("*/result.npz"))
    for model in ("ols", "ridge", "knn"):
        assert old.json("metrics/metrics.json")[model]["cv"] == pytest.approx(scores[model]["cv"])
    assert "already pins" in command("upgrade", old.folder)[0]
    assert old.dirty() == ""


def test_edited_files_stay_and_the_printed_steps_finish_the_move(old):
    edit(old / "dvc.yaml", "\nplots:", "\n  mine:\n    cmd: echo mine\n\nplots:")
    edit(old / "nearline/models/knn.py", "\n", "\n# mine\n")
    edit(old / "requirements.txt", "\nsix==", "\ndvc-s3==3\nsix==")
    edit(old / ".gitignore", "/build/", "/build/\n/secret")
    (old / "stages/mine.py").write_text("mine")
    (old / ".github/workflows/gate.yml").unlink()
    pipeline = (old / "dvc.yaml").read_text()

    said = command("upgrade", old.folder)[0]
    assert (old / "dvc.yaml").read_text() == pipeline
    assert "+      - vendor" in said
    assert "You edited or added nearline/models/knn.py." in said
    assert "# mine" in (old / "nearline/models/knn.py").read_text()
    assert (old / "stages/mine.py").exists()
    assert not (old / ".github/workflows/gate.yml").exists()
    assert {"dvc-s3==3", f"./vendor/nearline-{__version__}-py3-none-any.whl"} < set(
        (old / "requirements.txt").read_text().splitlines()
    )
    for ignored in ("secret", "metrics/coefficients.csv"):
        old.run("git", "check-ignore", ignored)

    assert "dvc.yaml.upgraded has yet" in command("upgrade", old.folder)[0]
    old.run("sh", "-ec", "\n".join(re.findall(r"(?m)^  ((?:mv|rm) .*)", said)))
    assert not (old / "nearline").exists()
    assert "echo mine" in (old / "dvc.yaml").read_text()
    assert "nearline/" not in (old / "dvc.yaml").read_text()


def test_a_failure_half_way_changes_nothing(old, monkeypatch):
    write = upgrade.write_bytes

    def write_until_full(path, content):
        if path.name == "requirements.txt":
            raise OSError(errno.ENOSPC, "No space left on device")
        write(path, content)

    monkeypatch.setattr(upgrade, "write_bytes", write_until_full)
    command("upgrade", old.folder, status=2)
    assert old.dirty() == ""


def test_a_newer_nearline_stops_until_it_upgrades_and_the_older_then_stops(newer, tmp_path):
    project, check = Project(tmp_path / "iris"), ("python", "-m", "stages.check")
    command("init", project.folder)
    (project / "stages/features.py").write_text("mine")
    refusal = project.run(*check, status=2, **newer).stderr
    assert f"pins nearline {__version__}, but 99.0 is running" in refusal

    project.nearline("upgrade", **newer)
    project.run(*check, **newer)
    assert [path.name for path in (project / "vendor").iterdir()] == [
        "nearline-99.0-py3-none-any.whl"
    ]
    assert "python4" in (project / "Makefile").read_text()
    pins = (project / "requirements.txt").read_text()
    assert re.findall(r"(?m)^(six|seven)==|-([\d.]+)-py3", pins) == [("seven", ""), ("", "99.0")]
    assert (project / "stages/features.py").read_text() == "mine"

    project.run(*check, status=2)
    assert f"the older {__version__} is running" in command("upgrade", project.folder, status=2)[1]


def test_another_build_of_the_same_version_stops_too(source, tmp_path):
    command("init", tmp_path / "iris")
    other = shutil.copytree(source / "nearline", tmp_path / "site/nearline")
    edit(other / "maths/matrix.py", "\n", "\n# changed\n")
    check = ("python", "-m", "stages.check")
    done = Project(tmp_path / "iris").run(*check, status=2, PYTHONPATH=str(other.parent))
    assert "another build of it is running" in done.stderr


def test_it_refuses_a_checkout_and_a_folder_with_no_project(source, tmp_path):
    assert "git pull" in command("upgrade", source, status=2)[1]
    assert "no project" in command("upgrade", tmp_path, status=2)[1]
    assert not list(tmp_path.iterdir())
