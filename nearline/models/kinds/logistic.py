"""Logistic regression."""

from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np
import pandas as pd
from msgspec import Meta

from nearline.arrays import Array
from nearline.errors import NearlineError
from nearline.maths.classes import with_first_class
from nearline.maths.linear.basis import Basis
from nearline.maths.linear.covariance import FTest, classical, dependent_rows, robust
from nearline.maths.linear.inference import information_criteria
from nearline.maths.linear.logistic import Odds, solve_logistic
from nearline.maths.linear.problem import Problem
from nearline.maths.linear.sandwich import Groups
from nearline.maths.matrix import Matrix
from nearline.maths.statistics import explained_share, f_tail
from nearline.models.kinds.linear import measured_columns
from nearline.models.kinds.linear_errors import find_dependence, hypotheses
from nearline.models.kinds.linear_inference import InferenceModel, InferenceState, defined
from nearline.models.training import Output, Parts, Training
from nearline.settings.params import TaskSetting


@dataclass
class Likeliest(InferenceState):
    fit: Odds

    def predict(self, matrix: Matrix) -> Output:
        return Output(self.fit.probabilities(matrix))

    def parts(self, matrix: Matrix) -> Parts:
        base, by_column = self.fit.parts(matrix)
        return Parts(with_first_class(base), with_first_class(by_column), {})


@dataclass(kw_only=True, eq=False)
class Logistic(InferenceModel[Likeliest]):
    """Each later class's log-odds against the first are linear in the terms."""

    task: Annotated[TaskSetting, Meta(description="auto or classification")] = "classification"

    kind = "logistic"
    state_type = Likeliest
    class_columns = "probability"

    def _checked(self) -> "Logistic":
        checked = super()._checked()
        if checked.task == "auto":
            checked.task = "classification"
        return checked

    def _learn(self, training: Training) -> Likeliest:
        if not training.has_classes:
            raise NearlineError(
                f"{self.prefix}kind is logistic, which predicts classes, but the target holds "
                "numbers. Set data.task (in Python, task) to classification, or use ols."
            )
        matrix, targets = training.matrix, training.targets
        problem = Problem.of(Basis.choose(matrix, True, [], 1), matrix, targets[:, :0])
        is_measured = measured_columns(training)
        with np.errstate(all="ignore"):
            fit = solve_logistic(problem, targets, is_measured, training.predictions_only)
            return self._with_errors(fit, training) if fit.inverse.size else Likeliest(fit)

    def _with_errors(self, fit: Odds, training: Training) -> Likeliest:
        matrix, targets = training.matrix, training.targets

        def residuals() -> Array:
            return np.asarray((targets - fit.probabilities(matrix))[:, 1:])

        def rows(positions: Array) -> tuple[Array, Array]:
            return fit.weighted_rows(matrix.take(positions), targets[positions])

        dependence = find_dependence(self.standard_errors, training, residuals, self.prefix)
        if kind := dependence.kind:
            sandwiches = dependent_rows(rows, dependence.groups, dependence.times)
        elif self.standard_errors == "hc3":
            kind, sandwiches = "hc3", [Groups(rows, np.arange(fit.n_rows), power=1)]
        else:
            return Likeliest(fit, classical(fit, variance=1.0, df=np.inf))
        tested = list(hypotheses(fit, training.encoding).values())
        return Likeliest(fit, robust(kind, fit, 1.0, sandwiches, tested), dependence.date)

    def _coefficients(self) -> Array:
        """As in scikit-learn, a column for the later of two classes, or one for each of more."""
        later = super()._coefficients()
        return later if later.shape[1] == 1 else with_first_class(later)

    def coefficients(self) -> pd.DataFrame:
        """OLS's columns and odds_ratio. They describe each later class against the first."""
        return super().coefficients().assign(odds_ratio=self._terms()["odds_ratio"].to_numpy())

    def _terms(self) -> pd.DataFrame:
        values, later = super()._coefficients(), (self.fitted_.classes or [])[1:]
        terms = self._estimates(values, later if len(later) > 1 else None)
        inflation = np.tile(self.fitted_.state.fit.inflation, len(later))
        with np.errstate(over="ignore"):
            return terms.assign(vif=inflation, odds_ratio=np.exp(terms["estimate"]))

    def _figures(self) -> dict[str, Any]:
        fit = self.fitted_.state.fit
        figures = {
            "deviance": fit.deviance,
            "pseudo_r2": explained_share(fit.deviance, fit.null_deviance),
            **information_criteria(fit.deviance, fit.weights[fit.kept].size, fit.n_rows),
        }
        first = (self.fitted_.classes or [])[0]
        return {"reference_class": first, "separated": fit.is_separated, **defined(figures)}

    def _classical_test(self) -> FTest | None:
        """The likelihood ratio test."""
        fit = self.fitted_.state.fit
        if not (count := fit.weights[fit.kept[1:]].size):
            return None
        f = max(0.0, fit.null_deviance - fit.deviance) / count
        return FTest(f, count, np.inf, f_tail(count, np.inf, f))
