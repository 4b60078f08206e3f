import json
import shutil

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from nearline import KNN, OLS, Hybrid, Logistic, NearlineError, Ridge, load_model
from nearline.models.registry import configure
from tests.support import ROOT, predict

FORMAT_1 = ROOT / "tests/format_1"


@pytest.mark.parametrize("kind", [OLS, Ridge, KNN, Hybrid])
def test_a_saved_model_gives_the_same_numbers(iris, tmp_path, kind):
    X = iris.drop(columns="sepal_width")
    X.loc[::7, "petal_width"] = np.nan
    model = kind(target_transform="log").fit(X, iris.sepal_width, missing="regression")
    model.save(tmp_path / "model")
    loaded = load_model(tmp_path / "model")
    assert_array_equal(*(one.predict(X, interval="calibrated") for one in (model, loaded)))
    assert loaded.get_params() == model.get_params() | {"terms": []}


@pytest.mark.parametrize("labels", [["b", "a", "c"], [10, 2, 3], [True, False, True]])
@pytest.mark.parametrize("kind", [Logistic, KNN, Hybrid])
def test_a_saved_classifier_keeps_the_caller_s_labels(iris, tmp_path, kind, labels):
    X, y = iris.iloc[:, :2].to_numpy(), pd.Series(np.repeat(labels, 50))
    model = kind(task="classification").fit(X, y)
    model.save(tmp_path / "m.npz")
    assert load_model(tmp_path / "m.npz").predict(X).tolist() == model.predict(X).tolist()
    assert set(model.predict(X)) == set(labels)


@pytest.mark.parametrize("kind", ["ols", "knn", "ridge"])
def test_a_log_model_from_0_1_0_still_predicts_the_median(iris, kind):
    settings = {
        "terms": ["log(petal_width)"],
        "target_transform": "log",
        "back_transform": "median",
    }
    X = iris.drop(columns="sepal_width")
    expected = configure(kind, settings).fit(X, iris.sepal_width).predict(X)
    assert_allclose(load_model(FORMAT_1 / f"{kind}.npz").predict(X), expected)


@pytest.mark.parametrize("kind", ["ols", "knn", "ridge"])
def test_models_from_0_1_0_predict_what_it_printed(tmp_path, kind):
    printed = json.loads((FORMAT_1 / "mixed_predictions.json").read_text())
    expected = pd.DataFrame(printed[kind])
    load_model(FORMAT_1 / f"mixed_{kind}.npz").save(tmp_path / "again.npz")
    for model in (FORMAT_1 / f"mixed_{kind}.npz", tmp_path / "again.npz"):
        out, _ = predict(tmp_path, model, printed["rows"])
        pd.testing.assert_frame_equal(out[list(expected)], expected, rtol=1e-9)


def test_a_damaged_pickled_or_newer_model_is_refused(tmp_path):
    path = tmp_path / "m.npz"
    shutil.copy(FORMAT_1 / "ols.npz", path)
    path.write_bytes(path.read_bytes()[:-200])
    with pytest.raises(NearlineError, match="damaged"):
        load_model(path)
    np.savez(path, header=np.array([{}], object))
    with pytest.raises(NearlineError, match="allow_pickle"):
        load_model(path)
    np.savez(path, header=np.frombuffer(json.dumps({"format_version": 3}).encode(), np.uint8))
    with pytest.raises(NearlineError, match=r"format version 3.*Upgrade"):
        load_model(path)
