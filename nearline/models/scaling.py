"""Centring and standardising encoded columns, as learned on the training rows."""

from dataclasses import dataclass

import numpy as np

from nearline.arrays import Array
from nearline.maths.doubledouble import EPSILON
from nearline.maths.matrix import Matrix
from nearline.maths.statistics import middle_values, spaced_rows
from nearline.models.design import require_cells
from nearline.models.training import Training


@dataclass
class Scaling:
    centre: Array
    scale: Array
    varies: Array

    @classmethod
    def learn(cls, training: Training, standardise: bool = True) -> tuple["Scaling", Array]:
        """The scaling and the scaled matrix. Indicators stay 0 and 1."""
        design = training.matrix
        require_cells(design.n_rows, design.n_columns)
        matrix = np.ascontiguousarray(design.dense())
        measured = np.zeros(design.n_columns, bool)
        for term, span in training.encoding.spans:
            measured[span] = not term.is_indicator
        # A median is a data value, so subtracting it keeps a grid with a large offset exact.
        centre = middle_values(matrix[spaced_rows(len(matrix))]) * measured
        matrix -= centre
        spread = np.zeros(design.n_columns)
        for column in np.flatnonzero(measured):
            spread[column] = matrix[:, column].std()  # one at a time, NumPy sums pairwise
        varies = spread > 2 * EPSILON * np.abs(centre)
        scale = np.where(varies & standardise, spread, 1.0)
        matrix /= scale
        return cls(centre, scale, varies), matrix

    def apply(self, design: Matrix) -> Array:
        matrix = np.ascontiguousarray(design.dense())
        matrix -= self.centre
        matrix /= self.scale
        return matrix
