import errno
import re

import pandas as pd
import pytest
import yaml

from nearline import __version__
from nearline.project import create
from nearline.settings.params import Params
from tests.support import Project, command


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path: path.read_bytes() for path in files if ".git" not in path.parts}


@pytest.fixture
def repository(tmp_path):
    """A user's own, with files that a project has too, and rules that would hide its files."""
    own = Project(tmp_path / "own")
    own.folder.mkdir()
    own.run("git", "init", "--quiet", "--initial-branch=main")
    (own / "README.md").write_text("mine\n")
    (own / ".gitignore").write_text("vendor/\n*.whl\ndata/\n")
    (own / ".gitattributes").write_text("*.bat eol=crlf\n")
    own.commit()
    return own


def test_a_project_is_a_few_files_and_names_nearline_only_by_path(tmp_path):
    command("init", tmp_path / "iris")
    project = Project(tmp_path / "iris")
    tracked = project.run("git", "ls-tree", "-r", "--name-only", "HEAD").stdout.split()
    assert len(tracked) <= 22
    assert project.dirty() == ""
    wheel = f"vendor/nearline-{__version__}-py3-none-any.whl"
    assert wheel in tracked
    assert re.findall(r"(?m)^[^#\n]*nearline.*", (project / "requirements.txt").read_text()) == [
        f"./{wheel}"
    ]


def test_init_overwrites_nothing_and_leaves_nothing_after_an_error(pay, tmp_path):
    (tmp_path / "taken").mkdir()
    (tmp_path / "taken/README.md").write_text("mine")
    assert "already has README.md" in command("init", tmp_path / "taken", status=2)[1]
    assert list(contents(tmp_path / "taken").values()) == [b"mine"]
    new = ["init", tmp_path / "new", "--data", pay]
    assert "Did you mean 'pay'" in command(*new, "--target", "pays", status=2)[1]
    assert "--target" in command(*new, status=2)[1]
    assert not (tmp_path / "new").exists()


@pytest.mark.parametrize("failing", ["params.yaml", "dvc.yaml"])
@pytest.mark.parametrize("place", ["new/er", "own"])
def test_a_full_disk_leaves_everything_as_it_was(repository, tmp_path, monkeypatch, place, failing):
    before, write = contents(tmp_path), create.write_bytes

    def write_until_full(path, content):
        if path.name == failing:
            raise OSError(errno.ENOSPC, "No space left on device")
        write(path, content)

    with monkeypatch.context() as patch:
        patch.setattr(create, "write_bytes", write_until_full)
        assert "No space left" in command("init", tmp_path / place, status=2)[1]
    assert contents(tmp_path) == before
    assert list(tmp_path.iterdir()) == [repository.folder]
    command("init", tmp_path / place)
    assert (tmp_path / place / "dvc.yaml").exists()


def test_what_a_killed_init_left_is_no_obstacle(tmp_path):
    command("init", tmp_path / "new")
    whole = contents(tmp_path)
    assert "already has dvc.yaml" in command("init", tmp_path / "new", status=2)[1]
    for name in ("dvc.yaml", "stages/fit.py"):
        (tmp_path / "new" / name).unlink()
    command("init", tmp_path / "new")
    assert contents(tmp_path) == whole


def test_at_the_top_of_a_repository_its_files_and_history_are_kept(repository):
    said = command("init", repository.folder)[0]
    assert "README.md" in said
    assert "not committed yet" in said
    assert (repository / "README.md").read_text() == "mine\n"
    assert repository.run("git", "rev-list", "--count", "HEAD").stdout == "1\n"
    assert repository.run("git", "check-attr", "eol", "a.bat").stdout.endswith("crlf\n")
    repository.run("git", "check-ignore", "other.whl")
    repository.run("git", "check-ignore", "table.csv")
    repository.commit()
    tracked = repository.run("git", "ls-files", "data", "vendor").stdout
    assert re.fullmatch(r"data/README.md\nvendor/.*\.whl\n", tracked)


def test_it_names_files_that_the_repository_would_not_commit(repository):
    (repository / ".gitignore").write_text("Makefile\n")
    assert "Your repository ignores Makefile," in command("init", repository / "sub")[0]


def test_in_a_subfolder_it_says_how_to_install_the_workflow(repository):
    project = Project(repository / "team/pay: 1")
    said = command("init", project.folder)[0]
    assert not (project / ".git").exists()
    project.run("sh", "-ec", re.search("mkdir .*", said)[0])
    (workflow,) = (repository / ".github/workflows").iterdir()
    assert yaml.safe_load(workflow.read_text())["env"]["PROJECT"] == "team/pay: 1"
    project.run("make", "repository")
    assert not (project / ".git").exists()


def test_a_folder_that_no_repository_tracks_gets_its_own(repository):
    project = Project(repository / "vendor/scratch")
    command("init", project.folder)
    (project / ".git").rename(repository / "set aside")
    project.run("make", "repository")
    assert (project / ".git").is_dir()


def test_a_table_inside_the_new_project_stays_out_of_git(pay, tmp_path):
    table = pay.rename(tmp_path / "patients [1]")
    command("init", tmp_path, "--data", table, "--target", "pay")
    assert Project(tmp_path).dirty() == ""


def test_a_folder_of_parquet_files_and_the_reading_options(tmp_path, rng):
    (tmp_path / "parts").mkdir()
    for part in "ab":
        table = pd.DataFrame(rng.normal(size=(30, 3)), columns=["2024-01-31", "no", "y"])
        table.to_parquet(tmp_path / f"parts/{part}.parquet")
    options = ["--numeric", "2024-01-31", "--missing-values", "no=-9.99", "--target", "y"]
    said = command("init", tmp_path / "new", "--data", tmp_path / "parts", *options)[0]
    assert "60 of 60 rows" in said
    params = Params((tmp_path / "new/params.yaml").read_bytes())
    assert params.raw["data"]["numeric"] == ["2024-01-31"]  # text: a date would stop DVC
    assert params.data.missing_values == {"no": ["-9.99"]}
    assert (tmp_path / "new/data/raw/parts.dvc").exists()
    assert (tmp_path / "new" / params.data.path / "b.parquet").exists()
