import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn import metrics
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import cross_val_predict
from sklearn.pipeline import make_pipeline

from nearline.models.registry import configure
from nearline.results.model import class_scores
from nearline.validation.assess import assess
from nearline.validation.metrics import score_rows
from tests.cleaning.support import visits
from tests.support import clean_iris, fit


def numeric_scores(actual, predicted):
    return {
        "rmse": metrics.root_mean_squared_error(actual, predicted),
        "r2": metrics.r2_score(actual, predicted),
        "mae": metrics.mean_absolute_error(actual, predicted),
    }


def test_cv_and_test_match_scikit_learn_on_a_table_with_gaps(cleaned):
    table = visits()[["x", "z", "y"]]
    table.loc[::4, "x"] = np.nan
    dataset, _ = cleaned(table, cleaning={"missing": "median"}, split={"repeats": 1, "test": 0.3})
    peer = make_pipeline(SimpleImputer(strategy="median", add_indicator=True), LinearRegression())
    X, y, test = dataset.table[["x", "z"]], dataset.table.y, dataset.test
    result = fit(dataset, kind="ols")
    predicted = cross_val_predict(peer, X, y, cv=list(dataset.folds))
    assert result.validation.cv == pytest.approx(numeric_scores(y, predicted))
    predicted = peer.fit(X, y).predict(test[["x", "z"]])
    assert result.test == pytest.approx(numeric_scores(test.y, predicted))


@pytest.mark.parametrize("n_classes", [2, 4])
def test_log_loss_and_auc_match_scikit_learn(rng, n_classes):
    values = rng.multinomial(5, np.ones(n_classes) / n_classes, 200) / 5  # with ties and zeros
    actual = np.where(rng.random(200) < 0.5, values.argmax(1), rng.integers(0, n_classes, 200))
    scores = score_rows(actual, values, values.argmax(1))
    assert scores["log_loss"] == pytest.approx(metrics.log_loss(actual, values))
    assert scores["auc"] == pytest.approx(metrics.roc_auc_score(np.eye(n_classes)[actual], values))


def test_linear_scores_are_clipped_and_renormalised():
    scores = score_rows(np.array([0]), np.array([[1.2, 0.25, -0.45]]), np.array([0]))
    assert scores["log_loss"] == pytest.approx(np.log(1.25))
    assert "auc" not in scores


def test_class_scores_match_scikit_learn():
    assessment = assess(
        configure("m", {"kind": "ols"}), clean_iris(target="class", split={"repeats": 1})[0]
    )
    result, (actual, predicted) = (
        assessment.result,
        assessment.rows[["actual", "prediction"]].T.values,
    )
    assert result.train["accuracy"] == 127 / 150
    assert_allclose(result.validation.confusion, metrics.confusion_matrix(actual, predicted))
    assert result.validation.cv["accuracy"] == pytest.approx(np.mean(actual == predicted))
    found = pd.DataFrame(class_scores(result.validation.confusion, list("abc"))).to_numpy()
    assert_allclose(found[:2], metrics.precision_recall_fscore_support(actual, predicted)[:2])


def test_auc_is_pooled_over_the_folds_that_define_it(cleaned):
    table = visits()[["x", "y"]]
    dataset, _ = cleaned(table.assign(y=table.y.rank() > 87), split={"repeats": 1})
    validation = fit(dataset, kind="ols").validation
    defined = [area for area in validation.folds["auc"] if area is not None]
    assert (len(defined), validation.cv["auc"]) == (3, pytest.approx(np.mean(defined)))
