"""A matrix of numbers and 0/1 columns, in which each category is held as one column of codes."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np

from nearline.arrays import Array

UNSEEN = -1


@dataclass
class Category:
    codes: Array  # each row's level, or UNSEEN for one that training never saw
    shares: Array  # of the training rows, at each level
    reference: int | None  # the level that gets no column
    start: int  # the position of its first column

    @property
    def width(self) -> int:
        return len(self.shares) - (self.reference is not None)

    @property
    def span(self) -> slice:
        return slice(self.start, self.start + self.width)

    @property
    def levels_with_columns(self) -> Array:
        every = np.arange(len(self.shares))
        return every if self.reference is None else np.delete(every, self.reference)

    def indicators(self, rows: slice) -> Array:
        """The 0/1 columns. An unseen level is the mix of the known ones, as in training."""
        codes, levels = self.codes[rows], self.levels_with_columns
        columns = (codes[:, None] == levels).astype(np.float64)
        columns[codes == UNSEEN] = self.shares[levels]
        return np.asarray(columns)


@dataclass
class Matrix:
    numbers: Array  # in either memory order, and perhaps the caller's own: never write to it
    positions: Array  # of the numbers, among all columns
    categories: list[Category]

    @classmethod
    def of(cls, numbers: Array) -> "Matrix":
        return cls(numbers, np.arange(numbers.shape[1]), [])

    @property
    def n_rows(self) -> int:
        return len(self.numbers)

    @cached_property
    def n_columns(self) -> int:
        return len(self.positions) + sum(category.width for category in self.categories)

    @property
    def order(self) -> Literal["C", "F"]:
        """The memory layout that `fill` writes fastest."""
        return "C" if self.numbers.flags.c_contiguous else "F"

    def fill(self, rows: slice, out: Array) -> None:
        """Write out some rows in full."""
        # NumPy copies to a slice of columns much faster than to a list of them.
        out[:, self.positions if self.categories else slice(None)] = self.numbers[rows]
        for category in self.categories:
            out[:, category.span] = category.indicators(rows)

    def take(self, rows: Array) -> "Matrix":
        numbers = (
            self.numbers.take(rows, 0) if self.order == "C" else self.numbers.T.take(rows, 1).T
        )
        categories = [replace(one, codes=one.codes[rows]) for one in self.categories]
        return Matrix(numbers, self.positions, categories)
