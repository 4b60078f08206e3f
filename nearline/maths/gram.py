"""X'WX for a matrix of numbers and codes: products for the numbers, counts and sums for codes."""

from collections.abc import Callable
from functools import reduce
from itertools import combinations
from typing import TypeVar

import numpy as np

from nearline.arrays import Array
from nearline.maths.matrix import Category, Matrix
from nearline.system.threads import map_threads, row_blocks

T = TypeVar("T")
BLOCK_CELLS = 2**18  # 2 MB: near the size of a core's cache, and worth the Python around it
MAX_BLOCK_ROWS = 2**15
_BLOCKS_PER_TASK = 4  # handing a thread less work than this costs more than it saves


def blocks_of(n_rows: int, width: int, cells: int = BLOCK_CELLS) -> list[slice]:
    """Blocks of rows that depend on the shape alone, so that sums over them are reproducible."""
    taller_than_wide = max(cells // max(width, 1), 2 * width)
    return row_blocks(n_rows, min(MAX_BLOCK_ROWS, taller_than_wide))


def total(work: Callable[[slice], T], blocks: list[slice], combine: Callable[[T, T], T]) -> T:
    """The blocks' results combined, in the same order on any number of threads."""

    def task(some: slice) -> T:
        with np.errstate(all="ignore"):  # callers check the result
            return reduce(combine, map(work, blocks[some]))

    return reduce(combine, map_threads(task, row_blocks(len(blocks), _BLOCKS_PER_TASK)))


def gram(matrix: Matrix, weights: Array | None = None) -> Array:
    """X'WX, for row weights W of 0 or more. No level may be unseen."""
    return gram_of_blocks(lambda rows: matrix.block(rows).compact(), matrix, weights)


def gram_of_blocks(
    block: Callable[[slice], Matrix], source: Matrix, weights: Array | None = None
) -> Array:
    """X'WX, where `block` builds rows of X and leaves the wide categories of `source` as codes."""

    def with_numbers(rows: slice) -> Array:
        part = block(rows)
        if weights is None:
            return part.transposed_times(part.numbers)
        return part.weighted_products(weights[rows])

    layout = block(slice(0, 1))
    columns: Array = total(with_numbers, blocks_of(source.n_rows, len(layout.positions)), np.add)
    product = np.zeros((layout.n_columns, layout.n_columns))
    product[:, layout.positions] = columns
    product[layout.positions] = columns.T

    spans = [category.span for category in layout.categories]
    coded = list(zip(spans, source.wide_categories, strict=True))
    for span, category in coded:
        np.fill_diagonal(product[span, span], category.counts(weights))
    for (down, first), (across, second) in combinations(coded, 2):
        product[down, across] = _cross_table(first, second, weights)
        product[across, down] = product[down, across].T
    return product


def _cross_table(first: Category, second: Category, weights: Array | None) -> Array:
    height, width = len(first.shares), len(second.shares)
    cells = first.codes.astype(np.intp) * width + second.codes
    table = np.bincount(cells, weights, height * width).reshape(height, width)
    return np.asarray(table[first.levels_with_columns][:, second.levels_with_columns])
