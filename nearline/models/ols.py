"""Ordinary least squares."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any, Literal

import numpy as np
from msgspec import Meta

from nearline.arrays import Array
from nearline.errors import NearlineError
from nearline.frame import Frame, Sample
from nearline.maths import inference
from nearline.maths.basis import Basis
from nearline.maths.factorisation import NotFiniteError
from nearline.maths.least_squares import Solution, solve
from nearline.maths.statistics import critical_t
from nearline.models.design import Design
from nearline.models.encoding import require_width
from nearline.models.inputs import require_aligned, to_sample
from nearline.models.linear import INTERCEPT, LinearModel
from nearline.models.ols_description import Describer
from nearline.models.ols_summary import Summary, summarise
from nearline.results.model import Description
from nearline.settings.options import Flag
from nearline.system.threads import single_threaded_blas

if TYPE_CHECKING:
    import pandas as pd


@dataclass
class LeastSquares:
    solution: Solution
    covariance: inference.Covariance | None  # None for a class target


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
    contrasts = True

    def predict(self, X: Any, interval: Literal["confidence", "prediction"] | None = None) -> Array:
        """With `interval`, three columns: the prediction and its bounds at level 1 - alpha."""
        if interval is None:
            return super().predict(X)
        if interval not in ("confidence", "prediction"):
            raise NearlineError(f"interval is {interval!r}; expected confidence or prediction.")
        frame = self._frame(X)
        values, bounds = self.predict_frame(frame).values, self.interval(frame, interval)
        if bounds is None:
            raise NearlineError("intervals need a numeric target. Leave `interval` out.")
        return np.hstack([values, bounds[0]])

    def summary(self) -> Summary:
        """The coefficients, fit statistics and tests as text."""
        return summarise(self.response, self._description())

    @property
    def std_errors_(self) -> Array:
        """The standard error of each term of `coefficients()`, the intercept first."""
        state = self.fitted.state
        if state.covariance is None:
            raise AttributeError("std_errors_ exists only for a numeric target")
        return self._with_aliased(inference.standard_errors(state.solution, state.covariance))

    @property
    def statistics_(self) -> dict[str, Any]:
        """The per-model figures, as in metrics/models.json."""
        return self._description().statistics

    def coefficients(self) -> "pd.DataFrame":
        """One row for each term: estimate, std_error, t, p, ci_low, ci_high and vif."""
        import pandas as pd

        table = pd.DataFrame(self._description().coefficients).set_index("term")
        return table.drop(columns="spread").astype(float)

    def diagnostics(self, X: Any, y: Any) -> "pd.DataFrame":
        """One row for each training row: leverage, studentised residual, Cook's distance."""
        import pandas as pd

        if self.fitted.classes is not None:
            raise NearlineError("diagnostics need a numeric target.")
        require_aligned(X, y=y)
        sample, _ = to_sample(self._frame(X), y, None, None, "regression", "error")
        if len(sample.frame) != self.fitted.state.solution.n_rows:
            raise NearlineError("diagnostics describe the training rows. Pass the X and y of fit.")
        index = X.index if isinstance(X, pd.DataFrame | pd.Series) else None
        return pd.DataFrame(self._influence(sample), index)

    @property
    def term_names_(self) -> list[str]:
        labels, basis = super().term_names_, self.fitted.state.solution.basis
        powers = range(2, basis.degree + 1)
        return labels + [
            f"{labels[column]}^{power}" for column in basis.powered for power in powers
        ]

    def _learn(
        self, design: Design, targets: Array, sample: Sample, predictions_only: bool
    ) -> LeastSquares:
        require_width(
            design.n_columns + len(design.plain_positions) * (self.degree - 1), self.prefix
        )
        try:
            with np.errstate(all="ignore"):
                basis = Basis.choose(design, self.intercept, design.plain_positions, self.degree)
                solution = solve(design, targets, basis, predictions_only=predictions_only)
        except (NotFiniteError, OverflowError):
            design.refuse_values()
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

    def _estimate(self, design: Design) -> tuple[Array, None]:
        return self.fitted.state.solution.predict(design), None

    def _with_aliased(self, values: Array) -> Array:
        solution = self.fitted.state.solution
        every = np.full((solution.basis.width, *values.shape[1:]), np.nan)
        every[solution.factor.kept] = values
        return every

    def _coefficients(self) -> tuple[Array | None, Array]:
        values = self._with_aliased(self.fitted.state.solution.coefficients)
        return (values[0], values[1:]) if self.intercept else (None, values)

    def interval(
        self, frame: Frame, of: Literal["confidence", "prediction"]
    ) -> tuple[Array, float] | None:
        solution, covariance = self.fitted.state.solution, self.fitted.state.covariance
        if covariance is None:
            return None
        design = self._design(frame)
        with single_threaded_blas():
            centre = solution.predict(design)
            variance = inference.mean_variances(
                solution, covariance, design, strict=of == "confidence"
            )
            variance += design.unseen_variance(np.nan_to_num(self.coef_))
        if of == "prediction":
            variance += inference.residual_variance(solution)
        margin = critical_t(covariance.df, self.alpha) * np.sqrt(variance)
        return self._untransformed(centre + np.outer(margin, [-1, 1])), 1 - self.alpha

    def describe(self, sample: Sample) -> Description:
        description = self._description()
        if sample.classes is None:
            description.rows = self._influence(sample)
        return description

    def _influence(self, sample: Sample) -> dict[str, Array]:
        solution, target = self.fitted.state.solution, self._transformed(sample)[:, 0]
        with single_threaded_blas():
            return inference.influence(solution, self._design(sample.frame), target)

    def _description(self) -> Description:
        state = self.fitted.state
        names = [INTERCEPT] * self.intercept + self.term_names_
        with single_threaded_blas(), np.errstate(all="ignore"):
            inflation, spreads, condition = inference.collinearity(state.solution)
            describer = Describer(
                state.solution, names, self._estimates(self._with_aliased(spreads)), self.alpha
            )
            describer.add_collinearity(inflation, condition)
            describer.add_inference(state.covariance, self.fitted.encoding)
        return describer.description
