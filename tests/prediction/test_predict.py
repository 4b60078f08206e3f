import io
import os
import stat
import subprocess
import sys
import threading

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from numpy.testing import assert_allclose
from sklearn.metrics import log_loss, mean_absolute_error

from nearline import KNN, load_model
from tests.support import IRIS, ROOT, command, predict, saved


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
    assert_allclose(out.prediction[[0, 4]], peer.predict(new))
    widths = out.prediction_high - out.prediction_low
    assert widths[1] > 1.5 * widths[0] > 0  # the species is unknown, and it matters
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


def test_files_without_a_header_with_or_without_the_target(project, iris, monkeypatch):
    monkeypatch.chdir(project.folder)
    X = iris.drop(columns="sepal_width")
    expected = KNN().fit(X, iris.sepal_width).predict(X)
    X.to_csv(project / "features.csv", header=False, index=False)
    for file in (IRIS, "features.csv"):
        command("predict", "knn", file, "-o", "out.csv")
        assert_allclose(pd.read_csv("out.csv").prediction, expected)
    assert "Did you mean 'knn'" in command("predict", "kn", IRIS, status=2)[1]
    (project / "few.csv").write_text("sepal_length,class\n5,a\n")
    assert "no column 'petal_length'" in command("predict", "ols", "few.csv", status=2)[1]


@pytest.mark.parametrize(
    "name", ["params.yaml", "dvc.lock", "metrics/data.json", "data/raw/iris.data", "link", "in.csv"]
)
def test_the_input_and_the_project_s_files_are_never_overwritten(project, monkeypatch, name):
    monkeypatch.chdir(project.folder)
    (project / "link").symlink_to("stages/clean.py")
    (project / "in.csv").write_bytes(IRIS.read_bytes())
    before = (project / name).read_bytes()
    assert "overwrite" in command("predict", "ols", "in.csv", "-o", name, status=2)[1]
    assert (project / name).read_bytes() == before


def test_output_goes_through_a_link_or_a_pipe_and_keeps_its_mode(reproduced, tmp_path):
    model, target = reproduced / "models/ols/model.npz", tmp_path / "target.csv"
    expected = command("predict", model, IRIS)[0]
    target.write_text("old")
    target.chmod(0o600)
    (tmp_path / "link.csv").symlink_to(target)
    command("predict", model, IRIS, "-o", tmp_path / "link.csv")
    assert (target.read_text(), stat.S_IMODE(target.stat().st_mode)) == (expected, 0o600)

    os.mkfifo(pipe := tmp_path / "pipe")
    received = []
    reader = threading.Thread(target=lambda: received.append(pipe.read_text()), daemon=True)
    reader.start()
    command("predict", model, IRIS, "-o", pipe)
    reader.join(30)
    assert (received, pipe.is_fifo()) == ([expected], True)

    words = [sys.executable, "-m", "nearline", "predict", model, "-", "-o", "/dev/stdout"]
    piped = subprocess.run(
        words, input=IRIS.read_bytes(), capture_output=True, cwd=ROOT, check=True
    )
    assert piped.stdout.decode() == expected


def test_a_file_with_the_target_is_scored(iris, tmp_path):
    rows = iris.assign(sepal_width=iris.sepal_width.mask(iris.index < 10))
    model = saved(tmp_path, iris, {"kind": "knn"}, target="sepal_width")
    out, message = predict(tmp_path, model, rows.to_csv(index=False))
    out = out[10:]
    coverage = out.sepal_width.between(out.prediction_low, out.prediction_high).mean()
    assert "On the 140 rows with a known target" in message
    assert f"MAE {mean_absolute_error(out.sepal_width, out.prediction):.4g}" in message
    assert f"coverage is {coverage:.1%}" in message

    model = saved(
        tmp_path, iris, {"kind": "logistic", "features": ["sepal_length"]}, target="class"
    )
    out, message = predict(tmp_path, model, iris.to_csv(index=False))
    assert f"log loss {log_loss(out['class'], out.filter(like='probability_')):.4g}" in message


def test_a_row_far_outside_the_training_data_gets_a_note(tmp_path):
    table = pd.DataFrame({"a": np.arange(10.0, 30), "y": np.arange(20) % 7})
    out, counts = predict(tmp_path, saved(tmp_path, table, {"kind": "ols"}), "a\n10\n30\n-5\n300\n")
    assert list(out.note.fillna("")) == ["", "", *["a is far outside the training range"] * 2]
    assert "2 far outside" in counts


