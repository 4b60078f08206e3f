"""Points cut into tiles along their principal axes, so that a query can skip the far tiles."""

from math import ceil

import numpy as np

from nearline.arrays import Array
from nearline.maths.neighbours.points import size_of
from nearline.maths.samples import spaced_rows
from nearline.system.threads import row_blocks

MAX_TILE = 2048  # larger tiles are skipped less often; smaller ones make threads queue for Python
MIN_TILES = 3  # of fewer, a query could hardly skip any
MAX_AXES = 6  # each cut halves the points, so few axes are ever cut
QUERY_GROUP = 256  # no block of queries is smaller, so the order within one would not help
MARGIN = 1e-9  # of a point's length: far more than projecting it can round


class Tiles:
    """Each holds `size` points, a multiple of `multiple`. Only the last may have fewer."""

    def __init__(self, numbers: Array, multiple: int) -> None:
        n_tiles = ceil(len(numbers) / MAX_TILE)
        self.size = multiple * ceil(len(numbers) / n_tiles / multiple)
        self.spans = row_blocks(len(numbers), self.size)
        self._axes = _principal_axes(numbers) if n_tiles >= MIN_TILES else numbers[:0]
        projected = self._axes @ numbers.T
        self.order = _cut(projected, self.size)
        projected, starts = projected.take(self.order, 1), [span.start for span in self.spans]
        margin = MARGIN * np.sqrt(size_of(numbers, "euclidean").max())
        self._low = np.minimum.reduceat(projected, starts, axis=1) - margin
        self._high = np.maximum.reduceat(projected, starts, axis=1) + margin

    def gaps(self, queries: Array) -> Array:
        """Tiles x queries: a lower bound on the Euclidean distance, and so on the Manhattan one."""
        squares = np.zeros((len(self.spans), len(queries)))
        for places, low, high in zip(self._axes @ queries.T, self._low, self._high, strict=True):
            squares += (places - np.clip(places, low[:, None], high[:, None])) ** 2
        return np.sqrt(squares) * (1 - MARGIN)

    def grouped(self, queries: Array) -> Array:
        """An order in which near queries lie together, and so skip the same tiles."""
        return _cut(self._axes @ queries.T, QUERY_GROUP)


def _principal_axes(numbers: Array) -> Array:
    sample = numbers[spaced_rows(len(numbers))]
    return np.linalg.svd(sample - sample.mean(axis=0), full_matrices=False).Vh[:MAX_AXES]


def _cut(coordinates: Array, size: int) -> Array:
    """From axes x points, their order after halving the widest axis until parts have `size`."""
    n_axes, n_points = coordinates.shape
    if n_points <= size or not n_axes:
        return np.arange(n_points)
    widest = coordinates[:, spaced_rows(n_points)].var(axis=1).argmax()
    half = size * (ceil(n_points / size) // 2)
    parts = np.split(np.argpartition(coordinates[widest], half), [half])
    return np.concatenate([part[_cut(coordinates.take(part, 1), size)] for part in parts])
