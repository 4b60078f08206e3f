"""The second fit: the curves' columns, and beside them each row's likeness to some landmark rows.

This is a Gaussian process on a subset of its rows (Nyström's method), solved as least squares.
"""

from dataclasses import dataclass

import numpy as np

from nearline.arrays import Array
from nearline.maths.hybrid.basis import Basis
from nearline.maths.hybrid.caution import best_penalty
from nearline.maths.hybrid.design import Design
from nearline.maths.hybrid.distance import likeness
from nearline.maths.hybrid.fits import Fit
from nearline.maths.hybrid.rows import Rows
from nearline.maths.matrix import Matrix

LANDMARKS = 400
NUGGET = 1e-6  # lets two landmarks be the same point
CAUTIONS = (1, 30, 1e9)  # factors on their penalty for dependent rows; the last turns them off


@dataclass
class Landmarks:
    axes: Array  # the basis's columns x the axes of the space that they lie in
    points: Array

    @classmethod
    def choose(cls, axes: Array, points: Array, residuals: Array) -> "Landmarks":
        """A row's chance grows with its residual, so they gather where the curves miss."""
        lots = np.random.default_rng(0).exponential(size=len(points))
        merits = np.abs(residuals).sum(axis=1) / lots
        return cls(axes, points[np.argsort(-merits, kind="stable")[:LANDMARKS]])

    def beside(self, curves: Matrix) -> Matrix:
        """Rows in the basis's columns, with one more column for each landmark."""
        alike = likeness(self.points, curves.times(self.axes))[0].T
        positions = np.concatenate([curves.positions, curves.n_columns + np.arange(alike.shape[1])])
        return Matrix(np.hstack([curves.numbers, alike]), positions, curves.categories)

    def fit(self, curves: Fit, basis: Basis, penalty: Array, signal: float, rows: Rows) -> Fit:
        """`penalty` is the curves' own. They are fitted again, as landmarks take over some work."""
        count = len(self.points)
        design = Design(rows.matrix, lambda block: self.beside(basis.expand(block)))
        start = np.pad(curves.coefficients, ((0, count), (0, 0)))
        fit = type(curves)(design, curves.targets, start)
        own = (likeness(self.points, self.points)[0] + NUGGET * np.eye(count)) / signal

        def joint(caution: float) -> Array:
            both = np.pad(penalty, (0, count))
            both[-count:, -count:] = caution * own
            return both

        caution = CAUTIONS[0]
        if rows.splits:
            caution = CAUTIONS[best_penalty(fit, [joint(one) for one in CAUTIONS], rows.splits)]
        fit.settle(joint(caution))
        return fit
