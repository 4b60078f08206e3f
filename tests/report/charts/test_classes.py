import numpy as np
import pytest
from sklearn.calibration import calibration_curve
from sklearn.metrics import precision_recall_curve

from nearline.report.charts.classes import calibration, precision_and_recall


def test_precision_and_recall_match_scikit_learn_with_ties(rng):
    probabilities = rng.random(500).round(1)
    is_member = rng.random(500) < probabilities
    precision, recall, _ = precision_recall_curve(is_member, probabilities)
    found = precision_and_recall(probabilities, is_member)
    assert np.array(found) == pytest.approx(np.array([recall[-2::-1], precision[-2::-1]]))


def test_calibration_matches_scikit_learn(rng):
    probabilities = rng.random(500)
    is_member = rng.random(500) < probabilities**2
    seen, stated = calibration_curve(is_member, probabilities, n_bins=10)
    assert np.array(calibration(probabilities, is_member)) == pytest.approx(
        np.array([stated, seen])
    )
