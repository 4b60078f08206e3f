import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.distance import cdist

from nearline.maths.neighbours.nearest import nearest


@pytest.mark.parametrize("levels", [2, 10**6])
@pytest.mark.parametrize(("n_points", "width"), [(12, 120), (1500, 2), (3000, 40)])
def test_it_finds_the_nearest_points(rng, n_points, width, levels):
    points, queries = (rng.integers(0, levels, (n, width)) / levels for n in (n_points, 100))
    distances, indices = nearest(points, queries, 12)
    every = cdist(queries, points)
    assert_allclose(distances, np.sort(every)[:, :12])
    assert_allclose(distances, np.take_along_axis(every, indices, 1))
    assert all(len(set(row)) == 12 for row in indices)
