"""The variance of coefficients on Q, measured from residuals that need not be alike or independent.

Each estimator also gives its degrees of freedom: those of the Wishart law that it resembles most
if the errors are in fact independent and normal (Bell and McCaffrey, 2002; Tipton and Pustejovsky,
2015). No n-by-n matrix is formed.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from nearline.arrays import Array
from nearline.maths.gram import blocks_of, total
from nearline.maths.linear.fit import FULL_LEVERAGE, Fit
from nearline.maths.matrix import Matrix
from nearline.system.progress import with_progress
from nearline.system.threads import row_blocks

# Given positions in the table, their rows of Q and residuals. A position may have several rows.
Rows = Callable[[Array], tuple[Array, Array]]

# Times periods^(2/3), the number of cosines. The paper's 0.4 suits an autocorrelation of 0.7; at
# 0.9 it turns a 5% test into a 10% one, and this into 8%.
COSINE_RATE = 0.3
MAX_PERIODS = 4096  # gives 77 cosines, and more would add no power worth their cost
FEWEST_COSINES = 3  # with fewer degrees of freedom, a test can find next to nothing
_NO_LEVERAGE = 1e-13
_BATCH_CELLS = 2**19
_EXACT_DF_CELLS = 10**7  # groups x terms²


class Sandwich(Protocol):
    matrix: Array
    private: Array  # the projection on directions that rest on one row or group alone

    def df(self, roots: Array, hypotheses: list[Array]) -> tuple[Array, Array]:
        """For each row of `roots`, and for each set of orthonormal directions tested together."""


def _wishart_df(hypotheses: list[Array], variances: Array | list[float]) -> Array:
    """The entries of a q-by-q Wishart matrix with mean I have a total variance of q(q + 1)/df."""
    sizes = np.array([directions.shape[1] for directions in hypotheses])
    return np.asarray(sizes * (sizes + 1) / np.asarray(variances))


def _unit_rows(roots: Array) -> Array:
    lengths = np.linalg.norm(roots, axis=1, keepdims=True)
    return np.asarray(roots / np.where(lengths, lengths, 1))


class SingleRows:
    """HC3, for least squares: each squared residual over (1 - leverage)²."""

    def __init__(self, fit: Fit, source: Matrix, residuals: Array, *, is_textbook: bool) -> None:
        """The textbook's tests have the residual degrees of freedom, even for a level of 2 rows."""
        self._fit, self._source, self._is_textbook = fit, source, is_textbook
        leverages = fit.quadratic_forms(source)
        is_alone = leverages > FULL_LEVERAGE
        self._inflation = 1 / np.where(is_alone, np.inf, 1 - leverages)
        self.matrix = fit.weighted_gram(source, (residuals * self._inflation) ** 2)
        alone = fit.orthonormal(source.take(np.flatnonzero(is_alone)))
        self.private = alone.T @ alone

    def df(self, roots: Array, hypotheses: list[Array]) -> tuple[Array, Array]:
        """The bounds of `Groups.df`, for groups of one row."""
        fit, source = self._fit, self._source
        residual_df = source.n_rows - roots.shape[1]
        if self._is_textbook:
            return np.full(len(roots), float(residual_df)), np.empty(0)
        on_basis = fit.inverse @ _unit_rows(roots).T

        def fourth_powers(rows: slice) -> Array:
            parts = fit.basis.block(source, rows).times(on_basis)
            np.square(parts, out=parts)
            return np.asarray(self._inflation[rows] @ np.square(parts, out=parts))

        bound: Array = total(fourth_powers, blocks_of(source.n_rows, len(roots)), np.add)
        joint = [2 * fit.squared_lengths(source, one) ** 2 @ self._inflation for one in hypotheses]
        return np.clip(1 / bound, 1, residual_df), _wishart_df(hypotheses, joint)


class _Batch(NamedTuple):
    """Groups of one size, each rotated so that its block of the hat matrix is diagonal."""

    groups: Array
    q: Array  # groups x rows x columns
    residuals: Array  # groups x rows
    inflation: Array  # groups x rows: 1 / (1 - leverage), or 0 where the leverage is 1


