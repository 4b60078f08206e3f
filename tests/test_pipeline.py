"""The pipeline, driven through real dvc and git."""

import json
import os
import re
import signal
import subprocess
import sys
import time

import pandas as pd
import pytest

from tests.support import IRIS, ROOT, Project, environment


def stages_run(done):
    return re.findall(r"Running stage '(.+)'", done.stdout)


def flat_metrics(project):
    return pd.json_normalize(project.json("metrics/metrics.json")).iloc[0].to_dict()


def test_known_answers(reproduced):
    metrics = reproduced.json("metrics/metrics.json")
    assert metrics["line"]["train"] == {"rmse": 0.4295542152, "r2": 0.01196163283}
    assert metrics["ols"]["train"] == {"rmse": 0.2613505649, "r2": 0.6342496709}
    terms = pd.read_csv(reproduced / "metrics/coefficients.csv")
    assert " ".join(terms.columns) == "model term estimate std_error t p ci_low ci_high"
    assert list(terms.estimate[:2]) == [3.388637379, -0.0572682338]


def test_the_committed_metrics_hold_on_this_machine(reproduced):
    assert flat_metrics(reproduced) == pytest.approx(flat_metrics(Project(ROOT)), rel=1e-8)


def test_a_second_run_does_nothing_and_git_holds_no_rows_or_paths(project):
    assert stages_run(project.dvc("repro")) == []
    assert (project / "data/raw/iris.data").read_bytes() == IRIS.read_bytes()
    tracked = project.run("git", "ls-files").stdout.split()
    results = {
        name for name in tracked if name.startswith(("data/", "models/", "metrics/", "plots/"))
    }
    assert results == {
        "data/README.md",
        *(f"metrics/{name}.json" for name in ("comparison", "data", "folds", "metrics")),
        *("plots/by_model.json", "plots/series/error_by_k.csv", "plots/series/fold_scores.csv"),
    }
    project.run("git", "grep", "Iris-", "--", "metrics", "plots", "dvc.lock", status=1)
    for folder in (project.folder.parents[1], sys.prefix):
        project.run("git", "grep", "--fixed-strings", folder, status=1)
    assert sum(path.stat().st_size for path in (project / "plots/figures").iterdir()) < 500_000


def test_a_fresh_clone_on_one_thread_reproduces_every_byte(reproduced, tmp_path):
    reproduced.run("git", "clone", "--quiet", ".", tmp_path / "clone")
    clone = Project(tmp_path / "clone")
    done = clone.dvc("repro", OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
    assert {"clean", "fit@ols", "fit@knn", "plot"} < set(stages_run(done))
    assert re.search(r"line +0\.4361 ", done.stdout)
    assert clone.dirty() == ""  # dvc.lock among them, which has the hash of every cached file


def test_changing_k_refits_only_knn_and_shows_in_the_diffs(project):
    project.set(models__knn__k=3)
    assert stages_run(project.dvc("repro")) == ["check", "fit@knn", "evaluate", "plot"]
    changed = json.loads(project.dvc("metrics", "diff", "--json").stdout)["metrics/metrics.json"]
    assert {key.split(".")[0] for key in changed} == {"knn"}
    assert re.search(r"models.knn.k +auto +3", project.dvc("params", "diff").stdout)
    plots = json.loads(project.dvc("plots", "diff", "--json", "--split").stdout)
    assert not plots.get("errors")
    assert len(plots["data"]["plots/figures/model_knn.png"]) == 2
    assert plots["data"]["plots/series/fold_scores.csv"][0]["revisions"] == ["workspace", "HEAD"]


def test_adding_and_removing_a_model_leaves_nothing_stale(project, tmp_path):
    project.set(models__line=..., models__shrunk={"kind": "ridge"})
    assert stages_run(project.dvc("repro")) == ["check", "fit@shrunk", "evaluate", "plot"]
    project.commit()
    assert sorted(os.listdir(project / "models")) == ["knn", "ols", "shrunk"]
    project.run(
        "git", "grep", "--word-regexp", "line", "dvc.lock", "metrics", "plots/series", status=1
    )
    assert not list((project / "plots/figures").glob("*line*"))
    project.run("git", "clone", "--quiet", ".", tmp_path / "clone")
    clone = Project(tmp_path / "clone")
    clone.dvc("repro")
    assert clone.dirty() == ""


@pytest.mark.parametrize("changed", ["nearline/maths/matrix.py", "requirements.txt"])
def test_a_change_to_the_code_makes_the_results_stale(project, changed):
    with (project / changed).open("a") as file:
        file.write("# changed\n")
    assert {"clean", "fit@ols", "plot"} < set(json.loads(project.dvc("status", "--json").stdout))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"models__knn__k": 200}, "models.knn.k is 200, but there are only 150 training rows"),
        ({"models__line__features": ["sepal_lenght"]}, "models.line.features: .* 'sepal_length'"),
        ({"models__a;touch ran": {"kind": "ols"}}, "'a;touch ran' is not a plain name"),
        ({"models__a.b": {"kind": "ols"}}, "'a.b' is not a plain name"),
    ],
)
def test_a_bad_setting_stops_the_run_with_a_message(project, change, message):
    project.set(**change)
    assert re.search(message, project.dvc("repro", status=255).text)
    assert not (project / "ran").exists()


def test_a_killed_stage_leaves_no_result_and_the_next_run_recovers(project):
    project.set(models__knn__max_k=31)
    # Stall the stage in the middle of writing its first output.
    stall = "import numpy, time\nnumpy.savez = lambda f, **_: (f.write(b'PK'), time.sleep(60))\n"
    script = project / "stages/fit.py"
    original = script.read_text()
    script.write_text(stall + original)
    command = ["python", "-m", "dvc", "repro", "--single-item", "fit@knn"]
    with subprocess.Popen(
        command, cwd=project.folder, env=environment(), start_new_session=True
    ) as run:
        deadline = time.monotonic() + 60
        while not list((project / "models/knn").glob("*.partial")):
            assert time.monotonic() < deadline
            time.sleep(0.05)
        os.killpg(run.pid, signal.SIGKILL)
    assert not list((project / "models/knn").glob("*.npz"))
    script.write_text(original)
    assert "fit@knn" in stages_run(project.dvc("repro"))
    assert flat_metrics(project)["knn.cv.rmse"] < 0.3


def test_a_table_that_git_would_commit_is_refused(project):
    (project / "mine.table").write_text("a b\n" + "".join(f"{i} {i**2 % 7}\n" for i in range(20)))
    project.set(data__path="mine.table", downloads={})
    assert "Run `dvc add mine.table`" in project.dvc("exp", "run", status=255).text
    assert project.run("git", "log", "--all", "--oneline", "--", "mine.table").stdout == ""
    assert "?? mine.table" in project.dirty()

    project.dvc("add", "mine.table")
    message = project.dvc("repro", status=255).text
    assert all(edit in message for edit in ("data.columns: null", "data.target", "models.line"))
    project.set(data__columns=None, data__target="b", models__line=...)
    project.dvc("repro")
    assert "iris" not in (project / "dvc.lock").read_text()
