import numpy as np
from numpy.testing import assert_array_equal

from nearline.maths.matrix import Matrix
from nearline.maths.row_keys import row_keys


def test_keys_follow_their_rows_in_any_order_of_rows_columns_and_classes(rng):
    numbers, classes = rng.normal(size=(500, 3)), np.eye(3)[rng.integers(0, 3, 500)]
    keys, order = row_keys(Matrix.of(numbers), classes), rng.permutation(500)
    rounded = np.nextafter(numbers, np.inf)[order, ::-1]
    assert_array_equal(row_keys(Matrix.of(rounded), classes[order, ::-1]), keys[order])
    assert len(set(keys)) == 500


def test_rows_of_flags_are_told_apart(rng):
    flags = 1.0 * (rng.random((4000, 8)) < np.linspace(0.2, 0.8, 8))
    keys = row_keys(Matrix.of(flags), np.zeros((4000, 1)))
    assert len(set(keys)) == len(np.unique(flags, axis=0))
