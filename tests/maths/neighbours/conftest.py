import pytest

from nearline.maths.neighbours import index, tiles


@pytest.fixture(params=["tree", "screen", "screen with many tiles"])
def every_path(request, monkeypatch):
    def use_tree(points, *_):
        return request.param == "tree" and points.n_numbers > 0

    monkeypatch.setattr(index, "tree_is_faster", use_tree)
    if request.param == "screen with many tiles":
        monkeypatch.setattr(tiles, "MAX_TILE", 100)
