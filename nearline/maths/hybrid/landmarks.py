"""The second fit: the curves' columns, and beside them each row's likeness to some landmark rows.

This is a Gaussian process on a subset of its rows (Nyström's method), solved as least squares.
"""

from dataclasses import dataclass

import numpy as np

from nearline.arrays import Array
from nearline.maths.hybrid.basis import Basis
from nearline.maths.hybrid.caution import best_penalty
from nearline.maths.hybrid.design import Design, with_columns
from nearline.maths.hybrid.distance import drawn_by_residual, likeness
from nearline.maths.hybrid.equations import Penalty
from nearline.maths.hybrid.fits import Fit
from nearline.maths.hybrid.rows import Rows
from nearline.maths.matrix import Matrix

# The fit takes their square for each row, so a long table gets fewer. Its nearest rows, being
# nearer, make up for some of that.
MAX_LANDMARKS, LONG_TABLE_LANDMARKS, FULL_ROWS = 500, 300, 5000
MIN_INFORMATION = 0.15  # the signal over noise that one must add, summed over the rows near it
NUGGET = 1e-6  # lets two landmarks be the same point
CAUTIONS = (1, 30, 1e9)  # factors on their penalty for dependent rows; the last turns them off


@dataclass
class Landmarks:
    axes: Array  # the basis's columns x the axes of the space that they lie in
    points: Array

    @classmethod
    def choose(
        cls, axes: Array, points: Array, residuals: Array, signal: float, n_rows: int
    ) -> "Landmarks":
        """As many as the data can inform. `signal` is a usual row's, over its noise."""
        affordable = int(MAX_LANDMARKS * np.sqrt(FULL_ROWS / n_rows))
        count = min(MAX_LANDMARKS, max(affordable, LONG_TABLE_LANDMARKS))
        drawn = points[drawn_by_residual(residuals)[:count]]
        # The j-th adds the variance that those before it leave, for about one row in j.
        novelty = np.linalg.cholesky(_among(drawn)).diagonal() ** 2
        information = signal * novelty * n_rows / np.arange(1, len(drawn) + 1)
        return cls(axes, drawn[information > MIN_INFORMATION])

    def beside(self, curves: Matrix) -> Matrix:
        """Rows in the basis's columns, with one more column for each landmark."""
        return with_columns(curves, likeness(self.points, curves.times(self.axes))[0].T)

    def fit(self, curves: Fit, basis: Basis, penalty: Penalty, signal: float, rows: Rows) -> Fit:
        """`penalty` is the curves' own. They are fitted again, as landmarks take over some work."""
        design = Design(rows.matrix, lambda block: self.beside(basis.expand(block)))
        start = np.pad(curves.coefficients, ((0, len(self.points)), (0, 0)))
        fit = type(curves)(design, curves.targets, start)
        corner = _among(self.points) / signal
        candidates = [Penalty(penalty.diagonal, caution * corner) for caution in CAUTIONS]
        fit.settle(candidates[best_penalty(fit, candidates, rows) if rows.splits else 0])
        return fit


def _among(points: Array) -> Array:
    return np.asarray(likeness(points, points)[0] + NUGGET * np.eye(len(points)))