@pytest.mark.parametrize("kind", ["ols", "ridge", "hybrid"])
@pytest.mark.parametrize(("transform", "back"), [(None, np.asarray), ("log", np.exp)])
def test_the_parts_sum_to_the_prediction(iris, tmp_path, kind, transform, back):
    terms = ["log(petal_width)", "sepal_length:class"]
    settings = {"kind": kind, "terms": terms, "target_transform": transform}
    model = saved(tmp_path, iris, settings, target="sepal_width")
    out, _ = predict(tmp_path, model, iris.to_csv(index=False), "--explain")
    features = ["sepal_length", "petal_length", "petal_width", "class", "sepal_length:class"]
    assert list(out.filter(regex="^part_")) == [f"part_{name}" for name in features]
    assert ("neighbours_part" in out) == (kind == "hybrid")
    assert_allclose(back(out.base_value + out.filter(like="part").sum(axis=1)), out.prediction)


@pytest.mark.parametrize("kind", ["logistic", "hybrid"])
def test_the_parts_of_two_classes_sum_to_the_log_odds(iris, tmp_path, kind):
    table = iris[50:][["sepal_length", "sepal_width", "class"]]
    model = saved(tmp_path, table, {"kind": kind}, target="class")
    out, _ = predict(tmp_path, model, table.to_csv(index=False), "--explain")
    odds = out["probability_Iris-virginica"] / out["probability_Iris-versicolor"]
    assert_allclose(out.base_value + out.filter(like="part").sum(axis=1), np.log(odds), atol=1e-9)


def test_knn_explains_itself_by_its_nearest_lines(tmp_path):
    table = pd.DataFrame({"a": [0.0, 10, 21, 33, 46, 60], "y": [1, 5, 2, 7, 3, 9]})
    model = saved(tmp_path, table, {"kind": "knn", "k": 2})
    assert list(predict(tmp_path, model, "a\n30\n1\n", "--explain")[0].nearest_lines) == [
        "5 4",
        "2 3",
    ]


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


def test_a_missing_number_is_filled_if_training_filled_them(tmp_path):
    table = pd.DataFrame({"a": [1, 2, 3, 4, 50, None], "y": [1, 2, 3, 4, 5, 6]})
    out, counts = predict(tmp_path, saved(tmp_path, table, {"kind": "ols"}), "a\nNA\n")
    assert out.prediction[0] == pytest.approx(6)
    assert "1 with a missing value filled in" in counts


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
    assert "unlike in training, the dates show the month first" in message
    out, _ = predict(tmp_path, model, content, "--day-first")
    assert_allclose(out.prediction, [401, np.nan])


def test_a_bare_share_or_an_overflow_is_left_empty(tmp_path):
    table = pd.DataFrame({"p": [f"{i}%" for i in range(8)], "y": np.exp(np.arange(8))})
    model = saved(tmp_path, table, {"kind": "ols", "target_transform": "log"})
    out, counts = predict(tmp_path, model, "p\n2%\n0.02\n9000%\n")
    assert_allclose(out.prediction, [np.exp(2), np.nan, np.nan])
    assert out.note[1] == "p is not a number in %: 0.02"
    assert out.note[2].endswith("too large to predict")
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
    lines = command("predict", model, tmp_path / "new.xlsx")[0]
    assert_allclose(pd.read_csv(io.StringIO(lines)).prediction, [2.125, np.nan])
    assert "4006381333931" in lines


@pytest.mark.parametrize(
    ("content", "features"),
    [
        ("tag\nnews\n#new\nnews\n", ["tag"]),
        ("tag,x\nnews,1\n#ai,\nnews,2\n", ["tag", "x"]),
        ("tag,x\nnews,tbd\nsport,1\nsport,2\n", ["tag", "x"]),
    ],
)
def test_rows_of_data_are_not_taken_for_comments_or_units(tmp_path, content, features):
    table = pd.DataFrame({"tag": ["#ai", "news", "sport"] * 4, "x": range(12), "y": [1, 5] * 6})
    model = saved(tmp_path, table, {"kind": "ols"}, features=features, categorical=["tag"])
    assert len(predict(tmp_path, model, content)[0]) == 3


def test_a_first_name_that_starts_with_a_hash_is_found_everywhere(tmp_path):
    table = pd.DataFrame({"# of kids": range(8), "y": np.arange(8) * 2.0})
    model = saved(tmp_path, table, {"kind": "ols"}, numeric=["# of kids"])
    assert_allclose(load_model(model).predict(table), table.y, atol=1e-9)
    assert_allclose(predict(tmp_path, model, "id,# of kids\n1,3\n")[0].prediction, 6)


def test_standard_output_is_appended_to_and_standard_input_is_named(tmp_path):
    model = saved(tmp_path, pd.DataFrame({"x": range(8), "y": [1, 5] * 4}), {"kind": "ols"})
    out, _ = command("predict", model, tmp_path / "train.csv", "-o", "/dev/stdout")
    assert len(out.splitlines()) == 9
    words = [sys.executable, "-m", "nearline", "predict", model, "-"]
    done = subprocess.run(words, input="", capture_output=True, text=True, cwd=ROOT, check=False)
    assert "standard input: the file is empty" in done.stderr
