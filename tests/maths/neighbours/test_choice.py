import numpy as np
import pytest

from nearline.maths.neighbours.choice import tree_is_faster
from nearline.maths.neighbours.points import Points

ROWS = 50_000


def chooses_tree(numbers, levels=(), n_queries=ROWS):
    codes = np.random.default_rng(0).integers(0, levels, (len(numbers), len(levels)))
    return tree_is_faster(Points(numbers, codes), "euclidean", n_queries)


def test_trees_take_points_that_fill_few_dimensions_however_many_columns_they_have(rng):
    assert chooses_tree(rng.normal(size=(ROWS, 4)))
    assert chooses_tree(rng.normal(size=(ROWS, 2)) @ rng.normal(size=(2, 20)))
    assert not chooses_tree(rng.normal(size=(ROWS, 12)))


@pytest.mark.parametrize(
    ("levels", "n_queries", "expected"),
    [
        ([1500], ROWS, True),
        ([5, 7, 8], ROWS, True),
        ([2] * 6, ROWS, True),
        ([5, 7, 8], 200, False),  # too few to pay for eight trees
        ([10] * 6, ROWS, False),  # the cells are nearly empty
        ([20_000] * 4, ROWS, False),  # too many cells to number
    ],
)
def test_trees_take_categories_that_leave_cells_worth_searching(rng, levels, n_queries, expected):
    assert chooses_tree(rng.normal(size=(ROWS, 2)), levels, n_queries) == expected
