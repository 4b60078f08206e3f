import threading

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.dummy import DummyRegressor
from sklearn.ensemble import HistGradientBoostingRegressor, RandomForestClassifier

from nearline import NearlineError, load_model
from nearline.system.files import digest_of
from tests.support import clean_iris, fit, predict, saved

BOOSTED = {
    "kind": "sklearn",
    "estimator": "sklearn.ensemble.HistGradientBoostingRegressor",
    "params": {"max_iter": 5},
}
FOREST = {
    "kind": "sklearn",
    "estimator": "sklearn.ensemble.RandomForestClassifier",
    "params": {"n_estimators": 3},
}


class Unsaveable(DummyRegressor):
    def fit(self, X, y):
        self.lock_ = threading.Lock()
        return super().fit(X, y)


def test_trees_predict_only_from_the_project_s_own_file_or_with_consent(
    iris, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    path, rows = saved(tmp_path, iris, BOOSTED, target="sepal_width"), iris.to_csv(index=False)
    X = pd.get_dummies(iris.drop(columns="sepal_width"))
    expected = HistGradientBoostingRegressor(max_iter=5).fit(X, iris.sepal_width).predict(X)

    assert "--trust" in predict(tmp_path, path, rows, status=2)[1]
    out, _ = predict(tmp_path, path, rows, "--trust")
    assert_allclose(out.prediction, expected)
    assert (out.prediction_low < out.prediction_high).all()
    outs = f"[{{path: m.npz, md5: {digest_of(path, 'md5')}}}]"
    (tmp_path / "dvc.lock").write_text(f"stages: {{fit: {{outs: {outs}}}}}")
    assert_allclose(load_model(path).predict(iris), expected)


def test_a_forest_is_seeded_and_its_file_reproduces(iris, tmp_path):
    first, second = (saved(tmp_path, iris, FOREST, target="class").read_bytes() for _ in range(2))
    assert first == second
    X = iris.drop(columns="class")
    peer = RandomForestClassifier(3, random_state=0).fit(X, iris["class"])
    assert_allclose(
        load_model(tmp_path / "m.npz", trust=True).predict_proba(X), peer.predict_proba(X)
    )


def test_a_model_that_cannot_be_saved_is_still_scored(iris, tmp_path):
    settings = {"kind": "sklearn", "estimator": f"{__name__}.Unsaveable"}
    result = fit(clean_iris(split={"repeats": 1})[0], **settings)
    assert result.train["rmse"] == pytest.approx(np.std(iris.sepal_width))
    assert result.statistics["saved"] is False
    with pytest.raises(NearlineError, match="could not be saved"):
        load_model(saved(tmp_path, iris, settings, target="sepal_width")).predict(iris)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"estimator": "os.getcwd"}, "is no estimator class"),
        ({"estimator": "pathlib.Path"}, "is no estimator class"),
        ({"estimator": "sklearn.ensemble.Nothing"}, "cannot be imported"),
        ({"params": {"trees": 5}}, "models.m.params: .*'trees'"),
        ({"params": {"max_iter": -1}}, "cannot be fitted: .*max_iter"),
        (FOREST, "holds numbers. Choose a regressor"),
    ],
)
def test_a_wrong_estimator_is_explained(change, message):
    with pytest.raises(NearlineError, match=message):
        fit(clean_iris()[0], **BOOSTED | change)
