"""A fitted hybrid: its predictions, and their parts."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from nearline.arrays import Array
from nearline.maths.hybrid.basis import Basis
from nearline.maths.hybrid.design import BLOCK_ROWS
from nearline.maths.hybrid.fits import probabilities
from nearline.maths.hybrid.landmarks import Landmarks
from nearline.maths.hybrid.leftovers import Leftovers
from nearline.maths.matrix import Matrix
from nearline.system.threads import map_threads, row_blocks


@dataclass
class Correction:
    """What the neighbours make of the curves."""

    landmarks: Landmarks
    coefficients: Array  # of the basis's columns, and then of the landmarks
    leftovers: Leftovers | None


@dataclass
class Blend:
    """Its outputs are links: the target, the log odds of two classes, or each class's logit."""

    basis: Basis
    curves: Array  # the basis's columns x outputs
    mean_effects: Array  # features x outputs
    correction: Correction | None  # None if near rows share nothing that the curves miss
    has_classes: bool
    centre: float  # a numeric target is fitted as (target - centre) / scale
    scale: float

    def predict(self, matrix: Matrix) -> Array:
        """Rows x 1, or each class's probability."""
        links = self.links(matrix)
        return probabilities(links) if self.has_classes else links

    def links(self, matrix: Matrix, skip: int = 0) -> Array:
        """`skip` is 1 for a training row, which is its own nearest neighbour."""
        basis, correction = self.basis, self.correction

        def of_block(block: Matrix) -> Array:
            expanded = basis.expand(block)
            if correction is None:
                return expanded.times(self.curves)
            links = correction.landmarks.beside(expanded).times(correction.coefficients)
            if correction.leftovers:
                points = expanded.times(correction.landmarks.axes)
                links += correction.leftovers.steps(points, skip)
            return links

        return self.centre + self.scale * _by_blocks(of_block, matrix)

    @property
    def base(self) -> Array:
        """The curves' mean on the training rows."""
        mean = self.curves[0] + self.mean_effects.sum(axis=0)
        return np.asarray(self.centre + self.scale * mean)

    def effects(self, matrix: Matrix) -> Array:
        """What each feature's curve adds to the base: rows x features x outputs."""

        def of_block(block: Matrix) -> Array:
            effects = self.basis.effects(self.basis.expand(block), self.curves)
            return np.asarray(self.scale * (effects - self.mean_effects))

        return _by_blocks(of_block, matrix)


def _by_blocks(work: Callable[[Matrix], Array], matrix: Matrix) -> Array:
    blocks = [matrix.block(rows) for rows in row_blocks(matrix.n_rows, BLOCK_ROWS)] or [matrix]
    return np.concatenate(list(map_threads(work, blocks)))
