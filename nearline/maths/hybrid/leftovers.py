"""The last step: add some of what the fit left over at a row's nearest training rows.

It catches detail that is too fine for a few hundred landmarks.
"""

from dataclasses import dataclass, replace

import numpy as np

from nearline.arrays import Array, Split
from nearline.maths.neighbours.nearest import nearest

NEIGHBOURS = 8
MAX_POINTS = 2**15  # bounds the time of a prediction and the size of a saved model
TRIAL_ROWS = 1000  # enough to estimate one factor
SOFTENING = 0.1  # of the usual squared distance, so that no neighbour's weight is infinite
DAMPING = 0.3  # the weight of an imagined row with no residual, as a share of a usual one
MIN_EVIDENCE = 2  # standard errors by which the factor must be above 0


@dataclass
class Leftovers:
    points: Array
    residuals: Array
    weights: Array  # of each row in the least-squares step
    softening: float = 0.0
    factor: float = 1.0

    @classmethod
    def learn(
        cls, points: Array, residuals: Array, weights: Array, splits: list[Split]
    ) -> "Leftovers | None":
        """None unless the neighbours' residuals foretell those of rows that are held out."""
        if len(points) <= NEIGHBOURS:
            return None
        tried, distances, indices = _held_out_neighbours(points, splits)
        if not len(tried) or not (softening := SOFTENING * np.mean(distances**2)):
            return None
        leftovers = cls(points, residuals, weights, float(softening))
        steps = leftovers._average(distances, indices)
        gains = np.sum(steps * residuals[tried], axis=1)
        if gains.sum() <= MIN_EVIDENCE * np.linalg.norm(gains):
            return None
        return replace(leftovers, factor=float(gains.sum() / np.sum(steps**2 * weights[tried])))

    def steps(self, points: Array, skip: int = 0) -> Array:
        """What to add to these rows' links, leaving out the `skip` nearest training rows."""
        distances, indices = nearest(self.points, points, NEIGHBOURS + skip)
        return self.factor * self._average(distances[:, skip:], indices[:, skip:])

    def _average(self, distances: Array, indices: Array) -> Array:
        """A Newton step on the neighbours alone. It fades with their distance."""
        closeness = self.softening / (distances**2 + self.softening)
        pull = np.einsum("ij,ijk->ik", closeness, self.residuals[indices])
        weight = np.einsum("ij,ijk->ik", closeness, self.weights[indices])
        return np.asarray(pull / (weight + DAMPING * self.weights.mean()))


def _held_out_neighbours(points: Array, splits: list[Split]) -> tuple[Array, Array, Array]:
    """Some rows, and the distances and positions of the neighbours that they may use."""
    if not splits:
        tried = np.arange(min(len(points), TRIAL_ROWS))
        distances, indices = nearest(points, points[tried], NEIGHBOURS + 1)
        is_own = indices == tried[:, None]
        is_own[~is_own.any(axis=1), -1] = True  # among many equal points it may not be found
        shape = (len(tried), NEIGHBOURS)
        return tried, distances[~is_own].reshape(shape), indices[~is_own].reshape(shape)
    found = [(np.empty(0, int), np.empty((0, NEIGHBOURS)), np.empty((0, NEIGHBOURS), int))]
    for train, test in splits:
        if len(train) >= NEIGHBOURS:
            tried = test[: TRIAL_ROWS // len(splits)]
            distances, indices = nearest(points[train], points[tried], NEIGHBOURS)
            found.append((tried, distances, train[indices]))
    tried, distances, indices = map(np.concatenate, zip(*found, strict=True))
    return tried, distances, indices
