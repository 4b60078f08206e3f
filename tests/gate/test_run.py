"""Finding the base, refusing what cannot be judged, accepting and reproducing."""

import json
import re
import shutil

import pytest

from nearline.system.git import dvc_repository
from tests.lab import TABLE, Lab, appended, make_table
from tests.support import command


def refusal(*arguments):
    report = json.loads(command("gate", "--json", *arguments, status=2)[0])
    assert report["result"] == "cannot judge"
    return report["error"]


def test_a_worse_branch_fails_until_those_numbers_are_accepted(lab):
    lab.git("switch", "--quiet", "--create", "change")
    lab.set(models__knn__k=1, gate__tolerance=5)
    assert "Run `dvc repro`" in refusal()
    lab.repro()
    lab.commit()
    lab.commit()
    done = lab.nearline("gate", status=1, PYTHONPROFILEIMPORTTIME="1")
    assert re.search(r"change +knn +rmse .* \+\d\d\.\d% +\+.* to \+.* fail", done.stdout)
    assert "models.knn.k: 10 -> 1" in done.stdout
    assert " pandas\n" not in done.stderr

    lab.gate(accept="one neighbour is easier to explain")
    lab.commit()
    report = lab.gate()
    assert [c["metric"] for c in report.checks if c["result"] == "accepted"] == ["rmse", "r2"]
    assert {"base", "like_for_like", "changes", "mismatches", "notes"} <= vars(report).keys()
    lab.repro(models__knn__k=100)
    assert lab.gate().result == "fail"


def test_the_base_is_found_past_a_lagging_main_and_a_moved_folder(lab, monkeypatch):
    lab.git("switch", "--quiet", "--create", "change")
    lab.commit()
    lab.git("update-ref", "refs/remotes/origin/main", "HEAD")
    latest = lab.git("rev-parse", "HEAD")
    lab.repro(models__knn__k=1)
    moved = lab.move_into_subfolder(monkeypatch)
    lab.commit()
    report = moved.gate()
    assert (report.result, report.base) == ("fail", latest)


def test_a_project_in_a_subfolder_gets_its_base_s_table_from_the_remote(lab, monkeypatch, tmp_path):
    lab.git("branch", "--move", "master")
    project = lab.move_into_subfolder(monkeypatch)
    project.write(
        ".dvc/config.local", f"[core]\nremote = r\n['remote \"r\"']\nurl = {tmp_path}/r\n"
    )
    project.commit()
    with dvc_repository() as repository:
        repository.push()
    shutil.rmtree(project / ".dvc/cache")
    project.write_table(appended(make_table(40, seed=1)))
    project.derive('table = table.drop(columns="weight")')
    project.repro()
    report = project.gate()
    assert report.parts == ["code", "data", "change"]
    assert {part for part, _, _ in report.failed} == {"change"}


def test_on_a_clean_main_the_base_is_the_parent(lab):
    assert "before the pipeline existed" in lab.gate().said
    parent = lab.git("rev-parse", "HEAD")
    lab.commit()
    assert lab.gate().base == parent
    tree = lab.git("hash-object", "-w", "-t", "tree", "/dev/null")
    assert "before the pipeline existed" in lab.gate(lab.git("commit-tree", tree, "-m", "0")).said


def test_a_nested_repository_without_history_does_not_pass(lab):
    lab.git("init", "--quiet", lab.folder.parent)
    assert "hides the history" in refusal()
    (lab.folder.parent / ".gitignore").write_text("/project/\n")
    assert lab.gate().result == "pass"


def test_a_hand_edited_score_is_caught_and_cannot_be_accepted(lab):
    metrics = lab.json("metrics/metrics.json")
    metrics["knn"]["cv"]["rmse"] *= 1 - 1e-7
    lab.write("metrics/metrics.json", json.dumps(metrics))
    lab.edit("metrics/comparison.json", '"verdict": "', '"verdict": "A clear win. ')
    with dvc_repository() as repository:
        repository.commit(force=True)
    lab.commit()
    report = lab.gate(reproduce=True, accept="trust me")
    assert report.result == "fail"
    assert [line.split()[0] for line in report.mismatches] == ["knn.cv.rmse", "verdict"]
    assert not (lab / "gate-accepted.json").exists()


def test_it_fails_closed(lab, tmp_path, monkeypatch):
    assert "unknown revision 'nope'" in refusal("nope")
    path = lab / "metrics/metrics.json"
    good = path.read_text()
    for content in ("{}", good[:50], re.sub(r"0\.\d+", "NaN", good), good.replace("r2", "r3")):
        path.write_text(content)
        assert "dvc repro --force" in refusal()
    lab.commit()
    path.write_text(good)
    assert re.search("lacks .* base itself .*~1", refusal("HEAD"))
    path.unlink()
    assert "is missing" in refusal("HEAD~1")
    lab.git("clone", "--quiet", "--depth=1", lab.folder.as_uri(), tmp_path / "shallow")
    monkeypatch.chdir(tmp_path / "shallow")
    assert "--unshallow" in refusal()
    monkeypatch.chdir(tmp_path)
    assert "holds dvc.yaml" in refusal()


def test_a_frozen_stage_or_deleted_results_cannot_slip_through(lab):
    lab.git("rm", "--quiet", "-r", "--cached", "dvc.lock", "metrics")
    lab.git("commit", "--quiet", "--message", "delete the results")
    assert "is missing at" in refusal("HEAD")
    with dvc_repository() as repository:
        repository.freeze("evaluate")
    assert "dvc unfreeze evaluate" in refusal("HEAD~1")


def test_an_import_is_judged_as_pinned_when_its_source_moves_on(lab, tmp_path):
    source = Lab(tmp_path / "source")
    source.write("table.csv", (lab / TABLE).read_text())
    source.git("init", "--quiet")
    source.commit()
    (lab / f"{TABLE}.dvc").unlink()
    with dvc_repository() as repository:
        repository.imp(str(source.folder), "table.csv", TABLE, force=True)
    source.write("table.csv", "moved on")
    source.commit()
    assert "update available" in lab.dvc("status").stdout
    assert lab.gate("HEAD").result == "pass"


@pytest.mark.parametrize("name", [TABLE, "stages/fit.py"])
def test_other_line_ends_are_named_as_the_cause_of_staleness(lab, name):
    converted = (lab / name).read_bytes().replace(b"\n", b"\r\n")
    (lab / name).write_bytes(converted)
    assert f"Only the line ends of {name} have changed" in refusal()
    (lab / name).write_bytes(converted + b"\r\n")
    assert "line ends" not in refusal()
