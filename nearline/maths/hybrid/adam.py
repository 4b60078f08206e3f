"""Climbing a noisy slope in a set number of steps, by Kingma and Ba's Adam."""

import numpy as np

from nearline.arrays import Array

RATE = 0.25  # about the longest step
MOMENTUM, MEMORY = 0.7, 0.9  # the decays of the slope's mean and square: short, as steps are few
WEAK_SLOPE = 0.1  # in a log likelihood this is no evidence, so it makes only a short step


class Adam:
    def __init__(self, start: Array, steps: int) -> None:
        self.position, self._steps, self._taken = start, steps, 0
        self._mean, self._square = np.zeros_like(start), np.zeros_like(start)

    def climb(self, slope: Array) -> None:
        """The steps of the second half shorten towards 0, which averages out the noise."""
        rate = RATE * min(1, 2 * (1 - self._taken / self._steps))
        self._taken += 1
        self._mean += (1 - MOMENTUM) * (slope - self._mean)
        self._square += (1 - MEMORY) * (slope**2 - self._square)
        mean = self._mean / (1 - MOMENTUM**self._taken)
        usual = np.sqrt(self._square / (1 - MEMORY**self._taken))
        self.position = self.position + rate * mean / (usual + WEAK_SLOPE)
