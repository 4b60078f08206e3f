import json
import re
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from nearline.results import paths
from tests.report.support import load_run
from tests.support import ROOT

MODELS = {"ols": {"kind": "ols"}, "knn": {"kind": "knn"}}
IN_GIT = (
    *(paths.METRICS, paths.DATA_SUMMARY, paths.FOLD_SCORES, paths.COMPARISON),
    *(paths.TUNING_SERIES, paths.FOLD_SERIES),
)


@pytest.fixture(autouse=True)
def _in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def stored(path):
    return json.loads(path.read_text("utf-8"))


@pytest.mark.parametrize("has_classes", [False, True])
def test_git_holds_no_level_class_or_line(rng, has_classes):
    person = np.array([f"Secret{'abcdefghijkl'[i % 12]}" for i in range(240)], object)
    person[7] = "SecretOnce"
    y = rng.normal(size=240) + np.arange(240) % 12
    y[171] = 900
    if has_classes:
        y = np.array(["SecretRare"] * 3 + ["SecretLow", "SecretHigh", "SecretLow"] * 79)
    table = pd.DataFrame({"person": person, "twin": person, "x": rng.normal(size=240), "y": y})
    load_run(table, MODELS | ({"logistic": {"kind": "logistic"}} if has_classes else {}))

    private = paths.FINDINGS.read_text("utf-8")
    assert "Secret" in private
    assert ("SecretRare" if has_classes else "line 173") in private
    for path in IN_GIT:
        assert not re.search(r"Secret|\blines? \d", path.read_text("utf-8"))


def test_void_findings_come_first_and_the_verdict_points_to_them(rng):
    table = pd.DataFrame(rng.normal(size=(200, 2)), columns=["a", "b"])
    y = 1000 + 100 * (table.a + rng.normal(size=200))
    table = table.assign(twice=2 * table.b, fee=(0.03 * y).round(), y=y)
    load_run(table, MODELS)
    comparison = stored(paths.COMPARISON)
    assert [text.split(":")[0] for text in comparison["warnings"]] == ["fee gives the target away"]
    assert comparison["findings"][0]["column"] == "fee"
    assert comparison["findings"][-1]["severity"] == "note"
    assert comparison["verdict"].startswith("Read the warnings first")

    load_run(table, {"ols": {"kind": "ols", "features": ["a"]}})
    comparison, error = stored(paths.COMPARISON), stored(paths.METRICS)["ols"]["cv"]["mae"]
    assert comparison["warnings"] == []
    assert comparison["verdict"].startswith("ols predicts best: use it.")
    assert f"typically misses y by {error:.3g}" in comparison["verdict"]


def test_test_scores_stand_beside_cv_for_the_baseline_too(rng):
    table = pd.DataFrame(rng.normal(size=(100, 2)), columns=["x", "y"])
    load_run(table, MODELS, {"test": 0.3})
    train, test = (pd.read_parquet(paths.CLEAN / f"{part}.parquet").y for part in ("table", "test"))
    metrics = stored(paths.METRICS)
    assert all(list(parts) == ["cv", "train", "test"] for parts in metrics.values())
    assert metrics["baseline"]["test"]["mae"] == pytest.approx((test - train.mean()).abs().mean())
    assert stored(paths.DATA_SUMMARY)["split"]["test_rows"] == len(test) == 100 - len(train)


def test_the_figures_of_a_wide_table_stay_short(rng):
    table = pd.DataFrame(rng.normal(size=(60, 500))).rename(columns="x{}".format)
    load_run(table, {"ols": {"kind": "ols"}})
    assert paths.MODEL_FIGURES.stat().st_size < 60_000


def test_evaluate_and_what_the_gate_reads_need_no_pandas():
    code = "import sys, stages.evaluate; sys.exit('pandas' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], cwd=ROOT).returncode == 0
