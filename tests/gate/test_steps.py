"""Telling the data's part from the change's, through real git and DVC."""

import shutil

import numpy as np
import pytest

from nearline import __version__
from nearline.errors import NearlineError
from nearline.gate import refit
from nearline.system.git import dvc_repository
from tests.lab import PARAMS, TABLE, appended, make_table
from tests.support import IRIS, ROOT, command

WORSE_K = [("change", "knn", "rmse"), ("change", "knn", "r2")]


def force_k_in_the_stage(lab, k):
    fit = "    model = configure("
    lab.edit("stages/fit.py", fit, f"    params.models['knn']['k'] = {k}\n{fit}")


def rmse(lab, model):
    return lab.json("metrics/metrics.json")[model]["cv"]["rmse"]


def with_stores():
    """Each store has an offset of its own, which a neighbour in the same store gives away."""
    table, rng = make_table(), np.random.default_rng(1)
    store = np.arange(len(table)) // 10
    table["store"] = [f"s{number}" for number in store]
    table["day"] = np.arange(len(table)) * 1.5
    table["y"] += 8 * rng.normal(size=20)[store]
    return table


@pytest.mark.parametrize("setting", [{"split__seed": 7}, {"split__folds": 2}])
def test_other_folds_pass_unless_k_is_worse(lab, setting):
    lab.repro(gate__tolerance=0)
    lab.commit()
    lab.repro(**setting)
    report, on_new_folds = lab.gate(), rmse(lab, "knn")
    assert (report.result, report.parts, report.like_for_like) == (
        "pass",
        ["folds", "change"],
        True,
    )
    assert report.check("folds", "knn")["change"] != 0
    assert report.check("change", "knn")["change"] == 0

    lab.repro(models__knn__k=1)
    report = lab.gate()
    assert report.failed == WORSE_K
    assert report.check("change", "knn")["old"] == on_new_folds


def test_more_rows_pass_unless_k_is_worse(lab):
    before = rmse(lab, "knn")
    lab.write_table(appended(make_table(80, seed=1)))
    lab.repro()
    report, refreshed = lab.gate(), rmse(lab, "knn")
    assert (report.result, report.parts) == ("pass", ["data", "change"])

    lab.repro(models__knn__k=1)
    changed_files = lab.dirty()
    report = lab.gate()
    assert report.failed == WORSE_K
    data, change = report.check("data", "knn"), report.check("change", "knn")
    assert (data["old"], data["new"]) == (before, refreshed)
    assert (change["old"], change["new"]) == (refreshed, rmse(lab, "knn"))
    assert lab.dirty() == changed_files


def test_noisier_rows_fail_as_the_data_s_part(lab):
    rows = make_table(200, seed=1)
    rows["y"] = rows["y"].sample(frac=1, random_state=0).to_numpy()
    lab.write_table(appended(rows))
    lab.repro()
    assert {part for part, _, _ in lab.gate().failed} == {"data"}


@pytest.mark.parametrize("factor", [1000, 0.001])
def test_new_rows_in_another_unit_fail_until_accepted(lab, factor):
    rows = make_table(40, seed=1)
    rows["weight"] *= factor
    lab.write_table(appended(rows))
    lab.repro(models__knn__k=9)
    report = lab.gate()
    assert ("data", "all", "column") in report.failed
    assert "weight has values on another scale" in report.said
    assert "length" not in report.said
    lab.gate(accept="the scales were replaced")
    assert lab.gate().result == "pass"


@pytest.mark.parametrize("few_values", [False, True])
def test_a_target_in_thousands_fails_although_rmse_falls(lab, few_values):
    table = make_table()
    if few_values:
        table["y"] = table["y"].round(-1)
        lab.write_table(table)
        lab.repro()
        lab.commit()
    lab.write_table(table.assign(y=table["y"] / 1000))
    lab.repro()
    report = lab.gate()
    assert report.check("data", "ols")["change"] < -0.99
    assert report.failed == [("data", "all", "target")]
    assert "target changed" in report.said


def test_a_new_column_that_gives_the_target_away_fails_in_the_finding_s_words(lab):
    lab.write_table(make_table().assign(tax=lambda table: (0.03 * table["y"]).round(2)))
    lab.repro()
    report = lab.gate()
    assert report.failed == [("change", "all", "leak")]
    assert report.check("change", "all", "leak")["new"] == "tax"
    assert abs(report.check("data", "ols")["change"]) < 0.05
    assert lab.json("metrics/comparison.json")["warnings"][0] in command("gate", status=1)[0]

    assert lab.gate(accept="tax is known in advance").result == "pass"
    lab.commit()
    (lab / "gate-accepted.json").unlink()
    assert lab.gate("HEAD").result == "pass"


def test_a_new_column_that_gives_the_target_away_with_another_fails(lab):
    lab.write_table(make_table().assign(net=lambda table: table["y"] - 3 * table["weight"]))
    lab.repro()
    assert lab.gate().check("change", "all", "leak")["new"] == "net"


