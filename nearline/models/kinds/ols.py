"""Ordinary least squares."""

from dataclasses import dataclass, replace
from functools import cache
from typing import Annotated, Any, Literal

import numpy as np
import pandas as pd
from msgspec import Meta

from nearline.arrays import Array
from nearline.errors import NearlineError
from nearline.maths.linear import inference
from nearline.maths.linear.basis import Basis
from nearline.maths.linear.covariance import FTest, classical, dependent_rows, robust
from nearline.maths.linear.least_squares import Solution, solve
from nearline.maths.linear.problem import NotFiniteError, Problem
from nearline.maths.linear.residuals import Spread, is_uneven
from nearline.maths.linear.sandwich import SingleRows
from nearline.maths.matrix import Matrix
from nearline.models.encoding.design import refuse_values
from nearline.models.encoding.encoding import require_width
from nearline.models.encoding.terms import Formula
from nearline.models.inputs import to_vector
from nearline.models.kinds.linear_errors import find_dependence, hypotheses
from nearline.models.kinds.linear_inference import InferenceModel, InferenceState, defined
from nearline.models.sample import Sample
from nearline.models.training import Description, Training
from nearline.settings.options import Flag
from nearline.system.threads import single_threaded_blas


@dataclass
class LeastSquares(InferenceState):
    fit: Solution
    spread: Spread | None = None  # where it is uneven

    def variances(
        self, matrix: Matrix, of: Literal["confidence", "prediction"]
    ) -> tuple[Array, Array | float] | None:
        fit, covariance = self.fit, self.covariance
        if covariance is None:
            return None
        of_mean = inference.mean_variances(fit, covariance, matrix)
        df = inference.mean_df(fit, covariance, matrix)
        if of == "confidence":
            is_unknown = inference.rests_on_one_unit(fit, covariance, matrix)
            return np.where(is_unknown, np.nan, of_mean), df
        of_error = self.spread.at(fit.predict(matrix)[:, 0]) if self.spread else covariance.variance
        return of_mean + of_error, inference.prediction_df(covariance, of_mean, df, of_error)


@dataclass(eq=False)
class OLS(InferenceModel[LeastSquares]):
    """Least squares with full inference. `degree` adds powers of each numeric feature."""

    intercept: Flag = True
    degree: Annotated[int, Meta(ge=1, le=20, description="a whole number from 1 to 20")] = 1

    kind = "ols"
    state_type = LeastSquares
    finds_bad_numbers = True

    def _formula(self) -> Formula:
        return replace(super()._formula(), intercept=self.intercept)

    def _learn(self, training: Training) -> LeastSquares:
        matrix, encoding = training.matrix, training.encoding
        plain = [span.start for term, span in encoding.spans if term.is_plain_number]
        require_width(matrix.n_columns + len(plain) * (self.degree - 1), self.prefix)
        try:
            with np.errstate(all="ignore"):
                basis = Basis.choose(matrix, self.intercept, plain, self.degree)
                problem = Problem.of(basis, matrix, training.targets)
                fit = solve(problem, predictions_only=training.predictions_only)
        except (NotFiniteError, OverflowError):
            refuse_values(encoding, training.sample.table)
        if training.predictions_only:
            return LeastSquares(fit)
        if not len(fit.kept):
            raise NearlineError(
                f"{self.prefix}intercept is false and every feature is 0. Set it true."
            )
        if training.has_classes:  # indicators break the assumptions of every test
            return LeastSquares(fit)
        with np.errstate(all="ignore"):
            return self._with_errors(fit, training)

    def _with_errors(self, fit: Solution, training: Training) -> LeastSquares:
        matrix, choice, variance = training.matrix, self.standard_errors, fit.residual_variance
        residuals = cache(lambda: fit.residuals(matrix, training.targets))
        dependence = find_dependence(choice, training, residuals, self.prefix)
        state = LeastSquares(fit, classical(fit, variance, fit.residual_df))
        if not variance > 0:  # a perfect fit leaves nothing to measure
            return state
        if choice != "classical" and is_uneven(fit, matrix, training.targets[:, 0]):
            state.spread = Spread.learn(
                fit, (training.targets - residuals())[:, 0], residuals()[:, 0]
            )

        def rows(positions: Array) -> tuple[Array, Array]:
            return fit.orthonormal(matrix.take(positions)), residuals()[positions, 0]

        if kind := dependence.kind:
            sandwiches = dependent_rows(rows, dependence.groups, dependence.times)
        elif choice == "hc3" or state.spread:
            kind = "hc3"
            sandwiches = [SingleRows(fit, matrix, residuals()[:, 0], is_textbook=choice == "hc3")]
        else:
            return state
        tested = list(hypotheses(fit, training.encoding).values())
        covariance = robust(kind, fit, variance, sandwiches, tested)
        return replace(state, covariance=covariance, date=dependence.date)

    def _terms(self) -> pd.DataFrame:
        values = self._coefficients()
        inflation = np.tile(inference.variance_inflation(self.fitted_.state.fit), values.shape[1])
        return self._estimates(values, self.fitted_.classes).assign(vif=inflation)

    def _figures(self) -> dict[str, Any]:
        fit = self.fitted_.state.fit
        figures = {} if self.fitted_.classes else inference.fit_statistics(fit)
        figures["condition_number"] = inference.condition_number(fit)
        return {"df_residual": fit.residual_df, **defined(figures)}

    def _classical_test(self) -> FTest | None:
        return inference.analysis_of_variance(self.fitted_.state.fit)

    def describe(self, training: Training) -> Description:
        description = self._description()
        if not training.has_classes:
            description.rows = self._influence(training.matrix, training.targets)
        return description

    def diagnostics(self, X: Any, y: Any) -> pd.DataFrame:
        """One row for each training row: leverage, studentised residual, Cook's distance."""
        fitted = self.fitted_
        if fitted.classes is not None:
            raise NearlineError("diagnostics need a numeric target.")
        table = self._typed(X)
        if len(table) != fitted.state.fit.n_rows:
            raise NearlineError("diagnostics describe the training rows. Pass the X and y of fit.")
        sample = Sample(table, fitted.target_name, to_vector(y, "y", X, len(table)).astype(float))
        target = sample.fitted_targets(fitted.transform, "")
        return self._influence(fitted.matrix(table), target).set_axis(table.index)

    def _influence(self, matrix: Matrix, targets: Array) -> pd.DataFrame:
        with single_threaded_blas():
            return pd.DataFrame(inference.influence(self.fitted_.state.fit, matrix, targets[:, 0]))
