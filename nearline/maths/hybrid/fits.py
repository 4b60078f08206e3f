"""Penalised least squares on a design: one solve for a number, and Newton's steps for classes."""

from abc import ABC, abstractmethod

import numpy as np

from nearline.arrays import Array
from nearline.maths.classes import softmax, with_every_class
from nearline.maths.hybrid.design import Design
from nearline.maths.hybrid.equations import Penalty

MIN_NOISE = 1e-12  # of the target's variance; below this, a sum of squares is only rounding
LEAST_WEIGHT = 1e-12  # of a row whose class is as good as certain, which is divided by
# Of the mean miss. With many classes most rows are plainly not in a given one, and leaving those
# out of its step saves most of the work.
NEGLIGIBLE = 0.02
HALVINGS = 12  # of a Newton step that overshoots


class Fit(ABC):
    """Coefficients that `improve` moves towards the least loss plus `b' penalty b`."""

    steps: int  # that settle a fit from a fair start
    noise = 1.0  # the variance of the residuals, as a multiple of their weights

    def __init__(self, design: Design, targets: Array, start: Array | None = None) -> None:
        self.design, self.targets = design, targets
        self.coefficients = (
            np.zeros((design.n_columns, targets.shape[1])) if start is None else start
        )

    @abstractmethod
    def improve(self, penalty: Penalty) -> Array:
        """Returns the degrees of freedom that each column of the curves uses."""

    @abstractmethod
    def estimates(self, links: Array) -> Array: ...

    @abstractmethod
    def weights(self, estimates: Array) -> Array:
        """Of each row in a least-squares step."""

    def settle(self, penalty: Penalty) -> None:
        for _ in range(self.steps):
            self.improve(penalty)

    def residuals(self, first: slice) -> tuple[Array, Array]:
        """The first rows' targets less their estimates, and their weights."""
        estimates = self.estimates(self.design.times(self.coefficients, first))
        return self.targets[first] - estimates, self.weights(estimates)


class NumberFit(Fit):
    """For one target, with a mean near 0 and a variance near 1."""

    steps = 1

    def __init__(self, design: Design, targets: Array, start: Array | None = None) -> None:
        super().__init__(design, targets, start)
        self._equations = design.equations(targets[:, 0])

    def improve(self, penalty: Penalty) -> Array:
        solution, freedom, squares = self._equations.solve(penalty)
        self.noise = max(squares / max(self.design.n_rows - freedom.sum(), 1), MIN_NOISE)
        self.coefficients = solution[:, None]
        return freedom

    def estimates(self, links: Array) -> Array:
        return links

    def weights(self, estimates: Array) -> Array:
        return np.ones_like(estimates)


class ClassFit(Fit):
    """For a 0/1 target of each class, or only that of the later of two."""

    steps = 2

    def __init__(self, design: Design, targets: Array, start: Array | None = None) -> None:
        super().__init__(design, targets, start)
        if start is None:
            shares = (targets.sum(axis=0) + 0.5) / (len(targets) + 1)
            self.coefficients[0] = np.log(shares / (1 - shares) if len(shares) == 1 else shares)
        self._links = design.times(self.coefficients)

    def improve(self, penalty: Penalty) -> Array:
        """A step for each class in turn, which keeps every system as small as one class's."""
        outputs = self.targets.shape[1]
        freedom = sum(self._step(output, penalty) for output in range(outputs))
        if outputs > 1:  # what all classes share changes no probability, and only costs penalty
            self.coefficients -= self.coefficients.mean(axis=1, keepdims=True)
            self._links -= self._links.mean(axis=1, keepdims=True)
        return np.asarray(freedom)

    def estimates(self, links: Array) -> Array:
        return probabilities(links)[:, -links.shape[1] :]

    def weights(self, estimates: Array) -> Array:
        return np.asarray(estimates * (1 - estimates))

    def _step(self, output: int, penalty: Penalty) -> Array:
        start, target = self.coefficients[:, output], self.targets[:, output]
        others = np.delete(with_every_class(self._links), output - self.targets.shape[1], axis=1)
        odds = self._links[:, output] - _log_sum_exp(others)
        shares = probabilities(odds[:, None])[:, 1]
        weights = np.maximum(self.weights(shares), LEAST_WEIGHT)
        working = self._links[:, output] + (target - shares) / weights
        misses = np.abs(target - shares)
        weights[misses < NEGLIGIBLE * misses.mean()] = 0
        solution, freedom, _ = self.design.equations(working, weights).solve(penalty)
        step = solution - start
        change = self.design.times(step)

        def loss(length: float) -> float:
            moved, links = start + length * step, odds + length * change
            deviance = 2 * np.sum(np.logaddexp(0, links) - target * links)
            return float(deviance + penalty.of(moved))

        before, lengths = loss(0), 0.5 ** np.arange(HALVINGS)
        length = next((length for length in lengths if loss(length) <= before), 0)
        self.coefficients[:, output] += length * step
        self._links[:, output] += length * change
        return freedom


def probabilities(links: Array) -> Array:
    return softmax(with_every_class(links))


def _log_sum_exp(links: Array) -> Array:
    by_class = np.ascontiguousarray(links.T)  # NumPy is slow to reduce along a short last axis
    largest = by_class.max(axis=0)
    return np.asarray(largest + np.log(np.exp(by_class - largest).sum(axis=0)))