def test_a_new_level_passes_and_only_its_column_is_named(lab):
    lab.write_table(appended(make_table(30, seed=1).assign(region="atlantis")))
    lab.repro()
    summary, _ = command("gate", "--markdown")
    assert "The column region had 3 levels, and now has 4." in summary
    assert "atlantis" not in summary


@pytest.mark.parametrize("refresh", [False, True])
def test_a_useful_derived_column_is_the_change_s_gain(lab, refresh):
    if refresh:
        lab.write_table(appended(make_table(40, seed=1)))
    lab.derive('table["both"] = (table["length"] - 5) * (table["weight"] - 5)')
    lab.repro(models__knn__features=["length", "weight", "region"])
    report = lab.gate()
    assert report.result == "pass"
    assert report.parts == (["code", "data", "change"] if refresh else ["change"])
    assert report.check("change", "ols")["interval"][1] < 0


def test_a_setting_that_drops_hard_rows_counts_as_the_change(lab):
    table = make_table()
    hardest = (table["y"] - 2 * table["length"] - table["weight"]).abs().nlargest(20).index
    lab.repro(data__skip_lines=[int(row) + 2 for row in hardest])
    report = lab.gate()
    assert (report.parts, report.like_for_like) == (["change", "same rows"], False)
    assert report.check("change", "ols")["change"] < -0.1
    assert report.check("same rows", "ols")["change"] == 0
    assert "leaves out 20 more rows" in report.said

    lab.write_table(appended(make_table(20, seed=1)))
    lab.repro()
    report = lab.gate()
    assert report.check("change", "ols")["change"] < -0.1 < report.check("data", "ols")["change"]

    lab.repro(models__knn__k=2)
    report = lab.gate()
    assert report.check("change", "knn")["change"] < 0
    assert ("same rows", "knn", "rmse") in report.failed


def test_a_setting_that_moves_rows_between_folds_is_judged_on_the_new_ones(lab):
    code = make_table()["weight"][0].item()
    lab.repro(data__missing_values={"weight": [code]}, clean__missing="median")
    report = lab.gate()
    assert (report.result, report.parts) == ("pass", ["folds", "change"])
    assert report.like_for_like


def test_a_missing_value_code_may_be_declared_with_the_rows_that_bring_it(lab):
    rows = make_table(40, seed=1)
    rows.loc[:9, "weight"] = -999
    lab.write_table(appended(rows))
    lab.repro(data__missing_values=[-999])
    report = lab.gate()
    assert (report.result, report.parts) == ("pass", ["data", "change"])


@pytest.mark.parametrize(("key", "column"), [("group", "store"), ("time", "day")])
def test_stricter_folds_pass_and_looser_ones_fail_until_accepted(lab, key, column):
    lab.write_table(with_stores())
    lab.repro()
    lab.commit()
    lab.repro(**{f"split__{key}": column})
    report = lab.gate()
    assert report.result == "pass"
    assert report.check("folds", "ols")["change"] > 0.2
    assert "so the old scores were optimistic" in report.said

    lab.commit()
    lab.repro(**{f"split__{key}": None})
    assert lab.gate().failed == [("change", "all", f"split.{key}")]
    assert lab.gate(accept="we predict for the stores we know").result == "pass"


def test_a_column_that_now_orders_the_folds_can_stay_a_feature(lab):
    lab.write_table(with_stores())
    lab.repro(models__ols__features=["length", "weight", "day"])
    lab.commit()
    lab.repro(split__time="day", data__features=["length", "weight", "region", "store", "day"])
    report = lab.gate()
    assert (report.result, report.like_for_like) == ("pass", True)


def test_copies_cannot_be_set_free_unnoticed(lab):
    lab.write_table(appended(make_table()))
    lab.repro()
    assert "optimistic" not in lab.gate().said  # the base had no copies
    lab.commit()
    lab.repro(clean__duplicates="independent")
    for base in ("HEAD", "HEAD~1"):
        assert lab.gate(base).failed == [("change", "all", "clean.duplicates")]


def test_the_test_share_in_force_is_the_base_s(lab):
    lab.repro(split__test=0.3)
    before = rmse(lab, "knn")
    lab.commit()
    lab.repro(split__test=0)
    report = lab.gate()
    assert report.result == "pass"
    assert report.check("change", "knn")["new"] == before != rmse(lab, "knn")
    force_k_in_the_stage(lab, 1)
    lab.repro()
    assert ("code", "knn", "rmse") in lab.gate().failed


def commit_as_another_nearline(lab, version):
    """A base whose code gave KNN a better score than today's does."""
    original = (lab / "stages/fit.py").read_text()
    lab.set(models__knn__k=40)
    force_k_in_the_stage(lab, 7)
    lab.pin(version)
    lab.repro()
    lab.commit()
    lab.write("stages/fit.py", original)
    lab.pin(__version__)


