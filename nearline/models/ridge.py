"""Ridge regression."""

from dataclasses import dataclass, replace
from typing import Annotated, Any, Literal, Self

import numpy as np
from msgspec import Meta

from nearline.arrays import Array
from nearline.maths.matrix import Matrix
from nearline.maths.ridge import RidgePath, candidate_penalties
from nearline.models.linear import LinearModel
from nearline.models.scaling import Scaling
from nearline.models.training import Description, Estimate, State, Training
from nearline.models.tuning import best_setting
from nearline.results.model import Tuning
from nearline.settings.options import Positive


@dataclass
class Shrunk(State):
    scaling: Scaling
    intercepts: Array
    weights: Array  # on the scaled columns
    penalty: float
    tuning: Tuning | None

    def predict(self, matrix: Matrix) -> Estimate:
        return Estimate(self.scaling.apply(matrix) @ self.weights + self.intercepts)


@dataclass(eq=False)
class Ridge(LinearModel[Shrunk]):
    """Least squares with a penalty on the standardised coefficients; the intercept is free."""

    penalty: Annotated[Positive | Literal["auto"], Meta(description="auto or a number above 0")] = (
        "auto"
    )

    kind = "ridge"
    state_type = Shrunk
    complexity = 2

    @property
    def penalty_(self) -> float:
        return self.fitted_.state.penalty

    def _chooses_by_holding_out(self) -> bool:
        return self.penalty == "auto"

    def _as_chosen(self, state: Shrunk) -> Self:
        return replace(self, penalty=state.penalty)

    def _learn(self, training: Training) -> Shrunk:
        design, targets, sample = training.matrix, training.targets, training.sample
        scaling, matrix = Scaling.learn(training)
        path = RidgePath(matrix, targets)
        if self.penalty != "auto" or design.n_rows == 1:
            penalty = 1.0 if self.penalty == "auto" else self.penalty
            return Shrunk(scaling, *path.coefficients(penalty), penalty, None)

        penalties = candidate_penalties(design.n_rows)
        splits = training.inner_splits()
        errors: Any = path.squared_errors(penalties) if splits is None else 0
        for train, test in splits or []:
            inner = RidgePath(matrix[train], targets[train])
            errors += inner.squared_errors(penalties, (matrix[test], targets[test]))
        tuning = best_setting("penalty", penalties, errors, sample, splits)
        return Shrunk(scaling, *path.coefficients(tuning.chosen), tuning.chosen, tuning)

    def _coefficients(self) -> tuple[Array, Array]:
        state = self.fitted_.state
        slopes = state.weights / state.scaling.scale[:, None]
        return state.intercepts - state.scaling.centre @ slopes, slopes

    def describe(self, training: Training) -> Description:
        state = self.fitted_.state
        terms = self._estimates(np.append(np.nan, training.matrix.dense().std(axis=0)))
        return Description({"penalty": state.penalty}, terms, tuning=state.tuning)
