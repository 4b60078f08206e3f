"""What every search method offers."""

from typing import Literal, NamedTuple, Protocol

from nearline.arrays import Array

Metric = Literal["euclidean", "manhattan"]


class Found(NamedTuple):
    """The nearest points of each query, nearest first."""

    distances: Array
    indices: Array
    horizon: Array  # no point that is left out lies nearer than this


class Search(Protocol):
    def query(self, queries: Array, count: int) -> Found: ...
