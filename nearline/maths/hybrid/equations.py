"""Penalised least squares, as a system in the columns or, if those are many, in the rows."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from nearline.arrays import Array
from nearline.maths.hybrid.cholesky import inverse_root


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

    def solve(self, penalty: Penalty) -> Solution:
        count = len(penalty.diagonal)
        system = self.product[:-1, :-1].copy()
        system[np.diag_indices(count)] += penalty.diagonal
        system[count:, count:] += penalty.corner
        root = inverse_root(system)
        coefficients = root.T @ (root @ self.product[-1, :-1])
        freedom = 1 - penalty.diagonal * np.einsum("ij,ij->j", root, root)[:count]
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
