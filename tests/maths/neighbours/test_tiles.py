import numpy as np
import pytest
from scipy.spatial.distance import cdist

from nearline.maths.neighbours.tiles import Tiles


@pytest.mark.parametrize("offset", [0, 1e7])
@pytest.mark.parametrize("width", [1, 20])
def test_a_gap_never_exceeds_a_distance_yet_rules_out_most_tiles(rng, width, offset):
    rows = offset + 3 * rng.normal(size=(20_100, 1)) + rng.normal(size=(20_100, width))
    points, queries = rows[100:], rows[:100]
    tiles, distances = Tiles(points, 16), cdist(points, queries)
    least = np.array([distances[tiles.order[span]].min(axis=0) for span in tiles.spans])
    gaps = tiles.gaps(queries)
    assert sorted(tiles.order) == list(range(20_000))
    assert (gaps <= least).all()
    assert np.mean(gaps > least.min(axis=0)) > 0.5
