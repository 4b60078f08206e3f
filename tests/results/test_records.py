import pytest

from nearline import NearlineError
from nearline.results.records import Comparison, DataSummary, FoldScores, decode, read
from nearline.validation import paired
from nearline.validation.verdict import compare
from tests.support import ROOT

FORMAT_1 = ROOT / "tests/format_1"


def test_the_files_of_format_1_give_the_verdict_that_they_stored():
    data = read(FORMAT_1 / "data.json", DataSummary)
    assert (data.rows_used, data.columns, data.split.test) == (150, {}, 0)
    folds = read(FORMAT_1 / "folds.json", FoldScores)
    old, new = read(FORMAT_1 / "comparison.json", Comparison), compare(folds, "rmse")
    assert new.outcome == old.outcome
    for before, after in zip(
        old.ranking + old.differences, new.ranking + new.differences, strict=True
    ):
        assert vars(after) == pytest.approx(vars(before))
    assert paired.score(folds.scores["ols"], "r2", folds).value == pytest.approx(0.5957027161)


def test_a_later_or_damaged_file_is_refused():
    text = (FORMAT_1 / "data.json").read_text("utf-8")
    with pytest.raises(NearlineError, match="written by a newer nearline"):
        decode(text.replace('"format_version": 1', '"format_version": 3'), DataSummary, "data.json")
    with pytest.raises(NearlineError, match=r"data\.json is corrupt"):
        decode(text[:-20], DataSummary, "data.json")
