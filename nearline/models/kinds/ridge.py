"""Ridge regression."""

from dataclasses import dataclass, replace
from typing import Annotated, Literal, Self

import numpy as np
from msgspec import Meta

from nearline.arrays import Array
from nearline.maths.linear.basis import Basis
from nearline.maths.linear.problem import Problem
from nearline.maths.linear.ridge import RidgePath, candidate_penalties, penalty_units
from nearline.models.encoding.references import asked_reference
from nearline.models.kinds.linear import LinearModel, LinearState, measured_columns
from nearline.models.kinds.tuning import best_setting
from nearline.models.training import Description, Training
from nearline.results.model import Tuning
from nearline.settings.options import Positive


@dataclass
class Shrunk(LinearState):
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
    complexity = 2

    @property
    def penalty_(self) -> float:
        return self.fitted_.state.penalty

    def _chooses_by_holding_out(self) -> bool:
        return self.penalty == "auto"

    def _as_chosen(self, state: Shrunk) -> Self:
        return replace(self, penalty=state.penalty)

    def _learn(self, training: Training) -> Shrunk:
        matrix = training.matrix
        problem = Problem.of(Basis.choose(matrix, True, [], 1), matrix, training.targets)
        units = penalty_units(problem, measured_columns(training))
        path, tuning = RidgePath(problem, units), None
        penalty = 1.0 if self.penalty == "auto" else self.penalty  # a single row cannot choose
        if self.penalty == "auto" and matrix.n_rows > 1:
            penalties, splits = candidate_penalties(matrix.n_rows), training.inner_splits()
            errors = path.squared_errors(penalties) if splits is None else np.zeros(len(penalties))
            for train, test in splits or []:
                inner = RidgePath(problem.take(train), units)
                errors += inner.squared_errors(penalties, problem.take(test))
            tuning = best_setting("penalty", penalties, errors, training.sample, splits)
            penalty = tuning.chosen
        fit = path.fit(penalty)
        return Shrunk(
            replace(fit, coefficients=self._restated(fit.coefficients, training)), penalty, tuning
        )

    def _restated(self, coefficients: Array, training: Training) -> Array:
        """Every level is shrunk alike. A reference only moves its effect into the intercept."""
        restated, formula = coefficients.copy(), self._formula()
        for term, span in training.encoding.spans:
            if term.is_category and (level := asked_reference(term.parts[0], formula)) is not None:
                effect = coefficients[1:][span][level]
                restated[0] += effect
                restated[1:][span] -= effect
        return restated

    def describe(self, training: Training) -> Description:
        state = self.fitted_.state
        terms = self._estimates(state.fit.coefficients, self.fitted_.classes)
        statistics = {"penalty": state.penalty, "chosen_by": state.tuning and state.tuning.method}
        return Description(statistics, terms, tuning=state.tuning)
