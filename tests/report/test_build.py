import re

import numpy as np
import pandas as pd
import pytest
from markupsafe import escape
from PIL import Image

from tests.report.conftest import HOSTILE
from tests.report.support import report

QUESTIONS = [
    "Which model should I use?",
    "How wrong is it",
    "What drives",
    "What should I distrust?",
]


def titles(page):
    return re.findall("<figcaption>(.*?)</figcaption>", page)


def test_the_page_starts_with_the_four_answers_and_has_the_checksum(houses):
    start = houses.page[: houses.page.index("<table")]
    places = [start.index(question) for question in QUESTIONS]
    assert places == sorted(places)
    assert re.findall('class="headline">(.*?)<', start)[::2] == ["hybrid", "Above all, area"]
    assert re.findall('<span title="(.*?)">', start) == ["area", "age", "region", "noise"]
    assert houses.run.data.sha256 in houses.page


def test_detail_is_closed_and_the_null_hypothesis_stands_once_for_each_test(houses):
    assert not re.search("<details[^>]* open", houses.page)
    assert houses.page.count("The hypothesis") == 2  # line and ols


def test_a_hybrid_shows_each_curve_over_the_spread_and_what_its_neighbours_add(houses):
    section = houses.page.split('<h2 id="features">')[1].split("<h2")[0]
    assert titles(section) == ["area", "age", "region", "noise"]
    assert section.count('class="spread"') == 3
    assert re.search(r"south \(\d+%\)", section)
    assert "The neighbours" in section


def test_the_run_ends_with_the_scores_and_the_same_answers(houses):
    assert len(houses.ending.splitlines()) <= 17
    assert re.search("cv RMSE.* test RMSE.* train RMSE", houses.ending)
    for question in QUESTIONS:
        assert question in houses.ending
    assert "area typically moves the predicted price" in " ".join(houses.ending.split())


def test_each_figure_is_written_with_its_charts(houses):
    files = (houses.folder / "plots/figures").iterdir()
    sizes = {path.stem: Image.open(path).size for path in files}
    charts = {name: width * height // (460 * 370) for name, (width, height) in sizes.items()}
    assert charts == {
        "data": 4,
        "scores": 2,
        "fit_line": 1,
        "model_line": 6,
        "model_ols": 6,
        "model_hybrid": 1,
    }


def test_awkward_names_stay_text(awkward):
    assert str(escape(HOSTILE)) in awkward.page
    assert not re.search("<b>|<u>|<i>c", awkward.page)
    assert awkward.page.count("<script") == 1


def test_awkward_names_and_many_classes_fit_the_figures(awkward):
    paths = list((awkward.folder / "plots/figures").iterdir())
    assert len(paths) == 4
    for path in paths:
        pixels = np.asarray(Image.open(path).convert("L"))
        assert pixels.min() < 100
        edges = (pixels[0], pixels[-1], pixels[:, 0], pixels[:, -1])
        assert min(edge.min() for edge in edges) == 255, f"{path.name} is cut off"


def test_classes_get_their_own_charts(awkward):
    section = awkward.page.split('<h2 id="errors">')[1].split("<h2")[0]
    assert [title.split()[0] for title in titles(section)] == [
        "Confusion",
        "Calibration",
        "Precision",
    ]
    assert section.count(">(others)<") == 2
    assert "A sample of 2,500 of the 2,600 rows" in awkward.page


@pytest.mark.parametrize("has_classes", [False, True])
def test_split_time_adds_charts_over_time(tmp_path, rng, has_classes):
    table = pd.DataFrame({"day": pd.date_range("2020-01-01", periods=240, freq="W")})
    table["x"] = rng.normal(size=240)
    target = table.x + rng.normal(size=240)
    table["y"] = np.where(target > 1, "high", "low") if has_classes else target
    page = report(tmp_path, table, {"ridge": {}}, {"time": "day"}).page
    assert {"Actual and predicted over time", "Error by period"} <= set(titles(page))
    assert ">2023</span>" in page


def test_a_leak_comes_before_every_answer(tmp_path, rng):
    y = rng.normal(100, 20, 200)
    table = pd.DataFrame({"x": rng.normal(size=200), "fee": (0.03 * y).round(2), "y": y})
    made = report(tmp_path, table, {"ridge": {}})
    assert made.ending.startswith("What should I distrust? fee gives the target away")
    assert made.page.index("fee gives the target away") < made.page.index(QUESTIONS[0])


def test_noise_is_called_noise_and_a_wide_table_gets_a_small_page(tmp_path, rng):
    table = pd.DataFrame(rng.normal(size=(40, 300))).add_prefix("x")
    made = report(tmp_path, table, {"ridge": {}}, {"folds": 3})
    assert "None of them" in made.page
    assert "this may be noise" in made.page
    assert "The 200 largest of 300 terms" in made.page
    assert len(made.page) < 400_000


def test_an_estimator_that_could_not_be_saved_is_still_reported(tmp_path, rng, monkeypatch):
    pytest.importorskip("skops")
    monkeypatch.setattr("nearline.models.kinds.skops_files.dump", lambda *_: None)
    table = pd.DataFrame({"x": rng.normal(size=100)})
    table["y"] = 3 * table.x + rng.normal(size=100)
    model = {"kind": "sklearn", "estimator": "sklearn.linear_model.LinearRegression"}
    made = report(tmp_path, table, {"other": model})
    assert "No saved model can predict" in made.ending
    assert "Coverage of the 95% intervals" in titles(made.page)
