"""The kind that docs/architecture.md shows how to add."""

import re

import pandas as pd
import pytest
from numpy.testing import assert_allclose

from nearline import NearlineError
from nearline.models.registry import KINDS, configure
from tests.report.support import report
from tests.support import ROOT, predict, saved


@pytest.fixture
def table(rng):
    return pd.DataFrame(rng.normal(size=(60, 2)), columns=["x", "y"])


@pytest.fixture(autouse=True)
def _registered(tmp_path, monkeypatch):
    manual = (ROOT / "docs/architecture.md").read_text("utf-8")
    (tmp_path / "quantile.py").write_text(re.search(r"```python\n(.*?)```", manual, re.S)[1])
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setitem(KINDS, "quantile", "quantile:Quantile")


def test_it_is_saved_and_predicts_with_intervals(tmp_path, table):
    model = saved(tmp_path, table, {"kind": "quantile", "share": 0.25})
    rows, _ = predict(tmp_path, model, "x\n1\n2\n")
    assert_allclose(rows.prediction, table.y.quantile(0.25))
    assert (rows.prediction_low < rows.prediction_high).all()


def test_it_is_ranked_and_reported(tmp_path, table):
    done = report(tmp_path, table, {"quantile": {}})
    assert "kind: quantile" in done.page
    assert re.search(r"^quantile +\d", done.ending, re.M)


def test_a_plainly_typed_setting_is_checked():
    with pytest.raises(NearlineError, match="share is 'low'; expected a value of the type float"):
        configure("quantile", {"share": "low"})
