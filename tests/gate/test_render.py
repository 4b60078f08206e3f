import re

from nearline.errors import NearlineError
from nearline.gate import render
from nearline.gate.judgement import Check, Judgement


def test_names_stay_text_in_markdown():
    name = "a|b <img src=x> `c` @team [d](e)"
    checks = [Check("_m_", "target", "y", name, "fail", "target changed")]
    markdown = render.as_markdown(Judgement("abc", False, checks, [f"data.target: ```\n{name}"]))
    assert r"| ` _m_ ` | target | y | `` a\|b <img src=x> `c` @team [d](e) `` |" in markdown
    assert re.search(r"\n````text\n.*\n````$", markdown, re.S)


def test_a_stage_s_complaint_stays_out_of_the_job_summary():
    error = NearlineError("`dvc repro` failed. Fix this first:\nline 7 has 'Jane Doe'")
    summary = render.error_as_markdown(error)
    assert "`dvc repro` failed" in summary
    assert "Jane" not in summary


def test_only_scores_that_moved_or_failed_get_a_row():
    same = Check("ols", "rmse", 2.0, 2.0, "pass", change=0.0)
    moved = Check("knn", "rmse", 2.0, 1.0, "pass", change=-0.5)
    over = Check("line", "rmse", 2.0, 2.0, "fail", "past the limit of 1", change=0.0)
    assert render.as_text(Judgement(None, checks=[same])) == "Gate passed\n\nNo score moved."
    text = render.as_text(Judgement(None, checks=[same, moved, over]))
    assert re.findall(r"^change +(\w+)", text, re.M) == ["knn", "line"]
