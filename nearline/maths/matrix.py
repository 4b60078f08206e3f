"""A matrix of numbers and 0/1 columns, in which each category is held as one column of codes."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np

from nearline.arrays import Array

UNSEEN = -1
# Up to about this width, a matrix product over 0/1 columns is quicker than sums by code.
NARROW = 12
# A product with few cells is taken as a stack of short ones. OpenBLAS then multiplies in place,
# where it would first copy both matrices, and NumPy lets other threads run.
_FEW_CELLS = 500
_STACKED_ROWS = 256


@dataclass
class Category:
    codes: Array  # each row's level, or UNSEEN for one that training never saw
    shares: Array  # of the training rows, at each level
    reference: int | None  # the level that gets no column
    start: int  # the position of its first column

    @property
    def width(self) -> int:
        return len(self.shares) if self.reference is None else len(self.shares) - 1

    @property
    def span(self) -> slice:
        return slice(self.start, self.start + self.width)

    @cached_property
    def levels_with_columns(self) -> Array:
        every = np.arange(len(self.shares))
        return every if self.reference is None else every[every != self.reference]

    def indicators(self, rows: slice) -> Array:
        """The 0/1 columns. An unseen level is the mix of the known ones, as in training."""
        codes, levels = self.codes[rows], self.levels_with_columns
        columns = (levels[:, None] == codes).T.astype(np.float64)
        columns[codes == UNSEEN] = self.shares[levels]
        return np.asarray(columns)

    def by_level(self, by_column: Array) -> Array:
        """A row for each level from one for each column. UNSEEN finds the last row, their mix."""
        table = np.zeros((len(self.shares) + 1, *by_column.shape[1:]))
        table[self.levels_with_columns] = by_column
        table[UNSEEN] = np.tensordot(self.shares, table[:UNSEEN], 1)
        return table

    def counts(self, weights: Array | None) -> Array:
        """The number of rows in each column, or their total weight. No level may be unseen."""
        return np.bincount(self.codes, weights, len(self.shares))[self.levels_with_columns]

    def column_sums(self, values: Array) -> Array:
        """Columns x k: the sums of rows x k values."""
        codes = self.codes.astype(np.intp, copy=False)  # once, not k times
        sums = np.zeros((values.shape[1], len(self.shares)))
        for row, column in zip(sums, values.T, strict=True):
            np.add.at(row, codes, column)
        return sums.T[self.levels_with_columns]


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
        is_in_order = np.array_equal(self.positions, np.arange(self.n_columns))
        out[:, slice(None) if is_in_order else self.positions] = self.numbers[rows]
        for category in self.categories:
            out[:, category.span] = category.indicators(rows)

    def take(self, rows: Array) -> "Matrix":
        numbers = (
            self.numbers.take(rows, 0) if self.order == "C" else self.numbers.T.take(rows, 1).T
        )
        categories = [replace(one, codes=one.codes[rows]) for one in self.categories]
        return Matrix(numbers, self.positions, categories)

    def block(self, rows: slice) -> "Matrix":
        """Some rows, without a copy."""
        categories = [replace(one, codes=one.codes[rows]) for one in self.categories]
        return Matrix(self.numbers[rows], self.positions, categories)

    def number(self, position: int) -> Array:
        """One column of numbers, by its position among all columns, without a copy."""
        return self.numbers[:, np.flatnonzero(self.positions == position)[0]]

    def dense(self) -> Array:
        out = np.empty((self.n_rows, self.n_columns), order=self.order)
        self.fill(slice(None), out)
        return out

    @property
    def wide_categories(self) -> list[Category]:
        return [one for one in self.categories if one.width > NARROW]

    def compact(self) -> "Matrix":
        """The same matrix in the form that multiplies fastest: only wide categories stay codes."""
        narrow = [one for one in self.categories if one.width <= NARROW]
        if not narrow:
            return self
        spans = [np.arange(one.start, one.span.stop) for one in narrow]
        positions = np.concatenate([self.positions, *spans])
        numbers = np.empty((self.n_rows, len(positions)), order="F")
        columns = [self.numbers, *(one.indicators(slice(None)) for one in narrow)]
        np.concatenate(columns, axis=1, out=numbers)
        return Matrix(numbers, positions, self.wide_categories)

    def times(self, weights: Array) -> Array:
        """X @ weights, which have any number of axes after the first."""
        product = np.tensordot(self.numbers, weights[self.positions], 1)
        for category in self.categories:
            product += category.by_level(weights[category.span]).take(category.codes, axis=0)
        return product

    def transposed_times(self, values: Array) -> Array:
        """X' @ values, for rows x k values."""
        product = np.empty((self.n_columns, values.shape[1]))
        product[self.positions] = _inner_products(self.numbers, values)
        for category in self.categories:
            product[category.span] = category.column_sums(values)
        return product

    def weighted_products(self, weights: Array) -> Array:
        """X'W @ numbers. Rows are scaled by roots, since a symmetric product is half the work."""
        if not weights.all():
            used = np.flatnonzero(weights)
            return self.take(used).weighted_products(weights[used])
        roots = np.sqrt(weights)[:, None]
        scaled = self.numbers * roots
        product = np.empty((self.n_columns, len(self.positions)))
        product[self.positions] = _inner_products(scaled, scaled)
        if self.categories:
            scaled *= roots
        for category in self.categories:
            product[category.span] = category.column_sums(scaled)
        return product

    def quadratic_forms(self, symmetric: Array) -> Array:
        """x' S x for each row x."""
        from_numbers = self.numbers @ symmetric[np.ix_(self.positions, self.positions)]
        total = np.zeros(self.n_rows)
        for first in self.categories:
            by_level = first.by_level(symmetric[first.span])
            from_numbers += 2 * by_level[:, self.positions].take(first.codes, axis=0)
            for second in self.categories:
                total += second.by_level(by_level[:, second.span].T)[second.codes, first.codes]
        return np.asarray(total + np.einsum("ij,ij->i", from_numbers, self.numbers))


def _inner_products(left: Array, right: Array) -> Array:
    """left' @ right."""
    if not 0 < left.shape[1] * right.shape[1] <= _FEW_CELLS or len(left) < 2 * _STACKED_ROWS:
        return np.asarray(left.T @ right)
    if right is left:  # NumPy would call the routine for squares, which always copies
        later = _inner_products(left, left[:, 1:])
        return np.column_stack([[left[:, 0] @ left[:, 0], *later[0]], later])
    whole = len(left) - len(left) % _STACKED_ROWS
    lefts, rights = (one[:whole].reshape(-1, _STACKED_ROWS, one.shape[1]) for one in (left, right))
    return np.asarray(np.sum(lefts.mT @ rights, axis=0) + left[whole:].T @ right[whole:])
