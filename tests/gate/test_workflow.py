"""The workflow's own shell, run on the histories that GitHub makes."""

import pytest
import yaml

from tests.support import ROOT, Project

WORKFLOW = yaml.safe_load((ROOT / ".github/workflows/gate.yml").read_text())
STEPS = WORKFLOW["jobs"]["gate"]["steps"]


def git(repository, *arguments):
    return repository.run("git", *arguments).stdout.strip()


def commit(repository, name):
    (repository / name).write_text(name)
    repository.commit()
    return git(repository, "rev-parse", "HEAD")


@pytest.fixture
def origin(tmp_path):
    repository = Project(tmp_path / "origin")
    repository.folder.mkdir()
    git(repository, "init", "--quiet", "--initial-branch=master")
    commit(repository, "first")
    return repository


def choose_base(origin, event, before=""):
    """BASE and the job summary, after that step has run in a fresh clone."""
    clone, env, summary = (origin.folder.with_name(name) for name in ("clone", "env", "summary"))
    git(origin, "clone", "--quiet", origin.folder.as_uri(), clone)
    env.touch()
    summary.touch()
    script = next(step["run"] for step in STEPS if step.get("name") == "Choose the base")
    Project(clone).run(
        *("bash", "-eo", "pipefail", "-c", script),
        GITHUB_EVENT_NAME=event,
        GITHUB_ENV=str(env),
        GITHUB_STEP_SUMMARY=str(summary),
        BEFORE=before,
    )
    return env.read_text().strip().removeprefix("BASE="), summary.read_text()


def test_a_pull_request_is_judged_against_the_commit_it_was_merged_into(origin):
    git(origin, "switch", "--quiet", "--create", "request")
    commit(origin, "mine")
    git(origin, "switch", "--quiet", "master")
    newer = commit(origin, "theirs")
    git(origin, "merge", "--quiet", "--no-edit", "request")
    assert choose_base(origin, "pull_request", before="the request's last head") == (newer, "")


def test_a_push_is_judged_as_a_whole(origin):
    before = git(origin, "rev-parse", "HEAD")
    commit(origin, "second")
    commit(origin, "third")
    assert choose_base(origin, "push", before) == (before, "")


def test_the_old_tip_of_a_force_push_is_fetched(origin):
    before = commit(origin, "second")
    git(origin, "commit", "--quiet", "--amend", "--message", "rewritten")
    assert choose_base(origin, "push", before) == (before, "")


def test_an_old_tip_that_is_gone_leaves_the_default_base_and_says_so(origin):
    base, summary = choose_base(origin, "push", "1" * 40)
    assert base == ""
    assert "only the last commit" in summary


def test_a_new_branch_leaves_the_default_base(origin):
    assert choose_base(origin, "push") == ("", "")


def test_the_report_is_uploaded_only_on_request():
    upload = next(step for step in STEPS if "upload-artifact" in step.get("uses", ""))
    assert WORKFLOW["env"]["UPLOAD_REPORT"] is False
    assert "env.UPLOAD_REPORT == 'true'" in upload["if"]
