"""Each query's points with the lowest bounds, gathered from one tile after another."""

import numpy as np

from nearline.arrays import Array
from nearline.maths.neighbours.points import ranges

MAX_BUNDLE = 16  # points that one comparison rules out together, by their least bound


class Shortlist:
    def __init__(self, limits: Array, count: int) -> None:
        """Each query must be offered `count` bounds below its limit, and takes no other."""
        self.reach = limits  # no point left out has a lower bound
        self._count, self._added = count, 0
        self._entries: list[tuple[Array, Array, Array]] = []  # queries, points and bounds

    def offer(self, bounds: Array, queries: Array, first_point: int, is_first: bool) -> None:
        """Take from a tile's points x queries the bounds that are within reach.

        A query's first tile sets its reach. The tile's size must be a multiple of MAX_BUNDLE.
        """
        bundle = MAX_BUNDLE  # but small enough that the `count` lowest seldom share one
        while bundle > 1 and len(bounds) < 2 * bundle * self._count:
            bundle //= 2
        # A bundle's members lie evenly through the tile, so their minimum is an elementwise one.
        members = bounds.reshape(bundle, -1, len(queries))
        least = members.min(axis=0)
        if is_first and len(least) > self._count:
            enough = np.partition(least, self._count, axis=0)[self._count]
            self.reach[queries] = np.minimum(self.reach[queries], np.nextafter(enough, np.inf))

        reach = self.reach.take(queries)
        row, column = _where(least < reach)
        theirs = members[:, row, column]
        member, hit = _where(theirs < reach.take(column))
        points = first_point + member * len(least) + row.take(hit)
        self._entries.append((queries.take(column.take(hit)), points, theirs[member, hit]))
        self._added += len(points)
        if self._added > self._count * len(self.reach):
            self._cut_back()

    def points(self) -> Array:
        """Queries x count."""
        self._cut_back()
        return self._entries[0][1].reshape(-1, self._count)

    def _cut_back(self) -> None:
        queries, points, bounds = map(np.concatenate, zip(*self._entries, strict=True))
        order = np.argsort(bounds)
        # NumPy sorts short integers in linear time.
        by_query = queries.take(order).astype(np.min_scalar_type(len(self.reach)))
        order = order.take(np.argsort(by_query, kind="stable"))
        lengths = np.bincount(queries, minlength=len(self.reach))
        starts, full = np.cumsum(lengths) - lengths, np.flatnonzero(lengths > self._count)
        self.reach[full] = bounds.take(order.take(starts[full] + self._count))
        kept = order.take(ranges(starts, np.minimum(lengths, self._count)))
        self._entries, self._added = [(queries.take(kept), points.take(kept), bounds.take(kept))], 0


def _where(mask: Array) -> tuple[Array, Array]:
    """As `np.nonzero`, which is several times slower on two axes than on one."""
    flat = np.flatnonzero(mask)
    rows = flat // max(1, mask.shape[1])
    return rows, flat - rows * mask.shape[1]
