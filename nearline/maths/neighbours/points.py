"""Points with numbers and categories, and the distance between them.

Searches work in sizes, which add up over the columns: Manhattan distances, or squares of
Euclidean ones.
"""

from dataclasses import dataclass
from typing import Literal, NamedTuple, Protocol

import numpy as np

from nearline.arrays import Array

Distance = Literal["euclidean", "manhattan"]
POWER = {"euclidean": 2, "manhattan": 1}  # a size is a distance to this power
MISMATCH = 2  # the size between two levels, whose 0/1 columns would differ in two places


@dataclass
class Points:
    numbers: Array  # rows x columns
    codes: Array  # rows x categories

    @classmethod
    def of(cls, numbers: Array) -> "Points":
        return cls(numbers, np.empty((len(numbers), 0), np.int32))

    def __len__(self) -> int:
        return len(self.numbers)

    @property
    def n_numbers(self) -> int:
        return int(self.numbers.shape[1])

    @property
    def n_categories(self) -> int:
        return int(self.codes.shape[1])

    def take(self, rows: Array) -> "Points":
        return Points(self.numbers.take(rows, 0), self.codes.take(rows, 0))

    def block(self, rows: slice) -> "Points":
        return Points(self.numbers[rows], self.codes[rows])

    def starts_of_runs(self) -> Array:
        """A mask of the points that differ from the one before."""
        starts = np.ones(len(self), bool)
        starts[1:] = (self.numbers[1:] != self.numbers[:-1]).any(axis=1)
        starts[1:] |= (self.codes[1:] != self.codes[:-1]).any(axis=1)
        return starts

    def sizes_to(self, queries: "Points", indices: Array, metric: Distance) -> Array:
        """From each query to the points in its row of `indices`."""
        gaps = self.numbers.take(indices, 0)
        gaps -= queries.numbers[:, None]
        sizes = size_of(gaps, metric)
        if self.n_categories:
            differs = self.codes.take(indices, 0) != queries.codes[:, None]
            sizes += MISMATCH * differs.sum(axis=2)
        return sizes


def size_of(vectors: Array, metric: Distance) -> Array:
    """Along the last axis, where `einsum` is much faster than `sum`."""
    if metric == "manhattan":
        return np.asarray(np.einsum("...i->...", np.abs(vectors)))
    return np.asarray(np.einsum("...i,...i->...", vectors, vectors))


class Found(NamedTuple):
    """The nearest points of each query, nearest first."""

    sizes: Array
    indices: Array
    horizon: Array  # no point that is left out has a smaller size


class Search(Protocol):
    def order(self, queries: Points) -> Array:
        """The order in which these queries are answered fastest."""

    def query(self, queries: Points, count: int) -> Found: ...


def smallest(sizes: Array, indices: Array, count: int) -> tuple[Array, Array]:
    """The `count` nearest of each query's candidates, in order."""
    chosen = np.argsort(sizes, axis=1)[:, :count]
    chosen += np.arange(len(sizes))[:, None] * sizes.shape[1]
    return sizes.take(chosen), indices.take(chosen)


def ranges(starts: Array, lengths: Array) -> Array:
    """Several ranges of integers, joined."""
    ends = np.cumsum(lengths)
    return np.asarray(np.arange(lengths.sum()) + np.repeat(starts - (ends - lengths), lengths))
