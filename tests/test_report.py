import html
import json
import os
import re
import shutil

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from nearline.report import findings
from nearline.report.overview import Overview
from nearline.report.style import distinct_labels
from tests.support import Project, clean, fit

BROWSER = next(
    filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None
)
HOSTILE = "<script>alert(1)</script> $x^$ 東京"


@pytest.fixture
def remarks(tmp_path, rng):
    base = pd.DataFrame({"x": rng.uniform(1, 9, 300), "z": rng.normal(size=300)})
    base["y"] = base.x + rng.normal(size=300)

    def run(change, kind="ols"):
        change(base.copy()).to_csv(tmp_path / "t.csv", index=False)
        dataset, summary = clean(tmp_path / "t.csv", split={"repeats": 1})
        found = findings.data_findings(summary, Overview.of(dataset.sample))
        return " ".join(found + findings.model_findings(fit(dataset, kind=kind), dataset))

    return run


def test_a_sound_table_gets_no_remark(remarks):
    assert remarks(lambda t: t) == ""


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        (lambda t: t.assign(w=2 * t.x), "w is aliased .* depends exactly on x"),
        (lambda t: t.assign(w=t.x.round(1)), "Strongly collinear"),
        (lambda t: t.assign(y=t.x + (t.y - t.x) * t.x), "variance is uneven"),
        (lambda t: t.assign(x=t.x.mask(t.index == 40, 90)), "Influential rows .*: line 42 of"),
        (lambda t: t.assign(copy=t.y.round(1)), "copy nearly equals the target"),
        (lambda t: pd.concat([t, t[:100]]), r"100 rows \(25%\) are duplicates"),
        (lambda t: t.assign(y=t.y.mask(t.index == 7, 60)), "comes from 1 row: line 9 of"),
    ],
)
def test_each_remark_appears_when_it_applies(remarks, change, expected):
    assert re.search(expected, remarks(change))


def test_awkward_names_and_many_classes_stay_text_and_fit_the_pictures(project, rng):
    table = pd.DataFrame(rng.normal(size=(3000, 3)), columns=[HOSTILE, "_x", "long name " * 20])
    table["g"] = rng.choice(["_a", "$b$", "=c"], 3000)
    table["y"] = [f"<b>{value}</b>" for value in rng.integers(0, 30, 3000)]
    table.to_csv(project / "t.csv", index=False)
    project.set(
        data={"path": "t.csv", "target": "y"}, downloads={}, models__line=..., split={"repeats": 1}
    )
    assert "Warning" not in project.dvc("repro").stderr
    page = (project / "plots/report.html").read_text("utf-8")
    assert html.escape(HOSTILE) in page
    assert not re.search("<script|<b>", page)
    for path in (project / "plots/figures").iterdir():
        pixels = np.asarray(Image.open(path).convert("L"))
        assert pixels.min() < 100
        edges = (pixels[0], pixels[-1], pixels[:, 0], pixels[:, -1])
        assert min(edge.min() for edge in edges) == 255, f"{path.name} is cut off"


def test_the_page_starts_with_the_verdict_and_has_the_checksum(reproduced):
    page = (reproduced / "plots/report.html").read_text("utf-8")
    verdict = reproduced.json("metrics/comparison.json")["verdict"]
    assert page.index(verdict) < page.index("<table")
    assert reproduced.json("metrics/data.json")["sha256"] in page
    assert page.count("<img") == 21


MEASURE = """<iframe src="report.html" style="width: %dpx; border: 0"></iframe><script>
onload = () => {
  const page = frames[0].document, images = [...page.images];
  document.body.textContent = JSON.stringify({
    overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
    drawn: images.filter(image => image.naturalWidth && image.width > 300).length,
    addresses: [...page.querySelectorAll("[src], [href]")].map(e => (e.src || e.href).slice(0, 5)),
    requests: frames[0].performance.getEntriesByType("resource").length,
  });
}</script>"""


@pytest.mark.skipif(not BROWSER, reason="no Chromium on PATH")
@pytest.mark.parametrize("width", [1280, 375])
def test_the_page_in_a_browser(reproduced, tmp_path, width):
    shutil.copy(reproduced / "plots/report.html", tmp_path)
    (tmp_path / "frame.html").write_text(MEASURE % width)
    flags = [
        "headless",
        "disable-gpu",
        "disable-quic",
        "no-first-run",
        "disable-background-networking",
        "disable-component-update",
        "disable-sync",
        "allow-file-access-from-files",
        "dump-dom",
    ]
    flags += ["host-resolver-rules=MAP * ~NOTFOUND", f"user-data-dir={tmp_path / 'profile'}"]
    flags += ["no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []
    command = [BROWSER, *(f"--{flag}" for flag in flags), (tmp_path / "frame.html").as_uri()]
    dom = Project(tmp_path).run(*command).stdout
    seen = json.loads(re.search(r"<body>(\{.*\})", dom)[1])
    assert (seen["overflow"], seen["drawn"], seen["requests"]) == (0, 21, 0)
    assert set(seen["addresses"]) == {"data:"}


def test_a_feature_that_follows_from_the_class_is_no_leak(remarks):
    def classes(t):
        return t.assign(y=[f"c{i % 10}" for i in t.index], legs=t.index % 2, code=t.index % 10)

    found = remarks(classes, kind="ridge")
    assert "code nearly equals" in found
    assert "legs" not in found


def test_long_names_stay_distinct():
    names = [f"gene_expression_of_probe_{i}_as_normalised_log_intensity" for i in range(15)]
    labels = distinct_labels(names, 1.5, 8.5)
    assert all(f"_{i}_" in text for i, text in enumerate(labels))
