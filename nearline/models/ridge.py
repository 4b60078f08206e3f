"""Ridge regression."""

from dataclasses import dataclass
from typing import Annotated, Any, Literal

import numpy as np
from msgspec import Meta

from nearline.arrays import Array
from nearline.frame import Sample
from nearline.maths.ridge import RidgePath, candidate_penalties
from nearline.models.design import Design
from nearline.models.linear import LinearModel
from nearline.models.scaling import Scaling
from nearline.models.tuning import best_setting
from nearline.results.model import Description, Tuning
from nearline.settings.options import Positive
from nearline.splits.folds import tuning_splits
from nearline.words.formats import number


@dataclass
class Shrunk:
    scaling: Scaling
    intercepts: Array
    weights: Array  # on the scaled columns
    penalty: float
    tuning: Tuning | None


@dataclass(eq=False)
class Ridge(LinearModel[Shrunk]):
    """Least squares with a penalty on the standardised coefficients; the intercept is free."""

    penalty: Annotated[Positive | Literal["auto"], Meta(description="auto or a number above 0")] = (
        "auto"
    )

    kind = "ridge"
    state_type = Shrunk

    @property
    def penalty_(self) -> float:
        return self.fitted.state.penalty

    def _learn(
        self, design: Design, targets: Array, sample: Sample, predictions_only: bool
    ) -> Shrunk:
        scaling, matrix = Scaling.learn(design)
        path = RidgePath(matrix, targets)
        if self.penalty != "auto" or design.n_rows == 1:
            penalty = 1.0 if self.penalty == "auto" else self.penalty
            return Shrunk(scaling, *path.coefficients(penalty), penalty, None)

        penalties = candidate_penalties(design.n_rows)
        splits = tuning_splits(sample.groups, sample.times)
        errors: Any = path.squared_errors(penalties) if splits is None else 0
        for train, test in splits or []:
            inner = RidgePath(matrix[train], targets[train])
            errors += inner.squared_errors(penalties, (matrix[test], targets[test]))
        tuning = best_setting("penalty", penalties, errors, sample, splits)
        return Shrunk(scaling, *path.coefficients(tuning.chosen), tuning.chosen, tuning)

    def _estimate(self, design: Design) -> tuple[Array, None]:
        state = self.fitted.state
        return state.scaling.apply(design) @ state.weights + state.intercepts, None

    def _coefficients(self) -> tuple[Array, Array]:
        state = self.fitted.state
        slopes = state.weights / state.scaling.scale[:, None]
        return state.intercepts - state.scaling.centre @ slopes, slopes

    def describe(self, sample: Sample) -> Description:
        state = self.fitted.state
        how = f"chosen by {state.tuning.method}" if state.tuning else "as set"
        statement = (
            f"The penalty is {number(state.penalty)}, {how}. "
            "Ridge shrinks its coefficients towards zero, so they have no p-values."
        )
        spreads = np.append(np.nan, self._design(sample.frame).dense().std(axis=0))
        return Description(
            {"penalty": state.penalty},
            self._estimates(spreads),
            [statement],
            tuning=state.tuning,
        )
