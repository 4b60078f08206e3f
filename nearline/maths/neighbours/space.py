"""Centring and standardising a matrix's numbers, as learned on the training rows."""

from dataclasses import dataclass

import numpy as np

from nearline.arrays import Array
from nearline.maths.columns import column_blocks
from nearline.maths.doubledouble import EPSILON
from nearline.maths.matrix import Matrix
from nearline.maths.neighbours.points import POWER, Distance, Points
from nearline.maths.samples import middle_values, spaced_rows


@dataclass
class Space:
    centre: Array
    scale: Array
    offset: float  # how far centring moves the points, which sets their rounding error

    @classmethod
    def learn(cls, numbers: Array, measured: Array, standardise: bool, metric: Distance) -> "Space":
        """Only the `measured` columns move. The others are indicators, which stay 0 and 1."""
        # A median is a data value, so subtracting it keeps a grid with a large offset exact.
        centre = np.where(measured, middle_values(numbers[spaced_rows(len(numbers))]), 0.0)
        spread = np.zeros(len(centre))
        for span, columns in column_blocks(numbers):
            columns -= centre[span, None]
            spread[span] = columns.std(axis=1)
        varies = measured & (spread > 2 * EPSILON * np.abs(centre))
        scale = np.where(varies & standardise, spread, 1.0)
        offset = np.sum(np.abs(centre / scale)[varies] ** POWER[metric]) ** (1 / POWER[metric])
        return cls(centre, scale, float(offset))

    def place(self, matrix: Matrix) -> Points:
        numbers = np.subtract(matrix.numbers, self.centre, order="C")
        numbers /= self.scale
        codes = np.empty((matrix.n_rows, len(matrix.categories)), np.int32)
        for column, category in zip(codes.T, matrix.categories, strict=True):
            column[:] = category.codes
        return Points(numbers, codes)
