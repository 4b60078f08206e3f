import pytest

from nearline import NearlineError
from nearline.project.pull import pull_missing_tables
from tests.support import Project


def repository(folder):
    folder.mkdir()
    project = Project(folder)
    project.run("git", "init", "--quiet")
    (project / ".dvc").mkdir()
    (project / ".dvc/.gitignore").write_text("/tmp\n/cache\n")
    return project


def enter_a_clone(project, folder, monkeypatch):
    project.commit()
    project.run("git", "clone", "--quiet", ".", folder)
    monkeypatch.chdir(folder)
    return Project(folder)


def test_an_imported_url_comes_from_its_source_unless_that_changed(tmp_path, monkeypatch):
    source = tmp_path / "source.csv"
    source.write_text("pinned")
    project = repository(tmp_path / "project")
    project.dvc("import-url", source, "tablé 1.csv")
    clone = enter_a_clone(project, tmp_path / "clone", monkeypatch)

    source.write_text("moved on")
    with pytest.raises(NearlineError, match="has changed since it was imported"):
        pull_missing_tables()
    assert not (clone / "tablé 1.csv").exists()
    assert clone.dirty() == ""

    source.write_text("pinned")
    pull_missing_tables()
    assert (clone / "tablé 1.csv").read_text() == "pinned"
    assert clone.dirty() == ""


def test_an_import_comes_at_its_pinned_commit(tmp_path, monkeypatch):
    registry = repository(tmp_path / "registry")
    (registry / "table.csv").write_text("pinned")
    registry.commit()
    project = repository(tmp_path / "project")
    project.dvc("import", registry.folder, "table.csv")
    (registry / "table.csv").write_text("moved on")
    registry.commit()
    clone = enter_a_clone(project, tmp_path / "clone", monkeypatch)
    pull_missing_tables()
    assert (clone / "table.csv").read_text() == "pinned"


def test_without_a_remote_it_says_how_to_add_one_and_never_replaces_a_table(tmp_path, monkeypatch):
    project = repository(tmp_path / "project")
    (project / "table.csv.dvc").write_text(f"outs:\n- {{md5: {'a' * 32}, path: table.csv}}\n")
    clone = enter_a_clone(project, tmp_path / "clone", monkeypatch)
    with pytest.raises(NearlineError, match="dvc remote add --default"):
        pull_missing_tables()
    (clone / "table.csv").write_text("edited")
    pull_missing_tables()
    assert (clone / "table.csv").read_text() == "edited"
