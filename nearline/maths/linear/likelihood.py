"""Maximising the multinomial likelihood by Newton's method. The first class's log-odds are 0."""

from dataclasses import dataclass, field
from itertools import combinations_with_replacement

import numpy as np

from nearline.arrays import Array
from nearline.maths.classes import softmax, with_first_class
from nearline.maths.gram import gram
from nearline.maths.linear.cholesky import inverse_factor
from nearline.maths.matrix import Matrix

# Steps are measured by the most that they change any row's log-odds.
_LAST_STEP = 1e-5  # Newton's method leaves the square of its step
_SAFE_STEP = 1  # the weights then change by less than a factor e, so the likelihood must rise
_SHORT_STEP = 0.01  # the weights change so little that the last factor still serves
# A step that gains next to nothing yet moves some log-odds far is heading for infinity.
_NO_GAIN, _FAR = 1e-9, 0.1
_MAX_STEPS = 60
_MOST_FACTORED = 200  # weights of 3 or more classes; with more, conjugate gradients are quicker
_GRADIENT_STEPS = 200
_GRADIENT_TOLERANCE = 1e-4  # the share of a Newton step's gain that may be left


def probabilities(log_odds: Array) -> Array:
    """Rows x classes, from the log-odds of each later class against the first."""
    return softmax(with_first_class(log_odds))


@dataclass
class Likelihood:
    design: Matrix
    targets: Array  # rows x classes of 0 and 1
    precisions: Array  # of a normal prior on each column's weights; 0 for none
    aliased: Array = field(default_factory=lambda: np.arange(0))  # columns whose weights stay 0

    @property
    def _later(self) -> int:
        return int(self.targets.shape[1]) - 1

    @property
    def _contrasts(self) -> Array:
        """The prior is on differences between classes, so that none of them is special."""
        return np.asarray(2 * (np.eye(self._later) - 1 / (self._later + 1)))

    def _prior_pull(self, weights: Array) -> Array:
        return np.asarray(self.precisions[:, None] * weights @ self._contrasts)

    def deviance(self, log_odds: Array) -> float:
        own = np.einsum("ij,ij->i", probabilities(log_odds), self.targets)
        return float(-2 * np.sum(np.log(own)))

    def _loss(self, weights: Array, log_odds: Array) -> float:
        return self.deviance(log_odds) + float(np.sum(weights * self._prior_pull(weights)))

    def maximise(self, weights: Array) -> tuple[Array, bool]:
        """The best weights from this start, and False if none are best: the classes separate."""
        log_odds, has_prior = self.design.times(weights), self.precisions.any()
        is_factored = self._later == 1 or weights.size <= _MOST_FACTORED
        rank, length, inverse = weights.size - self._later * len(self.aliased), np.inf, None
        for _ in range(_MAX_STEPS):
            chances = probabilities(log_odds)
            residuals = self.targets[:, 1:] - chances[:, 1:]
            if not has_prior and np.abs(residuals).sum(axis=1).max() < 0.5:
                return weights, False  # every row's own class leads
            gradient = self.design.transposed_times(residuals) - self._prior_pull(weights)
            gradient[self.aliased] = 0
            if is_factored:
                if inverse is None or length > _SHORT_STEP:
                    inverse = self.inverse_information(chances)
                if not has_prior and inverse.shape[1] < rank:
                    return weights, False  # along some direction, no row is in doubt any more
                step = (inverse @ (gradient.T.ravel() @ inverse)).reshape(self._later, -1).T
            else:
                step = self._conjugate_gradients(chances, gradient)

            change = self.design.times(step)
            length = np.abs(change).max()
            if not has_prior and length > _FAR and np.sum(step * gradient) < _NO_GAIN:
                return weights, False
            share = self._safe_share(weights, log_odds, step, change, length)
            weights, log_odds = weights + share * step, log_odds + share * change
            if length < _LAST_STEP:
                return weights, True
        return weights, bool(has_prior)

    def _safe_share(
        self, weights: Array, log_odds: Array, step: Array, change: Array, length: float
    ) -> float:
        """Halve a long step until it is an improvement."""
        if length <= _SAFE_STEP:
            return 1.0
        share, before = 1.0, self._loss(weights, log_odds)
        while share * length > _SAFE_STEP:
            if self._loss(weights + share * step, log_odds + share * change) <= before:
                break
            share /= 2
        return share

    def _block(self, row_weights: Array, contrast: float) -> Array:
        """The information between two classes' weights: a weighted Gram matrix, and the prior."""
        block = gram(self.design, row_weights)
        block[np.diag_indices_from(block)] += contrast * self.precisions
        block[self.aliased], block[:, self.aliased] = 0, 0
        return block

    def _inverse_factor(self, information: Array) -> Array:
        aliased = np.add.outer(np.arange(0, len(information), self.design.n_columns), self.aliased)
        information[aliased, aliased] = 1  # so that they do not stop a category's absorption
        kept, inverse = inverse_factor(information, self.design)
        return inverse[:, ~np.isin(kept, aliased)] if len(self.aliased) else inverse

    def inverse_information(self, chances: Array) -> Array:
        """W, with the inverse of the information equal to WW'. One class's rows come first."""
        width, later, contrasts = self.design.n_columns, chances[:, 1:].T, self._contrasts
        information = np.empty((self._later, width, self._later, width))
        for one, other in combinations_with_replacement(range(self._later), 2):
            if one == other:
                block = self._block(later[one] * (1 - later[one]), contrasts[one, one])
            else:  # their covariance is negative, which a row's weight cannot be
                block = -self._block(later[one] * later[other], -contrasts[one, other])
            information[one, :, other], information[other, :, one] = block, block
        return self._inverse_factor(information.reshape(self._later * width, -1))

    def _conjugate_gradients(self, chances: Array, gradient: Array) -> Array:
        """Newton's step without the whole information, guided by each class's own block of it."""
        later = chances[:, 1:]
        factors = [self._inverse_factor(self._block(one * (1 - one), 2)) for one in chances.T]

        def guess(pull: Array) -> Array:
            by_class = zip(factors, [-pull.sum(axis=1), *pull.T], strict=True)
            moves = np.column_stack([factor @ (one @ factor) for factor, one in by_class])
            return np.asarray(moves[:, 1:] - moves[:, :1])

        def information_times(direction: Array) -> Array:
            change = self.design.times(direction)
            change -= np.einsum("ij,ij->i", change, later)[:, None]
            return self.design.transposed_times(change * later) + self._prior_pull(direction)

        step, left = np.zeros_like(gradient), gradient
        direction = guess(left)
        gain = first_gain = np.sum(left * direction)
        for _ in range(_GRADIENT_STEPS):
            if gain <= _GRADIENT_TOLERANCE * first_gain:
                break
            pull = information_times(direction)
            distance = gain / np.sum(direction * pull)
            step, left = step + distance * direction, left - distance * pull
            guessed, last_gain = guess(left), gain
            gain = np.sum(left * guessed)
            direction = guessed + gain / last_gain * direction
        return step
