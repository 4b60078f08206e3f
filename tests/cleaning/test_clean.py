import numpy as np
import pandas as pd
import pytest

from nearline import NearlineError
from nearline.cleaning.dataset import Dataset
from nearline.words.cleaning import cleaning_account
from tests.cleaning.support import SPLITS, visits
from tests.support import fit

N = 40


@pytest.fixture
def load(cleaned, rng):
    base = {"x": rng.normal(size=N).round(3), "y": rng.normal(size=N).round(3)}
    return lambda columns, **settings: cleaned(pd.DataFrame(base | columns), **settings)


def cycle(*values):
    return [values[i % len(values)] for i in range(N)]


def with_gaps(count, gap=""):
    return [gap] * count + [str(i % 9) for i in range(N - count)]


def classes(dataset):
    return list(dataset.table.y.cat.categories)


def test_a_class_target_keeps_none_and_namibia_but_no_null(load):
    assert classes(load({"y": cycle("None", "mild", "NA", "")})[0]) == ["None", "mild"]
    assert classes(load({"y": cycle("NA", "DE", "ZA")})[0]) == ["DE", "NA", "ZA"]
    dataset, summary = load({"y": cycle("yes", "no", "NULL", r"\N")})
    assert (classes(dataset), summary.rows_used) == (["no", "yes"], N // 2)


def test_the_task_follows_the_target_unless_forced(load):
    assert classes(load({"y": cycle("TRUE", "False")})[0]) == ["false", "true"]
    assert list(load({"y": cycle(True, False)}, task="regression")[0].table.y[:2]) == [1, 0]
    assert classes(load({"y": cycle(10, 2, "2.0")}, task="classification")[0]) == ["2", "10"]
    with pytest.raises(NearlineError, match=r"data\.task is regression, but .* holds text"):
        load({"y": cycle("a", "b")}, task="regression")
    with pytest.raises(NearlineError, match="target 'y' is constant"):
        load({"y": [0.1] * N})


def test_private_text_never_becomes_levels_or_classes(load):
    columns = {
        "comment": [f"Call patient {i} about the result" if i < 3 else "" for i in range(N)],
        "contact": [f"user{i % 8}@example.org" for i in range(N)],
    }
    _, summary = load(columns)
    assert summary.features == ["x"]
    assert "set split.group: contact" in summary.findings[0].text
    with pytest.raises(NearlineError, match="'y' holds 40 different texts"):
        load({"y": [f"remark {i} here" for i in range(N)]})


@pytest.mark.parametrize(
    ("gaps", "setting", "rows", "missing"),
    [
        (2, "auto", 38, "error"),
        (3, "auto", 40, "regression"),
        (3, "drop", 37, "error"),
        (1, "median", 40, "median"),
        (1, "regression", 40, "regression"),
    ],
)
def test_missing_numbers(load, gaps, setting, rows, missing):
    dataset, summary = load({"z": with_gaps(gaps, "?")}, cleaning={"missing": setting})
    assert (summary.rows_read, summary.rows_used, dataset.missing) == (N, rows, missing)
    assert summary.imputed == ({"z": gaps} if rows == N else {})


def test_rows_without_a_target_and_duplicates_are_counted(load):
    columns = {"x": cycle(1, 2, 3, 4), "y": ["-200.0", "", *cycle(1, 2, 3)[2:]]}
    _, summary = load(columns, missing_values=[-200], cleaning={"duplicates": "drop"})
    assert summary.dropped_rows == {"missing target": 2, "duplicate": 26}
    assert "Dropped 26 rows: duplicate." in cleaning_account(summary)


def test_a_problem_matters_only_in_a_column_that_is_used(load):
    with pytest.raises(NearlineError, match="line 2: column 'z' holds 'about 3'"):
        load({"z": with_gaps(1, "about 3")})
    assert load({"z": with_gaps(1, "about 3")}, exclude=["z"])[1].features == ["x"]
    dataset, _ = load({"d": cycle("01/02/2024", "03/04/2024")})
    with pytest.raises(NearlineError, match=r"'01/02/2024'.* data\.day_first"):
        fit(dataset, kind="ols", terms=["month(d)"])


@pytest.mark.parametrize("key", ["features", "exclude"])
def test_an_unknown_column_is_named(load, key):
    with pytest.raises(NearlineError, match=rf"data\.{key}: the table has no column 'absent'"):
        load({}, **{key: ["absent"]})


def test_a_metric_of_another_task_is_refused_before_any_fit(load):
    with pytest.raises(NearlineError, match=r"data\.metric is 'auc'.* auto, rmse, mae"):
        load({}, metric="auc")


def test_a_profile_gives_a_mean_only_with_ten_different_values(load):
    columns = {"nine": with_gaps(4), "ten": cycle(*range(10)), "kind": cycle("a", "b", "", "a")}
    profiles = load(columns, exclude=["ten"], cleaning={"missing": "drop"})[1].columns
    nine, ten, kind = (profiles[name] for name in columns)
    assert (nine.blank, nine.levels, nine.mean, nine.spread) == (pytest.approx(0.1), 9, None, None)
    assert (ten.mean, ten.spread) == pytest.approx((4.5, np.std(columns["ten"], ddof=1)))
    assert (kind.blank, kind.levels, kind.mean) == (0.25, 2, None)


def test_the_fingerprints_tell_what_changed(cleaned):
    table = visits().assign(key=np.arange(90) * 7)

    def changed(other, **split):
        one, two = (
            (s.cells_fingerprint, s.rows_fingerprint, s.split.fingerprint, s.target_fingerprint)
            for _, s in (
                cleaned(table, split={"id": "key"}),
                cleaned(other, split={"id": "key", **split}),
            )
        )
        names = ("cells", "rows", "folds", "target")
        return {name for name, old, new in zip(names, one, two, strict=True) if old != new}

    assert changed(table.iloc[::-1, ::-1]) == set()
    assert changed(table, seed=1) == {"folds"}
    assert changed(table.assign(x=table.x + 1)) == {"cells"}
    assert changed(table.assign(y=table.y / 1000)) == {"cells", "target"}
    assert changed(table[1:]) == {"cells", "rows", "folds", "target"}


@pytest.mark.parametrize("split", [{"test": 0.2}, *SPLITS])
def test_a_dataset_comes_back_from_its_files(cleaned, tmp_path, split):
    table = visits().rename(columns={"z": "line", "y": "w"})
    dataset, _ = cleaned(table.assign(y=table.pop("w") > 0), split=split)
    dataset.save(tmp_path / "clean")
    loaded = Dataset.load(tmp_path / "clean")
    pd.testing.assert_frame_equal(loaded.table, dataset.table)
    pd.testing.assert_frame_equal(loaded.test, dataset.test, check_categorical=False)
    np.testing.assert_equal(list(loaded.folds), list(dataset.folds))
    np.testing.assert_equal([loaded.groups, loaded.times], [dataset.groups, dataset.times])
    assert (loaded.schema, loaded.findings) == (dataset.schema, dataset.findings)
    if "group" in split:
        assert list(loaded.group_names) == list(table.patient)
