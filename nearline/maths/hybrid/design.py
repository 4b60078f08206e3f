"""A wide matrix that is made from a narrow one, a block of rows at a time."""

from collections.abc import Callable, Iterator

import numpy as np

from nearline.arrays import Array
from nearline.maths.gram import gram
from nearline.maths.matrix import Matrix
from nearline.system.threads import row_blocks

KEPT_CELLS = 2**25  # 270 MB. A larger design is made again for each pass over its rows
BLOCK_ROWS = 4096


class Design:
    def __init__(self, source: Matrix, expand: Callable[[Matrix], Matrix]) -> None:
        self._source, self._expand = source, expand
        first = expand(source.block(slice(0, BLOCK_ROWS)))
        self.n_rows, self.n_columns = source.n_rows, first.n_columns
        self._kept = [first]
        if self.n_rows * len(first.positions) <= KEPT_CELLS:
            later = row_blocks(self.n_rows, BLOCK_ROWS)[1:]
            self._kept += [expand(source.block(rows)) for rows in later]

    def _blocks(self, n_rows: int) -> Iterator[tuple[slice, Matrix]]:
        for at, rows in enumerate(row_blocks(n_rows, BLOCK_ROWS)):
            is_kept = at < len(self._kept)
            yield rows, self._kept[at] if is_kept else self._expand(self._source.block(rows))

    def take(self, rows: Array) -> "Design":
        return Design(self._source.take(rows), self._expand)

    def times(self, coefficients: Array, first: slice = slice(None)) -> Array:
        """X @ coefficients, for all rows or the first ones."""
        blocks = self._blocks(min(first.stop or self.n_rows, self.n_rows))
        return np.concatenate([block.times(coefficients) for _, block in blocks])[first]

    def means(self) -> Array:
        blocks = (block for _, block in self._blocks(self.n_rows))
        sums = sum(block.transposed_times(np.ones((block.n_rows, 1))) for block in blocks)
        return np.asarray(sums)[:, 0] / self.n_rows

    def normal_equations(self, weights: Array | None, values: Array) -> tuple[Array, Array]:
        """X'WX and X'v."""
        left, right = np.zeros((self.n_columns, self.n_columns)), np.zeros(self.n_columns)
        for rows, block in self._blocks(self.n_rows):
            left += gram(block, None if weights is None else weights[rows])
            right += block.transposed_times(values[rows, None])[:, 0]
        return left, right
