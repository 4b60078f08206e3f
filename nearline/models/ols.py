"""Ordinary least squares."""

from dataclasses import dataclass, replace
from typing import Annotated, Any, Literal

import numpy as np
import pandas as pd
from msgspec import Meta

from nearline.arrays import Array
from nearline.errors import NearlineError
from nearline.maths import inference
from nearline.maths.basis import Basis
from nearline.maths.factorisation import NotFiniteError
from nearline.maths.least_squares import Solution, solve
from nearline.maths.matrix import Matrix
from nearline.models.design import refuse_values
from nearline.models.encoding import Formula, require_width
from nearline.models.inputs import to_vector
from nearline.models.linear import INTERCEPT, LinearModel
from nearline.models.ols_description import Describer
from nearline.models.ols_summary import Summary, summarise
from nearline.models.sample import Sample
from nearline.models.training import Description, Estimate, State, Training
from nearline.settings.options import Flag
from nearline.system.threads import single_threaded_blas


@dataclass
class LeastSquares(State):
    solution: Solution
    covariance: inference.Covariance | None  # None for a class target

    def predict(self, matrix: Matrix) -> Estimate:
        return Estimate(self.solution.predict(matrix))

    def variances(
        self, matrix: Matrix, of: Literal["confidence", "prediction"]
    ) -> tuple[Array, float] | None:
        if self.covariance is None:
            return None
        is_mean = of == "confidence"
        variances = inference.mean_variances(self.solution, self.covariance, matrix, strict=is_mean)
        if not is_mean:
            variances += inference.residual_variance(self.solution)
        return variances, self.covariance.df


@dataclass(eq=False)
class OLS(LinearModel[LeastSquares]):
    """Least squares with full inference. `degree` adds powers of each numeric feature."""

    intercept: Flag = True
    degree: Annotated[int, Meta(ge=1, le=20, description="a whole number from 1 to 20")] = 1
    alpha: Annotated[float, Meta(gt=0, lt=1, description="a number between 0 and 1")] = 0.05
    standard_errors: Annotated[
        Literal["auto", "classical", "hc3"], Meta(description="auto, classical or hc3")
    ] = "auto"

    kind = "ols"
    state_type = LeastSquares
    complexity = 1
    finds_bad_numbers = True

    def _formula(self) -> Formula:
        return replace(super()._formula(), contrasts=True, intercept=self.intercept)

    def summary(self) -> Summary:
        """The coefficients, fit statistics and tests as text."""
        return summarise(self.fitted_.response, self._description())

    @property
    def std_errors_(self) -> Array:
        """The standard error of each term of `coefficients()`, the intercept first."""
        state = self.fitted_.state
        if state.covariance is None:
            raise AttributeError("std_errors_ exists only for a numeric target")
        return self._with_aliased(inference.standard_errors(state.solution, state.covariance))

    @property
    def statistics_(self) -> dict[str, Any]:
        """The per-model figures, as in metrics/models.json."""
        return self._description().statistics

    def coefficients(self) -> pd.DataFrame:
        """One row for each term: estimate, std_error, t, p, ci_low, ci_high and vif."""
        columns = ["estimate", "std_error", "t", "p", "ci_low", "ci_high", "vif"]
        return self._description().terms.set_index("term").reindex(columns=columns)

    def diagnostics(self, X: Any, y: Any) -> pd.DataFrame:
        """One row for each training row: leverage, studentised residual, Cook's distance."""
        fitted = self.fitted_
        if fitted.classes is not None:
            raise NearlineError("diagnostics need a numeric target.")
        table = self._typed(X)
        if len(table) != fitted.state.solution.n_rows:
            raise NearlineError("diagnostics describe the training rows. Pass the X and y of fit.")
        sample = Sample(table, fitted.target_name, to_vector(y, "y", X, len(table)).astype(float))
        target = sample.fitted_targets(fitted.transform, "")
        return self._influence(fitted.matrix(table), target).set_axis(table.index)

    @property
    def term_names_(self) -> list[str]:
        labels, basis = super().term_names_, self.fitted_.state.solution.basis
        powers = range(2, basis.degree + 1)
        return labels + [
            f"{labels[column]}^{power}" for column in basis.powered for power in powers
        ]

    def _learn(self, training: Training) -> LeastSquares:
        design, targets, sample = training.matrix, training.targets, training.sample
        predictions_only = training.predictions_only
        plain = [span.start for term, span in training.encoding.spans if term.is_plain_number]
        require_width(design.n_columns + len(plain) * (self.degree - 1), self.prefix)
        try:
            with np.errstate(all="ignore"):
                basis = Basis.choose(design, self.intercept, plain, self.degree)
                solution = solve(design, targets, basis, predictions_only=predictions_only)
        except (NotFiniteError, OverflowError):
            refuse_values(training.encoding, sample.table)
        if not predictions_only and not len(solution.factor.kept):
            raise NearlineError(
                f"{self.prefix}intercept is false and every feature is 0. Set it true."
            )
        if predictions_only or sample.classes is not None:
            return LeastSquares(solution, None)
        if self.standard_errors == "hc3":
            covariance = inference.hc3_covariance(solution, design, targets[:, 0])
        elif self.standard_errors == "auto" and sample.groups is not None:
            if sample.groups.min() == sample.groups.max():
                raise NearlineError("clustered standard errors need 2 or more groups. Omit groups.")
            covariance = inference.clustered_covariance(
                solution, design, targets[:, 0], sample.groups
            )
        else:
            covariance = inference.classical_covariance(solution)
        return LeastSquares(solution, covariance)

    def _with_aliased(self, values: Array) -> Array:
        solution = self.fitted_.state.solution
        every = np.full((solution.basis.width, *values.shape[1:]), np.nan)
        every[solution.factor.kept] = values
        return every

    def _coefficients(self) -> tuple[Array | None, Array]:
        values = self._with_aliased(self.fitted_.state.solution.coefficients)
        return (values[0], values[1:]) if self.fitted_.settings["intercept"] else (None, values)

    def describe(self, training: Training) -> Description:
        description = self._description()
        if not training.has_classes:
            description.rows = self._influence(training.matrix, training.targets)
        return description

    def _influence(self, matrix: Matrix, targets: Array) -> pd.DataFrame:
        with single_threaded_blas():
            solution = self.fitted_.state.solution
            return pd.DataFrame(inference.influence(solution, matrix, targets[:, 0]))

    def _description(self) -> Description:
        state = self.fitted_.state
        names = [INTERCEPT] * state.solution.basis.intercept + self.term_names_
        with single_threaded_blas(), np.errstate(all="ignore"):
            inflation, spreads, condition = inference.collinearity(state.solution)
            describer = Describer(
                state.solution,
                names,
                self._estimates(self._with_aliased(spreads)),
                self.fitted_.alpha,
            )
            describer.add_collinearity(inflation, condition)
            describer.add_inference(state.covariance, self.fitted_.encoding)
        return describer.description
