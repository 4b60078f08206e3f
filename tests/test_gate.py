"""The gate, on real git histories."""

import json
import re

import pytest

from nearline.gate import render
from nearline.gate.history import Snapshot
from nearline.gate.judge import Check, Judgement, judge
from nearline.settings.params import Params
from tests.support import ROOT, Project, clean_iris, fit, fold_scores

MODELS = Params((ROOT / "params.yaml").read_bytes()).models


def snapshot(models=MODELS, gate=None, **settings):
    """The results of a run, computed in this process."""
    dataset, summary = clean_iris(**settings)
    results = {name: fit(dataset, **entry).validation for name, entry in models.items()}
    metrics = {name: {"cv": result.cv} for name, result in results.items()}
    params = Params(json.dumps({"models": models, "gate": gate}))
    return Snapshot(params, metrics, fold_scores(dataset.sample, dataset.folds, results), summary)


def failures(old, new):
    return [(c.model, c.metric) for c in judge("base", old, new).checks if c.result == "fail"]


def ols(*features):
    return {"ols": {"kind": "ols", "features": list(features) or None}}


@pytest.mark.parametrize("dropped", ["sepal_length", "petal_width", "class"])
def test_dropping_a_useful_feature_fails(dropped):
    kept = {"sepal_length", "petal_length", "petal_width", "class"} - {dropped}
    check = judge("base", snapshot(ols()), snapshot(ols(*sorted(kept)))).checks[0]
    assert (check.metric, check.result) == ("rmse", "fail")
    assert 0.07 < check.change < 0.14
    assert sum(check.interval) / 2 == pytest.approx(check.change, abs=0.01)


def test_another_seed_passes_but_is_not_like_for_like():
    old = snapshot()
    judgements = [judge("base", old, snapshot(split={"seed": seed})) for seed in range(1, 21)]
    assert sum(one.passed for one in judgements) >= 19
    assert not any(one.like_for_like or one.checks[0].interval for one in judgements)


def test_the_limits_in_force_are_the_base_s():
    slightly_worse, loose = ols("sepal_length", "petal_width", "class"), {"tolerance": 9}
    assert failures(snapshot(ols()), snapshot(slightly_worse)) == []
    assert failures(snapshot(ols()), snapshot(ols("class"), loose))
    assert not failures(snapshot(ols(), loose), snapshot(ols("class")))
    for gate, metric in (
        ({"metrics": {"r2": {"tolerance": 0}}}, "r2"),
        ({"models": {"ols": {"rmse": {"limit": 0.2755}}}}, "rmse"),
        ({"metrics": {"r2": {"limit": 0.595}}}, "r2"),
    ):
        assert failures(snapshot(ols(), gate), snapshot(slightly_worse)) == [("ols", metric)]
        assert failures(snapshot(slightly_worse, gate), snapshot(ols())) == []


def test_a_new_limit_must_hold_at_once():
    def limited(metric, limit):
        return snapshot(ols(), {"metrics": {metric: {"limit": limit}}})

    assert failures(snapshot(ols()), limited("rmse", 0.2)) == [("ols", "rmse")]
    assert failures(snapshot(ols()), limited("rmse", 0.3)) == []
    assert "no accuracy" in judge("base", snapshot(ols()), limited("accuracy", 0.9)).notes[0]


def test_class_targets_are_judged_by_accuracy_and_r2():
    old, new = (snapshot(models, target="class") for models in (ols(), ols("sepal_width")))
    assert failures(old, new) == [("ols", "accuracy"), ("ols", "r2")]


def test_a_changed_target_or_a_removed_model_fails_and_a_new_model_passes():
    assert ("all", "target") in failures(snapshot(ols()), snapshot(ols(), target="petal_width"))
    assert failures(snapshot(), snapshot(ols())) == [("line", "rmse"), ("knn", "rmse")]
    assert failures(snapshot(ols()), snapshot()) == []


def test_names_stay_text_in_markdown():
    name = "a|b <img src=x> `c` @team [d](e)"
    checks = [Check("_m_", "target", "y", name, "fail", "target changed")]
    markdown = render.as_markdown(Judgement("abc", False, checks, [f"data.target: ```\n{name}"]))
    assert f"| ` _m_ ` | target | y | `` {name.replace('|', chr(92) + '|')} `` |" in markdown
    assert re.search(r"\n````text\n.*\n````$", markdown, re.S)


