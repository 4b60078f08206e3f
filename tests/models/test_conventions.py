"""The estimators inside scikit-learn's tools."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal, assert_equal
from sklearn.base import clone, is_classifier
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

from nearline import KNN, OLS, Hybrid, Logistic, NearlineError, Ridge
from tests.support import ROOT, Project

EXPECTED_FAILURES = {
    "check_estimators_unfitted": "raising scikit-learn's NotFittedError would mean importing it",
    "check_supervised_y_2d": "a column of targets is taken without scikit-learn's own warning",
    "check_fit1d": "a vector is taken as one feature",
    "check_dtype_object": "a cell of the wrong type is a NearlineError, not a TypeError",
}
FOR_KNN = {"check_classifiers_train": "a tied vote goes to the nearest class, not to the first"}
ESTIMATORS = [
    *(kind() for kind in (OLS, Ridge, KNN, Hybrid, Logistic)),
    *(kind(task="classification") for kind in (OLS, Ridge, KNN, Hybrid)),
]


@pytest.mark.filterwarnings("ignore:Estimator .* does not inherit", "ignore:Skipping check")
@pytest.mark.parametrize("estimator", ESTIMATORS, ids=lambda one: f"{one.kind}-{one.task}")
def test_scikit_learn_s_own_checks(estimator):
    expected = EXPECTED_FAILURES | (FOR_KNN if estimator.kind == "knn" else {})
    results = check_estimator(estimator, expected_failed_checks=expected, on_fail=None)
    failed = [(one["check_name"], one["exception"]) for one in results if one["status"] == "failed"]
    assert failed == []
    assert len(results) > 40


def test_cross_validation_of_a_pipeline_matches_scikit_learn_s(iris):
    X, y = iris[["sepal_length", "petal_length"]], iris.sepal_width
    ours, theirs = (make_pipeline(StandardScaler(), last) for last in (OLS(), LinearRegression()))
    assert_allclose(cross_val_score(ours, X, y), cross_val_score(theirs, X, y))


def test_a_classifier_gets_stratified_folds_and_probability_scorers(rng):
    y = np.repeat([0, 1, 2], 40)  # in this order, unstratified folds would lack a class
    X = rng.normal(size=(120, 2)) + y[:, None]
    ours = GridSearchCV(KNN(task="classification", scale=False), {"k": [3, 15]}, cv=3)
    theirs = GridSearchCV(KNeighborsClassifier(), {"n_neighbors": [3, 15]}, cv=3)
    for search in (ours, theirs):
        search.set_params(scoring="roc_auc_ovr").fit(X, y)
    assert is_classifier(ours)
    assert_allclose(ours.cv_results_["mean_test_score"], theirs.cv_results_["mean_test_score"])


@pytest.mark.parametrize("kind", [OLS, Ridge, KNN, Hybrid])
def test_a_fitted_model_ignores_later_changes_to_its_settings_and_rows(iris, kind):
    X, y = iris.iloc[:, 2:4].to_numpy(copy=True), iris.sepal_width.to_numpy(copy=True)
    new = X[:5].copy()
    model = kind(target_transform="log", back_transform="median")
    expected = clone(model).fit(X, y).predict(new, interval="calibrated")
    model.fit(X, y)
    other = {"target_transform": None, "alpha": 0.5, "intercept": False, "weights": "distance"}
    model.set_params(**{name: other[name] for name in other.keys() & model.get_params()})
    X[:], y[:] = 1, 2
    assert_array_equal(model.predict(new, interval="calibrated"), expected)


def _answers(model, new):
    """All that a fitted model can be asked, of which some is computed only when it is."""
    if hasattr(model, "classes_"):
        answers = [model.predict(new), model.predict_proba(new)]
    else:
        answers = [model.predict(new, interval="calibrated")]
    if hasattr(model, "summary"):
        answers += [model.summary(), model.coefficients().to_numpy()]
    if model.kind == "ols":
        answers += [model.predict(new, interval=one) for one in ("confidence", "prediction")]
    return answers


@pytest.mark.parametrize("ties", [None, "groups", "times"])
@pytest.mark.parametrize("as_frame", [False, True])
@pytest.mark.parametrize(
    "model",
    [OLS(), OLS(standard_errors="hc3"), Ridge(), KNN(k=3, scale=False), Hybrid(), Logistic()],
    ids=lambda one: one.kind,
)
def test_a_fitted_model_shares_no_memory_with_its_caller(rng, model, as_frame, ties):
    X, codes = rng.normal(size=(60, 2)), np.arange(60) // 3
    y = X[:, 0] + rng.normal(size=60)
    y = (y > 0).astype(int) if model.kind == "logistic" else y
    new = X[:5].copy()

    def fitted(X, y, codes):
        if as_frame:
            X, y = pd.DataFrame(X, columns=["a", "b"], copy=False), pd.Series(y, copy=False)
        return clone(model).fit(X, y, **({ties: codes} if ties else {}))

    untouched, exposed = fitted(X.copy(), y.copy(), codes.copy()), fitted(X, y, codes)
    X[:], y[:], codes[:] = 1, 0, 0
    assert_equal(_answers(exposed, new), _answers(untouched, new))


def test_a_bad_setting_is_reported_by_fit():
    model = KNN(k=0)
    with pytest.raises(NearlineError, match="k is 0; expected auto or"):
        model.fit([[1], [2]], [1, 2])
    with pytest.raises(NearlineError, match="Did you mean 'weights'"):
        model.set_params(weight="distance")


def test_fitting_does_not_import_scikit_learn():
    code = (
        "import sys, nearline as n\n"
        "for kind in (n.OLS, n.Ridge, n.KNN, n.Hybrid, n.Logistic):\n"
        "    kind().fit([1, 2, 3, 4], [0, 1, 0, 1]).score([1, 2], [0, 1])\n"
        "print('sklearn' in sys.modules)"
    )
    assert Project(ROOT).run("python", "-c", code).stdout == "False\n"
