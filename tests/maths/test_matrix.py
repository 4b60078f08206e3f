import numpy as np
import pytest
from numpy.testing import assert_allclose

from nearline.maths.gram import gram
from nearline.maths.matrix import UNSEEN, Category, Matrix


def mixed_matrix(rng, n, shapes):
    """Each category, given as (levels, reference), stands after a number. Also the full matrix."""
    numbers = rng.normal(size=(n, len(shapes)))
    positions, categories, columns = [], [], []
    for number, (levels, reference) in zip(numbers.T, shapes, strict=True):
        codes = rng.integers(0, levels, n).astype(np.int8)
        shares = np.bincount(codes, minlength=levels) / n
        positions.append(len(columns))
        categories.append(Category(codes, shares, reference, len(columns) + 1))
        columns += [number, *(codes == level for level in range(levels) if level != reference)]
    return Matrix(numbers, np.array(positions), categories), np.column_stack(columns)


@pytest.fixture(params=[[(3, 1), (2, None)], [(40, 7), (1, 0), (4, None), (25, None)]])
def pair(request, rng):
    return mixed_matrix(rng, 40_000, request.param)


def test_products_equal_those_of_the_full_matrix(pair, rng):
    matrix, full = pair
    weights, values = rng.uniform(size=len(full)), rng.normal(size=(len(full), 2))
    assert_allclose(gram(matrix), full.T @ full, atol=1e-9)
    assert_allclose(gram(matrix, weights), full.T * weights @ full, atol=1e-9)
    assert_allclose(matrix.transposed_times(values), full.T @ values, atol=1e-9)
    assert (matrix.compact().dense() == full).all()


def test_an_unseen_level_is_the_mix_of_the_known_ones(pair, rng):
    matrix, full = pair
    for row, category in enumerate(matrix.categories):
        category.codes[row : row + 2] = UNSEEN
        full[row : row + 2, category.span] = full[:, category.span].mean(axis=0)
    root = rng.normal(size=(matrix.n_columns, 3))
    assert_allclose(matrix.times(root), full @ root, atol=1e-12)
    assert_allclose(matrix.quadratic_forms(root @ root.T), np.sum((full @ root) ** 2, axis=1))


@pytest.mark.parametrize("order", ["C", "F"])
@pytest.mark.parametrize("shape", [(512, 1), (513, 2), (1000, 22), (1000, 23)])
def test_long_narrow_products_are_exact_on_whole_numbers(rng, shape, order):
    whole = rng.integers(-99, 99, shape)
    numbers = np.array(whole, float, order=order)
    matrix = Matrix.of(numbers)
    assert (matrix.transposed_times(numbers) == whole.T @ whole).all()
    assert (matrix.transposed_times(numbers[:, :1]) == whole.T @ whole[:, :1]).all()
