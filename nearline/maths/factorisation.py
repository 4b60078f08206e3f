"""The triangular factor of a least-squares problem: by Cholesky where that is safe, else by QR."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import reduce
from typing import TypeVar

import numpy as np

from nearline.arrays import Array
from nearline.maths.basis import Basis, Rows
from nearline.maths.doubledouble import (
    ALL_SLICES,
    SLICE_BITS,
    DoubleDouble,
    SlicedMatrix,
    add,
    multiply,
)
from nearline.maths.rank import dependencies, independent_columns
from nearline.system.threads import map_threads, row_blocks

T = TypeVar("T")
# Limits on `Factor.amplification`, under which standard errors keep 10 digits.
GRAM_LIMIT = 1e5
QR_LIMIT = 1e10
SLICED_CELLS = 2**16  # in a block that is held in several slices at once
_BLOCKS_PER_TASK = 8


class NotFiniteError(ArithmeticError):
    """The data hold NaN or infinity, or their squares overflow."""


def _upper_factor(matrix: Array) -> Array:
    return np.asarray(np.linalg.qr(matrix, mode="r"))


@dataclass
class Problem:
    """A basis over some rows, and the targets to fit, less a typical value."""

    basis: Basis
    source: Rows
    targets: Array
    target_shift: Array

    def block(self, rows: slice) -> Array:
        """The basis with the shifted targets beside it."""
        out = self.basis.block(self.source, rows, spare=self.targets.shape[1])
        np.subtract(self.targets[rows], self.target_shift, out=out[:, self.basis.width :])
        return out

    def sliced_block(self, rows: slice, kept: Array, slices: int = ALL_SLICES) -> SlicedMatrix:
        high, low = self.basis.exact_block(self.source, rows)
        if len(kept) < self.basis.width:
            high, low = high[:, kept], low[:, kept]
        return SlicedMatrix(DoubleDouble(high, low), slices)

    def blocks(self, cells: int = 2**18) -> list[slice]:
        """Cache-sized blocks, set by the data's shape alone so that sums are reproducible."""
        width = self.basis.width + self.targets.shape[1]
        return row_blocks(self.source.n_rows, min(8192, max(cells // width, 2 * width)))

    def total(
        self, work: Callable[[slice], T], combine: Callable[[T, T], T], cells: int = 2**18
    ) -> T:
        def task(blocks: list[slice]) -> T:
            with np.errstate(all="ignore"):
                return reduce(combine, map(work, blocks))

        blocks = self.blocks(cells)
        tasks = [blocks[part] for part in row_blocks(len(blocks), _BLOCKS_PER_TASK)]
        partial: Iterator[T] = map_threads(task, tasks)
        return reduce(combine, partial)

    def gram(self) -> Array:
        def square(rows: slice) -> Array:
            block = self.block(rows)
            return block.T @ block

        gram: Array = self.total(square, np.add)
        if not np.isfinite(gram).all():
            raise NotFiniteError
        return gram

    def triangle(self, block: Callable[[slice], Array], cells: int = 2**18) -> Array:
        """R of the QR factorisation of all blocks, stacked."""
        return self.total(
            lambda rows: _upper_factor(block(rows)),
            lambda upper, lower: _upper_factor(np.vstack([upper, lower])),
            cells,
        )


@dataclass
class Factor:
    """The kept basis columns equal Q @ triangle, with orthonormal Q."""

    kept: Array
    triangle: Array
    inverse: Array
    dependencies: Array  # kept x aliased
    stages: list[Array] | None = None  # two matrices whose exact product is a better inverse

    def times_inverse(self, matrix: Array) -> Array:
        """matrix @ inverse, for a sparse matrix whose rows may nearly cancel."""
        if self.stages is None:
            return np.asarray(matrix @ self.inverse)
        first, second = self.stages
        total = DoubleDouble.of(np.zeros_like(first))
        for column, row in zip(matrix.T, first, strict=True):
            at = np.flatnonzero(column)
            term = multiply(DoubleDouble.of(column[at, None]), DoubleDouble.of(row))
            total.high[at], total.low[at] = add(DoubleDouble(total.high[at], total.low[at]), term)
        return np.asarray(total.high @ second)

    @property
    def norms(self) -> Array:
        return np.asarray(np.linalg.norm(self.triangle, axis=0))

    @property
    def amplification(self) -> float:
        """The sum of the variance inflation factors: about the squared condition number."""
        return float(np.sum((self.inverse * self.norms[:, None]) ** 2))


def factorise(problem: Problem, gram: Array) -> Factor:
    width = problem.basis.width
    norms = np.sqrt(np.diag(gram)[:width])
    sizes = problem.basis.uncentred_norms(norms, problem.source.n_rows)
    return _by_cholesky(gram[:width, :width], sizes) or _by_qr(problem, sizes)


def _by_cholesky(gram: Array, sizes: Array) -> Factor | None:
    try:
        triangle = np.linalg.cholesky(gram).T
    except np.linalg.LinAlgError:
        return None
    inverse = np.linalg.inv(triangle)
    factor = Factor(np.arange(len(gram)), triangle, inverse, np.empty((len(gram), 0)))
    far_from_aliased = (sizes @ np.abs(inverse)).max() < 1e12
    return factor if factor.amplification < GRAM_LIMIT and far_from_aliased else None


def _by_qr(problem: Problem, sizes: Array) -> Factor:
    whole = problem.triangle(lambda rows: problem.basis.block(problem.source, rows))
    kept = independent_columns(whole, sizes)
    while True:
        aliased = np.setdiff1d(np.arange(len(sizes)), kept)
        triangle = _upper_factor(whole[:, kept])
        weights = dependencies(whole, kept, aliased, sizes)
        factor = Factor(kept, triangle, np.linalg.inv(triangle), weights)
        if factor.amplification < QR_LIMIT:
            return factor
        correction = _correction(problem, factor)
        # The corrected factor can expose a dependency that QR's own rounding hid.
        still_kept = independent_columns(correction @ triangle, sizes[kept])
        if len(still_kept) == len(kept):
            stages = [factor.inverse, np.linalg.inv(correction)]
            return Factor(kept, correction @ triangle, stages[0] @ stages[1], weights, stages)
        kept = kept[still_kept]


def _correction(problem: Problem, factor: Factor) -> Array:
    """Factor the nearly orthonormal basis @ inverse, formed exactly: what the first QR lost."""
    inverse = DoubleDouble.of(factor.inverse)
    cancelled_bits = np.log2(factor.amplification * problem.source.n_rows) / 2
    slices = int(np.fmin(ALL_SLICES, np.ceil(cancelled_bits / SLICE_BITS)))
    return problem.triangle(
        lambda rows: problem.sliced_block(rows, factor.kept, slices).times(inverse).high,
        SLICED_CELLS,
    )