def test_a_worse_branch_fails_until_those_numbers_are_accepted(project):
    project.run("git", "switch", "--quiet", "--create", "change")
    project.set(models__knn__k=1, gate__tolerance=5)
    assert "Run `dvc repro`" in project.nearline("gate", status=2).stderr
    project.dvc("repro")
    project.commit()
    project.commit()
    table = project.nearline("gate", status=1).stdout
    assert re.search(r"knn +rmse .* \+[23]\d\.\d% +\+.* to \+.* fail", table)
    assert "models.knn.k: auto -> 1" in table

    project.nearline("gate", "--accept", "one neighbour is easier to explain")
    project.commit()
    report = json.loads(project.nearline("gate", "--json").stdout)
    assert [c["metric"] for c in report["checks"] if c["result"] == "accepted"] == ["rmse", "r2"]
    project.set(models__knn__k=2)
    project.dvc("repro")
    assert "| knn | rmse |" in project.nearline("gate", "--markdown", status=1).stdout


def test_the_base_is_found_past_a_lagging_main_and_a_moved_folder(project):
    project.run("git", "switch", "--quiet", "--create", "change")
    project.commit()
    project.run("git", "update-ref", "refs/remotes/origin/main", "HEAD")
    latest = project.run("git", "rev-parse", "HEAD").stdout[:10]
    project.set(models__knn__k=1)
    project.dvc("repro")
    contents = [path for path in project.folder.iterdir() if path.name != ".git"]
    (project / "ml").mkdir()
    for path in contents:
        path.rename(project / "ml" / path.name)
    project.commit()
    assert f"failed against {latest}" in Project(project / "ml").nearline("gate", status=1).stdout


def test_on_a_clean_main_the_base_is_the_parent(project):
    assert "before the pipeline existed" in project.nearline("gate").stdout
    parent = project.run("git", "rev-parse", "HEAD").stdout[:10]
    with (project / "params.yaml").open("a") as file:
        file.write("# a comment\n")
    project.commit()
    assert f"Gate passed against {parent}" in project.nearline("gate").stdout


def test_a_base_from_before_the_pipeline_passes(project):
    tree = project.run("git", "hash-object", "-w", "-t", "tree", "/dev/null").stdout.strip()
    empty = project.run("git", "commit-tree", tree, "-m", "empty").stdout.strip()
    assert "before the pipeline existed" in project.nearline("gate", empty).stdout


def test_a_hand_edited_score_is_caught_and_cannot_be_accepted(project):
    metrics = project.json("metrics/metrics.json")
    metrics["knn"]["cv"]["rmse"] *= 1 - 1e-7
    (project / "metrics/metrics.json").write_text(json.dumps(metrics))
    for name, old, new in (
        ("comparison.json", "Too close to call", "A clear win"),
        ("coefficients.csv", "-0.0572682338", "0.0572682338"),
    ):
        path = project / "metrics" / name
        path.write_text(path.read_text().replace(old, new))
    project.dvc("commit", "--force")
    project.commit()
    done = project.nearline("gate", "--reproduce", "--accept", "trust me", status=1)
    listed = re.findall(r"^  (.*?) is .* when recomputed$", done.stdout, re.M)
    assert listed == ["knn.cv.rmse", "verdict", "line: sepal_length (estimate)"]
    assert not (project / "gate-accepted.json").exists()


def test_it_fails_closed(project, tmp_path):
    assert "unknown revision 'nope'" in project.nearline("gate", "nope", status=2).stderr
    path = project / "metrics/metrics.json"
    good = path.read_text()
    for content in ("{}", good[:50], good.replace("0.2613505649", "NaN"), good.replace("r2", "r3")):
        path.write_text(content)
        report = json.loads(project.nearline("gate", "--json", status=2).stdout)
        assert "dvc repro --force" in report["error"]
    project.commit()
    path.write_text(good)
    assert re.search("lacks .* base itself .*~1", project.nearline("gate", "HEAD", status=2).stderr)
    path.unlink()
    assert "is missing" in project.nearline("gate", "HEAD~1", status=2).stderr
    project.run("git", "clone", "-q", "--depth=1", project.folder.as_uri(), tmp_path / "shallow")
    assert "--unshallow" in Project(tmp_path / "shallow").nearline("gate", status=2).stderr


def test_a_frozen_stage_or_deleted_results_cannot_slip_through(project):
    project.run("git", "rm", "--quiet", "-r", "--cached", "dvc.lock", "metrics")
    project.run("git", "commit", "--quiet", "--message", "delete the results")
    assert "is missing at" in project.nearline("gate", "HEAD", status=2).stderr
    project.dvc("freeze", "evaluate")
    assert "dvc unfreeze" in project.nearline("gate", "HEAD~1", status=2).stderr
