import io
import json
import shutil

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from numpy.testing import assert_allclose

from nearline import KNN, NearlineError, load_model
from nearline.models import archive
from nearline.models.kinds import SavedModel, configure
from nearline.system.files import write_csv
from tests.support import IRIS, ROOT, Project, clean


def predict(folder, model, content, *flags, **options):
    (folder / "new.csv").write_text(content, "utf-8")
    done = Project(ROOT).nearline("predict", model, folder / "new.csv", *flags, **options)
    return pd.read_csv(io.StringIO(done.stdout or "none")), done.stderr


def saved(folder, table, settings, **data):
    table.to_csv(folder / "train.csv", index=False)
    dataset, _ = clean(folder / "train.csv", **data)
    model = configure("m", settings).fit_sample(dataset.sample)
    archive.save(folder / "m.npz", SavedModel.of(model, dataset.reading))
    return folder / "m.npz"


def test_one_row_out_for_each_row_in(reproduced, iris, tmp_path):
    content = (
        "Class;Petal Width;petal_length;sepal_length;remark\n"
        "Iris-setosa;0,2;1,4;5,1;=1+1\n"
        "=cmd;0,2;1,4;5,1;007\n"
        "Iris-setosa;NA;1,4;5,1;-3\n"
        "Iris-setosa;12kg;1,4;5,1;x\n"
        "iris-virginica;2,0;5,0;6,5;x\n"
    )
    out, counts = predict(tmp_path, reproduced / "models/ols/model.npz", content)
    formula = "sepal_width ~ sepal_length + petal_length + petal_width + species"
    peer = smf.ols(formula, iris.rename(columns={"class": "species"})).fit()
    rows = [(5.1, 1.4, 0.2, "Iris-setosa"), (6.5, 5.0, 2.0, "Iris-virginica")]
    new = pd.DataFrame(rows, columns=["sepal_length", "petal_length", "petal_width", "species"])
    expected = peer.get_prediction(new).summary_frame()[["mean", "obs_ci_lower", "obs_ci_upper"]]
    assert_allclose(out.loc[[0, 4], ["prediction", "prediction_low", "prediction_high"]], expected)
    average = peer.predict(new.iloc[[0, 0, 0]].assign(species=iris["class"].unique())).mean()
    assert out.prediction[1] == pytest.approx(average)
    assert list(out.prediction.isna()) == [False, False, True, True, False]
    assert list(out.note[1:4]) == [
        "unseen category in class: =cmd",
        "Petal Width is missing",
        "Petal Width is not a finite number: 12kg",
    ]
    assert (list(out.remark[:3]), out.Class[1]) == (["'=1+1", "007", "-3"], "'=cmd")
    assert "3 of 5 rows; 1 with an unseen category; 2 left empty" in counts


def test_files_without_a_header_with_or_without_the_target(project, iris):
    X = iris.drop(columns="sepal_width")
    expected = KNN().fit(X, iris.sepal_width).predict(X)
    X.to_csv(project / "features.csv", header=False, index=False)
    for file in (IRIS, "features.csv"):
        project.nearline("predict", "knn", file, "-o", "out.csv")
        assert_allclose(pd.read_csv(project / "out.csv").prediction, expected)
    assert "Did you mean 'knn'" in project.nearline("predict", "kn", IRIS, status=2).stderr
    assert (
        "overwrite"
        in project.nearline("predict", "knn", "out.csv", "-o", "out.csv", status=2).stderr
    )
    (project / "few.csv").write_text("sepal_length,class\n5,a\n")
    assert (
        "no column 'petal_length'" in project.nearline("predict", "ols", "few.csv", status=2).stderr
    )


def test_vote_shares(iris, tmp_path):
    model = saved(tmp_path, iris, {"kind": "knn", "k": 9}, target="class")
    X = iris.drop(columns="class")
    out, _ = predict(tmp_path, model, X.to_csv(index=False))
    expected = KNN(k=9).fit(X, iris["class"])
    assert_allclose(out.filter(like="share_"), expected.predict_proba(X))
    assert (out.prediction == expected.predict(X)).all()


def test_terms_are_rebuilt_from_raw_columns(rng, tmp_path):
    days = pd.date_range("2024-01-01", periods=60)
    table = pd.DataFrame({"a": rng.uniform(1, 5, 60), "d": days.strftime("%d/%m/%Y")})
    table["y"] = 2 * np.log(table.a) + 10 * (days.day_of_week == 4)
    model = saved(
        tmp_path, table, {"kind": "ols", "features": [], "terms": ["log(a)", "weekday(d)"]}
    )
    out, _ = predict(tmp_path, model, "a,d\n3,01/03/2024\n3,02/03/2024\n0,02/03/2024\n3,soon\n")
    assert_allclose(out.prediction, [2 * np.log(3) + 10, 2 * np.log(3), np.nan, np.nan])
    assert list(out.note[2:]) == ["log(a) needs a value above 0", "d is not a date: soon"]


def test_a_missing_number_takes_the_training_median(tmp_path):
    table = pd.DataFrame({"a": [1, 2, 3, 4, 50, None], "y": [1, 2, 3, 4, 5, 6]})
    model = load_model(saved(tmp_path, table, {"kind": "ols"}))
    assert model.fitted.encoding.medians == {"a": 3}
    out, counts = predict(tmp_path, tmp_path / "m.npz", "a\nNA\n")
    assert out.prediction[0] == pytest.approx(6)
    assert "1 with a median" in counts


