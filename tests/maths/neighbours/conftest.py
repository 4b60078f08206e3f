import pytest

from nearline.maths.neighbours import index


@pytest.fixture(params=["tree", "screen"])
def every_path(request, monkeypatch):
    def use_tree(points, *_):
        return request.param == "tree" and points.n_numbers > 0

    monkeypatch.setattr(index, "tree_is_faster", use_tree)
