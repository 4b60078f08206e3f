"""A wide matrix that is made from a narrow one, a block of rows at a time."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from nearline.arrays import Array
from nearline.maths.gram import blocks_of, gram_of_blocks, total
from nearline.maths.hybrid.equations import Tall, Wide
from nearline.maths.linear.cholesky import widest_category
from nearline.maths.matrix import Category, Matrix
from nearline.system.threads import map_threads

KEPT_CELLS = 2**23  # 67 MB. A larger design is made again for each pass over its rows
WIDE = 2  # with more columns than this for each row, a system in the rows is quicker
WRITTEN_LEVELS = 64  # beside hundreds of other columns, this many 0/1 columns cost less than codes


def stays_coded(category: Category) -> bool:
    return category.width > WRITTEN_LEVELS


class Design:
    def __init__(
        self, source: Matrix, expand: Callable[[Matrix], Matrix], keep: bool = True
    ) -> None:
        self._source, self._expand = source, expand
        layout = expand(source.block(slice(0, 1)))
        self.n_rows, self.n_columns = source.n_rows, layout.n_columns
        self._width = len(layout.positions)
        self._widest = widest.span if (widest := widest_category(layout)) else slice(0, 0)
        is_small = self.n_rows * self._width <= KEPT_CELLS
        self._kept = expand(source) if keep and is_small else None

    def take(self, rows: Array) -> "Design":
        return Design(self._source.take(rows), self._expand)

    def map(self, work: Callable[[Matrix], Array], first: slice = slice(None)) -> Array:
        """What `work` gives for each row, or for the first ones."""
        if self._kept is not None:
            return work(self._kept.block(first))
        _, stop, _ = first.indices(self.n_rows)
        blocks = blocks_of(stop, self._width) or [first]  # no rows still give a result its shape
        return np.concatenate(list(map_threads(lambda rows: work(self._block(rows)), blocks)))

    def times(self, coefficients: Array, first: slice = slice(None)) -> Array:
        return self.map(lambda block: block.times(coefficients), first)

    def means(self) -> Array:
        def sums(rows: slice) -> Array:
            return self._block(rows).transposed_times(np.ones((rows.stop - rows.start, 1)))

        summed: Array = total(sums, blocks_of(self.n_rows, self._width), np.add)
        return summed / self.n_rows

    def equations(self, target: Array, weights: Array | None = None) -> Tall | Wide:
        if WIDE * self.n_rows < self.n_columns:
            roots = np.ones(self.n_rows) if weights is None else np.sqrt(weights)
            return Wide(self._block(slice(None)).dense() * roots[:, None], target * roots)
        coded = replace(self._source, categories=[*filter(stays_coded, self._source.categories)])

        def with_target(rows: slice) -> Matrix:
            return with_columns(self._block(rows), target[rows, None])

        return Tall(gram_of_blocks(with_target, coded, weights), self._widest)

    def _block(self, rows: slice) -> Matrix:
        if self._kept is None:
            return self._expand(self._source.block(rows))
        return self._kept.block(rows)


def with_columns(matrix: Matrix, columns: Array) -> Matrix:
    """A copy with more numbers, after all of its columns."""
    positions = np.concatenate([matrix.positions, matrix.n_columns + np.arange(columns.shape[1])])
    numbers = np.empty((matrix.n_rows, len(positions)), order="F")
    np.concatenate([matrix.numbers, columns], axis=1, out=numbers)
    return replace(matrix, numbers=numbers, positions=positions)