@dataclass
class Groups:
    """CR2: each group's residuals times (I - H)^(-1/2), with H its block of the hat matrix."""

    rows: Rows
    codes: Array  # from 0, with none skipped
    power: float = 0.5  # 1 gives the jackknife, which for groups of one row is HC3

    def __post_init__(self) -> None:
        self._width = self.rows(np.arange(1))[0].shape[1]
        self.count = int(self.codes.max()) + 1
        self.matrix, self.private = np.zeros((2, self._width, self._width))
        for batch in self._batches():
            adjusted = batch.residuals * batch.inflation**self.power
            self._add(batch.groups, np.einsum("grc,gr->gc", batch.q, adjusted))
            # The fit absorbs a group's own error along any direction that only that group has.
            alone = batch.q[batch.inflation == 0]
            self.private += alone.T @ alone

    def _add(self, groups: Array, scores: Array) -> None:
        self.matrix += scores.T @ scores

    def _batches(self) -> Iterator[_Batch]:
        order, sizes = np.argsort(self.codes, kind="stable"), np.bincount(self.codes)
        starts, batches = np.cumsum(sizes) - sizes, []
        # Each batch adds to a square matrix, so it should be at least as large.
        batch_rows = max(_BATCH_CELLS // self._width, 2 * self._width)
        for size in np.unique(sizes).tolist():
            alike, most = np.flatnonzero(sizes == size), batch_rows // size
            batches += [alike[some] for some in row_blocks(len(alike), most)]
        for groups in with_progress(batches, "batches of groups", len(batches)):
            positions = order[starts[groups, None] + np.arange(sizes[groups[0]])]
            q, residuals = self.rows(positions.ravel())
            shape = len(groups), len(q) // len(groups)
            leverages, q, residuals = _rotated(q.reshape(*shape, -1), residuals.reshape(*shape, 1))
            room = np.where(leverages > FULL_LEVERAGE, np.inf, 1 - leverages)
            yield _Batch(groups, q, residuals[:, :, 0], 1 / room)

    def df(self, roots: Array, hypotheses: list[Array]) -> tuple[Array, Array]:
        """A term's estimated variance is e'Ae, which has (tr A)² / tr A² degrees of freedom.

        Pairs of groups add to tr A². Summing over them is dear, so for joint tests, and for very
        many groups and terms, Cauchy's inequality bounds them: slightly fewer degrees of freedom.
        """
        units = _unit_rows(roots)  # so that tr A is 1
        is_exact = self.count * roots.size <= _EXACT_DF_CELLS
        own, bound, joint = np.zeros(len(roots)), np.zeros(len(roots)), np.zeros(len(hypotheses))
        pulls = []
        for _, q, _, inflation in self._batches():
            parts = _times(q, units.T)
            shares = np.einsum("grt,grt->gt", parts, parts)
            adjusted = parts * np.sqrt(inflation)[:, :, None]
            own += np.einsum("gt,gt->t", shares, shares)
            bound += np.einsum("gt,grt,grt->t", shares, adjusted, adjusted)
            joint += [_variance_bound(_times(q, one), inflation) for one in hypotheses]
            if is_exact:
                pulls.append(adjusted.transpose(0, 2, 1) @ q)
        if is_exact:
            by_term = np.concatenate(pulls).transpose(1, 0, 2)
            bound = np.minimum(bound, own + np.maximum([*map(_between_groups, by_term)], 0))
        return np.clip(1 / bound, 1, self.count), _wishart_df(hypotheses, joint)


class Periods(Groups):
    """Equal-weighted cosines (Lazarus, Lewis, Stock and Watson, 2018) over the periods' scores.

    The scores are CR2's, so a term that rests on a few periods is treated as it is for groups.
    """

    def __post_init__(self) -> None:
        count = int(self.codes.max()) + 1
        if count > MAX_PERIODS:
            self.codes, count = self.codes * MAX_PERIODS // count, MAX_PERIODS
        self.cosines = min(count - 1, max(FEWEST_COSINES, round(COSINE_RATE * count ** (2 / 3))))
        self._scores = np.zeros((count, self.rows(np.arange(1))[0].shape[1]))
        super().__post_init__()
        angles = np.outer(np.arange(1, self.cosines + 1), np.arange(count) + 0.5) * np.pi / count
        slow_waves = np.cos(angles) @ self._scores
        self.matrix = 2 / self.cosines * slow_waves.T @ slow_waves

    def _add(self, groups: Array, scores: Array) -> None:
        self._scores[groups] = scores

    def df(self, roots: Array, hypotheses: list[Array]) -> tuple[Array, Array]:
        by_term, joint = super().df(roots, hypotheses)
        return np.minimum(by_term, self.cosines), np.minimum(joint, self.cosines)


def _times(stack: Array, matrix: Array) -> Array:
    """One large product is far quicker than one for each group."""
    return np.tensordot(stack, matrix, 1)


def _rotated(q: Array, residuals: Array) -> tuple[Array, Array, Array]:
    """Leverages, rows and residuals on the eigenvectors of each group's QQ', bar those of 0."""
    transposed = q.transpose(0, 2, 1)
    is_short = q.shape[1] <= q.shape[2]
    leverages, axes = np.linalg.eigh(q @ transposed if is_short else transposed @ q)
    matters = leverages.max(axis=0) > _NO_LEVERAGE
    leverages, axes = leverages[:, matters], axes.transpose(0, 2, 1)[:, matters]
    if is_short:
        return leverages, axes @ q, axes @ residuals
    lengths = np.sqrt(np.maximum(leverages, _NO_LEVERAGE))[:, :, None]
    return leverages, axes * lengths, axes @ (transposed @ residuals) / lengths


def _variance_bound(parts: Array, inflation: Array) -> float:
    """At most the total variance that some groups give the entries of the tested block."""
    products = parts @ parts.transpose(0, 2, 1)
    shares = np.einsum("grr->gr", products)
    traces = shares.sum(axis=1) @ np.sum(shares * inflation, axis=1)
    return float(np.einsum("grs,grs,gr->", products, products, inflation) + traces)


def _between_groups(pulls: Array) -> float:
    """The sum of the squared products of all pairs of different rows."""
    products = pulls @ pulls.T if len(pulls) < pulls.shape[1] else pulls.T @ pulls
    return float(np.sum(products**2) - np.sum(np.sum(pulls**2, axis=1) ** 2))
