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
