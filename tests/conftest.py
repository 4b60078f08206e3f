import os
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from tests.support import IRIS, IRIS_COLUMNS, ROOT, Project, clean

os.environ["NEARLINE_OFFLINE"] = "1"
os.environ.pop("NEARLINE_SCHEDULER", None)


def pytest_collection_modifyitems(items):
    """Tests that run the pipeline go first, so that no worker starts a long one at the end."""
    items.sort(key=lambda item: "reproduced" not in item.fixturenames)


@pytest.fixture
def rng():
    return np.random.default_rng(20)


@pytest.fixture
def iris():
    return pd.read_csv(IRIS, names=IRIS_COLUMNS)


@pytest.fixture
def cleaned(tmp_path):
    def run(table, **settings):
        table.to_csv(tmp_path / "table.csv", index=False)
        return clean(tmp_path / "table.csv", **settings)

    return run


@pytest.fixture
def reference():
    folder = os.environ.get("NEARLINE_REFERENCE_DATA")
    if not folder:
        pytest.skip("NEARLINE_REFERENCE_DATA is not set")
    return Path(folder)


@pytest.fixture(scope="session")
def source(tmp_path_factory):
    """This working tree as a source archive: no .git, and nothing that git ignores."""
    folder = tmp_path_factory.mktemp("source") / "nearline"
    unwanted = {".git", ".venv", "models", "build", "dist", "dvc_plots"}

    def ignore(directory, names):
        if Path(directory) == ROOT / "data":
            return set(names) - {"README.md"}
        top = Path(directory) == ROOT
        local = {"cache", "tmp", "config.local"} if Path(directory).name == ".dvc" else set()
        caches = {name for name in names if name == "__pycache__" or name.endswith("_cache")}
        return (unwanted if top else set()) | local | caches | {"report.html"}

    shutil.copytree(ROOT, folder, ignore=ignore)
    return folder


@pytest.fixture(scope="session")
def reproduced(source, tmp_path_factory):
    """The iris project, run on this machine and committed. Tests must not change it."""
    project = Project(tmp_path_factory.mktemp("reproduced") / "project")
    shutil.copytree(source, project.folder)
    project.run("git", "init", "--quiet", "--initial-branch=main")
    project.run("python", "-m", "compileall", "-q", "nearline", "stages")
    project.output = project.dvc("repro").stdout
    project.commit()
    return project


@pytest.fixture
def project(reproduced, tmp_path):
    shutil.copytree(reproduced.folder, tmp_path / "project")
    return Project(tmp_path / "project")
