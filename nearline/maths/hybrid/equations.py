"""Penalised least squares, as a system in the columns or, if those are many, in the rows."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from nearline.arrays import Array
from nearline.maths.hybrid.cholesky import JITTER, inverse_root


@dataclass
class Penalty:
    """A matrix that is diagonal but for its last corner, which belongs to the landmarks."""

    diagonal: Array
    corner: Array = field(default_factory=lambda: np.empty((0, 0)))

    def of(self, coefficients: Array) -> float:
        first, last = np.split(coefficients, [len(self.diagonal)])
        return float(first**2 @ self.diagonal + last @ self.corner @ last)


class Solution(NamedTuple):
    coefficients: Array
    freedom: Array  # the degrees of freedom that each column of the penalty's diagonal uses
    squares: float  # of the residuals


@dataclass
class Tall:
    product: Array  # Z'Z, where Z is the columns and then the target
    levels: slice  # of a wide category, if any. Its block is diagonal, so it is eliminated first

    def solve(self, penalty: Penalty) -> Solution:
        count, levels = len(penalty.diagonal), self.levels
        system = self.product[:-1].copy()
        system[np.diag_indices(count)] += penalty.diagonal
        system[count:, count:-1] += penalty.corner
        sizes = system.diagonal()[levels] * (1 + JITTER)
        across = np.delete(system[levels], levels, axis=1)
        means = across / sizes[:, None]
        rest = np.delete(np.delete(system, levels, axis=0), levels, axis=1)
        rest -= across[:, :-1].T @ means

        root = inverse_root(rest[:, :-1])
        others = root.T @ (root @ rest[:, -1])
        coefficients = np.insert(others, levels.start, means[:, -1] - means[:, :-1] @ others)
        of_levels = 1 / sizes + np.sum((means[:, :-1] @ root.T) ** 2, axis=1)
        variances = np.insert(np.einsum("ij,ij->j", root, root), levels.start, of_levels)
        freedom = 1 - penalty.diagonal * variances[:count]
        misses = np.append(coefficients, -1)
        return Solution(coefficients, np.maximum(freedom, 0), misses @ self.product @ misses)


@dataclass
class Wide:
    """The same solution by Woodbury's identity."""

    columns: Array
    target: Array

    def solve(self, penalty: Penalty) -> Solution:
        first, last = np.split(self.columns, [len(penalty.diagonal)], axis=1)
        eased = np.hstack([first / penalty.diagonal, np.linalg.solve(penalty.corner, last.T).T])
        root = inverse_root(eased @ self.columns.T + np.eye(len(self.target)))
        coefficients = (root.T @ (root @ self.target)) @ eased
        freedom = np.sum((root @ first) ** 2, axis=0) / penalty.diagonal
        squares = np.sum((self.target - self.columns @ coefficients) ** 2)
        return Solution(coefficients, freedom, float(squares))
