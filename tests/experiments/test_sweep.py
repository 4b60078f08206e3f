"""nearline compare, on real DVC experiments and branches."""

import json
import re
import shlex
import shutil

import pytest

from nearline.system.git import dvc_repository
from tests.lab import appended, make_table
from tests.support import command

PRODUCT = ["length:weight"]


def compare(*revisions):
    return json.loads(command("compare", "--json", *revisions)[0])


def save_experiment(lab, name, **settings):
    lab.git("checkout", "HEAD", "--", "params.yaml")
    lab.repro(**settings)
    with dvc_repository() as repository:
        repository.experiments.save(name=name)
    return lab.json("metrics/metrics.json")


def test_a_sweep_ends_with_the_command_that_keeps_its_winner(lab):
    base = lab.json("metrics/metrics.json")
    winner = save_experiment(lab, "product", models__ols__terms=PRODUCT)
    save_experiment(lab, "many", models__knn__k=150)
    save_experiment(lab, "nine", models__knn__k=9)
    shutil.move(lab / ".dvc/cache", lab / ".dvc/tmp/elsewhere")

    report = compare()
    runs = {run["name"]: run for run in report["runs"]}
    assert (report["outcome"], report["winner"]) == ("winner", "product")
    assert {name: (run["model"], run["result"]) for name, run in runs.items()} == {
        "product": ("ols", "better"),
        "many": ("knn", "worse"),
        "nine": ("knn", "unclear"),
    }
    assert runs["many"]["settings"] == {"models.knn.k": 150}
    gain = winner["ols"]["cv"]["rmse"] - base["ols"]["cv"]["rmse"]
    assert runs["product"]["score"] == winner["ols"]["cv"]["rmse"]
    assert runs["product"]["difference"] == pytest.approx(gain, rel=0.05)
    assert compare("nine", "many")["keep"] == "HEAD"
    assert "| many | ` models.knn.k=150 ` | knn |" in command("compare", "--markdown")[0]

    done = lab.nearline("compare", PYTHONPROFILEIMPORTTIME="1")
    assert " pandas\n" not in done.stderr
    assert re.search(r"\nHEAD +.*models\.knn\.k=10", done.stdout)
    shutil.move(lab / ".dvc/tmp/elsewhere", lab / ".dvc/cache")
    lab.run(*shlex.split(done.stdout.splitlines()[-1]))
    assert lab.json("metrics/metrics.json") == winner


def test_runs_on_other_rows_folds_or_targets_are_set_apart(lab):
    save_experiment(lab, "seed", split__seed=1)
    save_experiment(lab, "target", data__target="length")
    lab.derive('table["tax"] = (0.03 * table["y"]).round(2)')
    save_experiment(lab, "leak")
    lab.git("checkout", "HEAD", "--", "stages")
    lab.write_table(appended(make_table(5, seed=1)))
    lab.repro()
    report = compare()
    assert (report["runs"], report["keep"], report["command"]) == ([], "HEAD", None)
    assert {run["name"]: run["reason"] for run in report["set_apart"]} == {
        "seed": "other folds",
        "target": "another target",
        "leak": "tax gives the target away",
        "workspace": "other rows",
    }


def test_branches_and_the_workspace_are_compared_in_a_subfolder(lab, monkeypatch):
    project = lab.move_into_subfolder(monkeypatch)
    project.commit()
    assert "nothing to compare" in compare()["verdict"]
    project.set(models__ols__terms=PRODUCT)
    assert "since `dvc repro`" in compare()["set_apart"][0]["reason"]
    project.repro()
    assert compare()["winner"] == "workspace"

    project.git("switch", "--quiet", "--create", "product")
    project.commit()
    assert compare("main", "product")["command"] == "git merge product"
    assert compare("main")["runs"][0]["result"] == "worse"
    assert "is missing at" in compare("main~1")["set_apart"][0]["reason"]
    assert "'nope' is no experiment, branch or commit" in command("compare", "nope", status=2)[1]
