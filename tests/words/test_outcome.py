import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from nearline.findings.record import Finding
from nearline.words.outcome import Drivers, four_answers, neighbours_gain, outcome_text
from nearline.words.verdict import typical_error
from tests.report.support import report


@pytest.fixture(scope="module")
def rare(tmp_path_factory):
    rng = np.random.default_rng(3)
    table = pd.DataFrame(rng.normal(size=(1500, 2)), columns=["strong", "idle"])
    table["y"] = np.where(3 * table.strong + rng.logistic(size=1500) > 5, "ill", "well")
    return report(tmp_path_factory.mktemp("rare"), table, {"logistic": {}}, {"test": 0.2})


def answers(run, findings=(), drivers=None):
    found = four_answers(run.data, run.metrics, run.comparison, list(findings), drivers, {"a": 1})
    return {answer.topic: answer for answer in found}


def test_a_rare_class_has_its_recall_beside_the_accuracy(rare):
    rows = pd.read_parquet(rare.folder / "models/logistic/rows.parquet")
    recall = (rows.prediction[rows.actual == "ill"] == "ill").mean()
    assert f'"ill", it finds {recall:.0%}.' in " ".join(rare.ending.split())
    assert f"Wrong in {(rows.prediction != rows.actual).mean():.1%} of rows" in rare.page


def test_the_ending_fits_a_terminal_and_keeps_the_test_score(rare):
    lines = rare.ending.splitlines()
    assert max(map(len, lines)) <= 100
    assert re.search("cv AUC +test RMSE", lines[0])


def test_doubts_are_the_worst_that_bear_on_the_recommended_model(rare):
    other = Finding("k", "caution", "Other.", model="knn")
    own = Finding("k", "caution", "Own.", "See line 4.", model="logistic")
    note = Finding("k", "note", "Slight.", "At length.")

    def doubts(*findings):
        return answers(rare.run, findings)["doubts"].paragraphs

    assert doubts(other, own, note) == [
        "logistic: Own. See line 4. The report lists 2 other findings."
    ]
    assert doubts(other, note) == ["Slight. The report lists 1 other finding."]
    assert doubts() == [rare.run.comparison.assumption]


def test_a_void_finding_comes_before_the_scores(rare):
    found = answers(rare.run, [Finding("leak", "void", "A leak.")])
    text = outcome_text(list(found.values()), rare.run.metrics, rare.run.comparison)
    assert text.startswith("What should I distrust? A leak.\n\nmodel ")


def test_features_about_as_strong_share_the_headline(rare):
    found = answers(rare.run, drivers=Drivers("m", {"a": 0.2, "b": 0.19, "c": 0.05, "d": 0.01}))
    assert found["drivers"].headline == "Above all, a, b"
    assert found["drivers"].paragraphs == [
        "In m, a typically moves the probabilities by 20 points; then b (19), c (5)."
    ]


def test_an_effect_that_is_only_rounding_drives_nothing(rare):
    found = answers(rare.run, drivers=Drivers("m", {"a": 0.2, "b": 1e-15}))
    assert found["drivers"].paragraphs == [
        "In m, a typically moves the probabilities by 20 points."
    ]


def test_the_terminal_says_that_there_is_nothing_to_distrust(rare):
    text = outcome_text(list(answers(rare.run).values()), rare.run.metrics, rare.run.comparison)
    assert "What should I distrust? Nothing serious. The 5 folds" in text


def test_a_high_auc_without_a_useful_model_points_to_that_metric(rare):
    def text(comparison):
        return typical_error(comparison, rare.run.metrics, "y")

    assert "set data.metric to auc" in text(replace(rare.run.comparison, recommended=None))
    assert "data.metric" not in text(rare.run.comparison)


@pytest.mark.parametrize(
    ("curves", "blend", "expected"),
    [(10, 8, "take 20% off"), (10, 10.2, "nothing"), (0, 0, "nothing")],
)
def test_what_the_neighbours_add(curves, blend, expected):
    assert expected in neighbours_gain(curves, blend)
