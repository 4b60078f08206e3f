import numpy as np
import pytest
from scipy.optimize import approx_fprime
from scipy.spatial.distance import cdist

from nearline.maths.hybrid.distance import Patch, learn_likeness, slopes


def test_the_slopes_are_those_of_the_likelihood(rng):
    points, values = rng.normal(size=(50, 3)), rng.normal(size=50)
    noises, groups = rng.uniform(0.5, 2, 50), rng.integers(6, size=50)

    def log_likelihood(logs):
        stretched, (signal, noise, shared) = points * np.exp(logs[:3]), np.exp(logs[3:])
        distances = cdist(stretched, stretched)
        covariance = signal * (1 + distances) * np.exp(-distances) + np.diag(noise * noises)
        covariance += shared * (groups[:, None] == groups)
        return (
            -(values @ np.linalg.solve(covariance, values) + np.linalg.slogdet(covariance)[1]) / 2
        )

    variances = np.array([0.6, 0.3, 0.2])
    found = np.concatenate(slopes(Patch(points, values, noises, [groups]), variances))
    expected = approx_fprime(np.log([1, 1, 1, *variances]), log_likelihood, 1e-6)
    assert found == pytest.approx(expected, abs=1e-4)


def test_only_the_axes_that_matter_stay_long(rng):
    points = rng.normal(size=(600, 5))
    residuals = np.sin(points[:, :1] * points[:, 1:2]) + 0.1 * rng.normal(size=(600, 1))
    stretch, signal = learn_likeness(points, np.arange(5), residuals, np.ones((600, 1)), [])
    assert stretch[:2].min() > 10 * stretch[2:].max()
    assert signal > 5
