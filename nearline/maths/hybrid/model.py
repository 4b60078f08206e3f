"""A fitted hybrid: its predictions, and their parts."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from nearline.arrays import Array
from nearline.maths.hybrid.basis import Basis
from nearline.maths.hybrid.design import Design
from nearline.maths.hybrid.fits import probabilities
from nearline.maths.hybrid.landmarks import Landmarks
from nearline.maths.hybrid.leftovers import Leftovers
from nearline.maths.hybrid.repeats import Repeats
from nearline.maths.matrix import Matrix
from nearline.system.threads import row_blocks

LEAST_PROBABILITY = 1e-15  # no class is certain, however far out a row lies
SEARCH_ROWS = 2**16  # enough that building the search for them costs little


@dataclass
class Correction:
    """What the neighbours make of the curves."""

    landmarks: Landmarks
    coefficients: Array  # of the basis's columns, and then of the landmarks
    leftovers: Leftovers | None


@dataclass
class Blend:
    """Its outputs are links: the target, the log odds of two classes, or each class's logit."""

    repeats: Repeats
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
        if not self.has_classes:
            return links
        return np.clip(probabilities(links), LEAST_PROBABILITY, 1 - LEAST_PROBABILITY)

    def links(self, matrix: Matrix, skip: int = 0) -> Array:
        """`skip` is 1 for a training row, which is its own nearest neighbour."""
        if self.correction is None:
            links = self._by_blocks(matrix, lambda block: block.times(self.curves))
        else:
            links = self._corrected(self.correction, matrix, skip)
        return self.centre + self.scale * links

    @property
    def base(self) -> Array:
        """The curves' mean on the training rows."""
        mean = self.curves[0] + self.mean_effects.sum(axis=0)
        return np.asarray(self.centre + self.scale * mean)

    def effects(self, matrix: Matrix) -> Array:
        """What each feature's curve adds to the base: rows x features x outputs."""
        effects = self._by_blocks(matrix, lambda block: self.basis.effects(block, self.curves))
        effects -= self.mean_effects
        effects *= self.scale
        return effects

    def _corrected(self, correction: Correction, matrix: Matrix, skip: int) -> Array:
        landmarks, coefficients = correction.landmarks, correction.coefficients
        links = self._by_blocks(matrix, lambda block: landmarks.beside(block).times(coefficients))
        if correction.leftovers:
            # The search has threads of its own, so these blocks go one after another.
            for rows in row_blocks(matrix.n_rows, SEARCH_ROWS):
                points = self._by_blocks(
                    matrix.block(rows), lambda block: block.times(landmarks.axes)
                )
                links[rows] += correction.leftovers.steps(points, skip)
        return links

    def _by_blocks(self, matrix: Matrix, work: Callable[[Matrix], Array]) -> Array:
        """`work` gets the rows in the basis's columns."""
        return Design(self.repeats.beside(matrix), self.basis.expand, keep=False).map(work)
