"""Which points share a query's levels: by 0/1 columns for common levels, by lists for rare ones."""

import numpy as np

from nearline.arrays import Array
from nearline.maths.neighbours.points import ranges

# A column costs each pair of a query and a point about 0.02 ns. A list costs about 10 ns, but only
# the pairs that both have the level. So they break even where the share squared is 0.02 / 10.
COMMON_SHARE = (0.02 / 10) ** 0.5
_NO_COLUMN = -1


class Levels:
    """The levels of all categories, in one numbering."""

    def __init__(self, codes: Array, tiles: list[slice]) -> None:
        levels = _numbered(codes)
        self._column_of = _columns_by_level(levels)
        self.n_columns = int(self._column_of.max()) + 1
        self._lists = []
        for tile in tiles:
            points, rare = self._rare(codes[tile])
            order = np.argsort(rare)
            self._lists.append((points[order], rare[order]))

    def common(self, codes: Array) -> tuple[Array, Array]:
        """The row and the 0/1 column of each common level."""
        columns = self._column_of.take(_numbered(codes), mode="clip")
        rows, categories = np.nonzero(columns != _NO_COLUMN)
        return rows, columns[rows, categories]

    def _rare(self, codes: Array) -> tuple[Array, Array]:
        """The row and the number of each other level."""
        levels = _numbered(codes)
        rows, categories = np.nonzero(self._column_of.take(levels, mode="clip") == _NO_COLUMN)
        return rows, levels[rows, categories]

    def rare_matches(self, tile: int, codes: Array, point_step: int, query_step: int) -> Array:
        """Flat positions in the tile's points x queries, once for each rare level they share."""
        (points, theirs), (queries, levels) = self._lists[tile], self._rare(codes)
        starts = np.searchsorted(theirs, levels)
        lengths = np.searchsorted(theirs, levels, side="right") - starts
        positions = (points * point_step).take(ranges(starts, lengths))
        return np.asarray(positions + np.repeat(queries * query_step, lengths))


def _numbered(codes: Array) -> Array:
    """The categories take turns, starting with UNSEEN, whose code is -1."""
    n_categories = codes.shape[1]
    return np.asarray((codes + np.intp(1)) * n_categories + np.arange(n_categories))


def _columns_by_level(levels: Array) -> Array:
    """The last entry stands for all the later levels, which no point has."""
    counts = np.append(np.bincount(levels.ravel()), 0)
    is_common = counts > COMMON_SHARE * len(levels)
    return np.where(is_common, np.cumsum(is_common) - 1, _NO_COLUMN)