def test_a_newer_pin_passes_and_says_how_the_scores_moved_unless_k_is_worse(lab):
    commit_as_another_nearline(lab, "0.0.9")
    lab.repro()
    report = lab.gate()
    assert report.result == "pass"
    assert report.check("upgrade", "knn")["change"] > 0.03
    assert f"from nearline 0.0.9 to {__version__}" in report.said
    lab.repro(models__knn__k=150)
    assert lab.gate().failed == WORSE_K


def test_an_older_pin_is_judged_like_any_change(lab):
    commit_as_another_nearline(lab, "99.0")
    lab.repro()
    assert ("change", "knn", "rmse") in lab.gate().failed


def test_worse_code_cannot_hide_behind_a_new_table(lab):
    lab.write("stages/helper.py", "KEPT = ['length', 'weight', 'region', 'y']\n")
    lab.derive("import runpy; table = table[runpy.run_path('stages/helper.py')['KEPT']]")
    lab.edit("dvc.yaml", "- stages/clean.py\n", "- stages/clean.py\n    - stages/helper.py\n")
    lab.repro()
    lab.commit()
    lab.edit("stages/helper.py", "'weight', ", "")
    lab.write_table(appended(make_table(40, seed=1)))
    lab.repro()
    assert ("code", "ols", "rmse") in lab.gate().failed

    shutil.rmtree(lab / ".dvc/cache")
    lab.write_table(appended(make_table(40, seed=1)))
    lab.repro()
    with pytest.raises(NearlineError, match="two commits"):
        lab.gate()


def test_the_base_s_table_is_downloaded_again_if_no_cache_has_it(lab):
    shutil.copy(ROOT / "tests/format_1/run/params.yaml", lab.folder)
    lab.repro(models=PARAMS["models"], split__repeats=1)
    lab.commit()
    shutil.rmtree(lab / ".dvc/cache")
    (lab / "data/raw/iris.data").unlink()
    lab.write(TABLE, "".join(IRIS.read_text().splitlines(keepends=True)[1:]))
    lab.derive("pass")
    lab.repro(downloads={}, data__path=TABLE)
    assert lab.gate().check("code", "ols")["change"] == 0


def test_a_base_table_that_is_a_folder_comes_from_the_cache(lab):
    def add_part(seed):
        (lab / "data/raw/parts").mkdir(exist_ok=True)
        make_table(100, seed).to_parquet(lab / f"data/raw/parts/{seed}.parquet")
        with dvc_repository() as repository:
            repository.add("data/raw/parts")
        lab.repro(data__path="data/raw/parts")

    add_part(0)
    lab.commit()
    lab.derive("pass")
    add_part(1)
    assert lab.gate().check("code", "ols")["change"] == 0


def test_a_worse_stage_script_cannot_hide_behind_a_new_seed(lab):
    force_k_in_the_stage(lab, 1)
    lab.repro(split__seed=1)
    assert lab.gate().failed == WORSE_K


def test_a_renamed_column_that_the_base_names_leaves_the_stored_scores_to_compare(lab):
    lab.repro(models__ols__features=["length", "weight"])
    lab.commit()
    lab.write_table(make_table().rename(columns={"weight": "mass"}))
    lab.repro(models__ols__features=["length"])
    report = lab.gate()
    assert ("change", "ols", "rmse") in report.failed
    assert not report.like_for_like
    assert "The column weight is gone." in report.said
    assert "'weight'" in report.obstacle


def test_the_same_cells_in_another_format_need_no_refit(lab, monkeypatch):
    lab.write(TABLE, make_table()[::-1].to_csv(index=False, sep=";"))
    lab.repro(models__knn__k=1)
    monkeypatch.delattr(refit, "Refitter")
    assert lab.gate().failed == WORSE_K


@pytest.mark.parametrize("can_rebuild_folds", [True, False])
def test_a_commit_of_the_first_release_serves_as_the_base(lab, can_rebuild_folds):
    shutil.copytree(ROOT / "tests/format_1/run", lab.folder, dirs_exist_ok=True)
    lab.git("rm", "--quiet", "-r", "vendor", "stages/features.py", f"{TABLE}.dvc")
    lab.write("requirements.txt", "numpy\n")
    if not can_rebuild_folds:
        lab.edit("metrics/data.json", "61ef60b9a6777e71", "0" * 16)
    lab.commit()
    lab.git("checkout", "HEAD~1", "--", "vendor", "stages", "requirements.txt")
    shutil.copy(IRIS, lab / "data/raw")
    lab.repro()
    report = lab.gate()
    assert (report.result, report.like_for_like) == ("pass", True)
    assert report.check("upgrade", "ols")["change"] == 0
    assert ("cannot be rebuilt" in report.said) is not can_rebuild_folds
    lab.repro(models__knn__k=1)
    assert lab.gate().failed == WORSE_K