@pytest.mark.parametrize("kind", ["ols", "knn", "ridge"])
def test_models_saved_in_format_1_still_load(iris, kind):
    settings = {"terms": ["log(petal_width)"], "target_transform": "log"}
    X = iris.drop(columns="sepal_width")
    expected = configure(kind, settings).fit(X, iris.sepal_width).predict(X)
    assert_allclose(load_model(ROOT / f"tests/format_1/{kind}.npz").predict(X), expected)


def test_a_damaged_pickled_or_newer_model_is_refused(tmp_path):
    path = tmp_path / "m.npz"
    shutil.copy(ROOT / "tests/format_1/ols.npz", path)
    path.write_bytes(path.read_bytes()[:-200])
    with pytest.raises(NearlineError, match="damaged"):
        load_model(path)
    np.savez(path, header=np.array([{}], object))
    with pytest.raises(NearlineError, match="allow_pickle"):
        load_model(path)
    np.savez(path, header=np.frombuffer(json.dumps({"format_version": 2}).encode(), np.uint8))
    with pytest.raises(NearlineError, match=r"format version 2.*Upgrade"):
        load_model(path)


def test_tracked_csv_files_keep_text_as_text(tmp_path):
    write_csv(tmp_path / "t.csv", ["term", "value"], [["=A1", -1.5], ["@x", None], ["-2+3", 0.0]])
    assert (tmp_path / "t.csv").read_text() == "term,value\n'=A1,-1.5\n'@x,\n'-2+3,0.0\n"


def test_new_rows_keep_the_training_table_s_decimal_mark_and_unit(tmp_path):
    table = pd.DataFrame(
        {"w": [f"{i}.500,5 kg" for i in range(1, 9)], "y": [f"{i}.500,5" for i in range(1, 9)]}
    )
    out, _ = predict(
        tmp_path, saved(tmp_path, table, {"kind": "ols"}), "w\n2.000 kg\n\n7 lb\n9 lb\n\n"
    )
    assert_allclose(out.prediction, [2000, np.nan, np.nan, np.nan])
    assert list(out.note[1:3]) == ["w is missing", "w is not a number in kg: 7 lb"]


def test_other_cells_do_not_change_how_a_row_is_read(tmp_path):
    days = pd.date_range("2024-01-01", periods=200)
    table = pd.DataFrame({"w": np.arange(200) % 7 + 0.5, "d": days.strftime("%d/%m/%Y")})
    table["y"] = table.w + 100 * days.month
    model = saved(tmp_path, table, {"kind": "ols", "terms": ["month(d)"]})
    for other in ("1,3", "1,5 days"):
        out, _ = predict(tmp_path, model, f'w,d,other\n"3,000",03/04/2024,"{other}"\n')
        assert_allclose(out.prediction, [3400])
    content = "w,d\n1,03/04/2024\n1,02/25/2024\n"
    out, message = predict(tmp_path, model, content)
    assert_allclose(out.prediction, [301, 201])
    assert "Unlike in training, d shows the month first" in message
    out, _ = predict(tmp_path, model, content, "--day-first")
    assert_allclose(out.prediction, [401, np.nan])


def test_a_bare_share_or_an_overflow_is_left_empty(tmp_path):
    table = pd.DataFrame({"p": [f"{i}%" for i in range(8)], "y": np.exp(np.arange(8))})
    model = saved(tmp_path, table, {"kind": "ols", "target_transform": "log"})
    out, counts = predict(tmp_path, model, "p\n2%\n0.02\n9000%\n")
    assert_allclose(out.prediction, [np.exp(2), np.nan, np.nan])
    assert list(out.note[1:]) == ["p is not a number in %: 0.02", "too large to predict"]
    assert "2 left empty" in counts


def test_a_model_left_by_another_branch_is_refused(project):
    project.set(models__knn__k=1)
    project.dvc("repro", "fit@knn")
    project.run("git", "restore", ".")
    assert "dvc checkout" in project.nearline("predict", "knn", IRIS, status=2).stderr
    project.dvc("checkout")
    assert "sepal_width for 150 of 150" in project.nearline("predict", "knn", IRIS).stderr


def test_a_few_rows_in_any_format_follow_a_table_with_decimal_commas(tmp_path):
    table = pd.DataFrame({name: [f"{i},{i % 3}" for i in range(9)] for name in "wy"})
    model = saved(tmp_path, table, {"kind": "ols"})
    assert_allclose(predict(tmp_path, model, "w;car\n2,4;a\n")[0].prediction, [2.4])
    assert_allclose(predict(tmp_path, model, "w;car\n2.000;1.6 TDI\n")[0].prediction, [2000])
    pd.DataFrame({"w": [2.125, "NA"], "code": 4006381333931}).to_excel(tmp_path / "new.xlsx")
    lines = Project(ROOT).nearline("predict", model, tmp_path / "new.xlsx").stdout
    assert_allclose(pd.read_csv(io.StringIO(lines)).prediction, [2.125, np.nan])
    assert "4006381333931" in lines
