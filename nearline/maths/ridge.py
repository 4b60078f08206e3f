"""Ridge regression for every penalty at once, from one eigendecomposition."""

import numpy as np

from nearline.arrays import Array
from nearline.system.threads import map_threads, row_blocks


def candidate_penalties(n_rows: int) -> Array:
    """Four to a decade, from next to nothing to one that flattens the fit."""
    return np.asarray(10.0 ** np.arange(-3, np.log10(n_rows) + 2.25, 0.25))


class RidgePath:
    """Minimises |y - intercept - X w|^2 + penalty |w|^2."""

    def __init__(self, features: Array, targets: Array) -> None:
        self._features, self._targets = features, targets
        self._mean, self._target_mean = features.mean(axis=0), targets.mean(axis=0)
        n_rows, width = features.shape
        if n_rows < 2 * width:
            centred = features - self._mean
            _, singular, axes = np.linalg.svd(centred, full_matrices=False)
            self._variances, self._axes = singular**2, axes.T
            products = centred.T @ (targets - self._target_mean)
        else:
            gram = np.asarray(sum(map_threads(self._gram, self._blocks(n_rows))))
            variances, self._axes = np.linalg.eigh(gram[:width, :width])
            self._variances, products = np.maximum(variances, 0), gram[:width, width:]
        self._products = self._axes.T @ products

    def _blocks(self, n_rows: int) -> list[slice]:
        return row_blocks(n_rows, max(4096, 8 * len(self._mean)))

    def _gram(self, rows: slice) -> Array:
        block = np.hstack(
            [self._features[rows] - self._mean, self._targets[rows] - self._target_mean]
        )
        return np.asarray(block.T @ block)

    def coefficients(self, penalty: float) -> tuple[Array, Array]:
        """The intercepts and the weights."""
        weights = self._axes @ (self._products / (self._variances + penalty)[:, None])
        return self._target_mean - self._mean @ weights, weights

    def squared_errors(
        self, penalties: Array, held_out: tuple[Array, Array] | None = None
    ) -> Array:
        """The sum of squared errors at each penalty: on other rows, or else by leave-one-out."""
        features, targets = held_out or (self._features, self._targets)
        shrinkage = 1 / (self._variances[:, None] + penalties)

        def block(rows: slice) -> Array:
            rotated = (features[rows] - self._mean) @ self._axes
            squares = np.zeros((len(rotated), len(penalties)))
            centred = (targets[rows] - self._target_mean).T
            for target, products in zip(centred, self._products.T, strict=True):
                squares += (target[:, None] - rotated @ (products[:, None] * shrinkage)) ** 2
            if held_out is None:
                squares /= (1 - 1 / len(features) - rotated**2 @ shrinkage) ** 2
            return np.asarray(squares.sum(axis=0))

        return np.asarray(sum(map_threads(block, self._blocks(len(features)))))
