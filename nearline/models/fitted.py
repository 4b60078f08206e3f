"""A fitted model: all that it learned, and what it says about the rows of a typed table."""

from dataclasses import dataclass, field
from typing import Any, Generic, Literal, TypeVar

import numpy as np
import pandas as pd

from nearline.arrays import Array
from nearline.errors import NearlineError
from nearline.maths.calibration import Calibration, Transform, back_transformed
from nearline.maths.classes import top_classes
from nearline.maths.matrix import Matrix
from nearline.maths.statistics import critical_t
from nearline.models.encoding.design import (
    codes_of,
    design_matrix,
    matrix_with_codes,
    require_finite,
    unseen_rows,
)
from nearline.models.encoding.encoding import Encoding
from nearline.models.encoding.terms import Variable
from nearline.models.sample import Prediction
from nearline.models.training import State
from nearline.system.threads import single_threaded_blas

Learned = TypeVar("Learned", bound=State)
Interval = Literal["calibrated", "confidence", "prediction"]
DEFAULT_ALPHA = 0.05
MAX_STAND_INS = 32  # known levels that are tried in the place of an unseen one


@dataclass
class Reach:
    """What the training rows say about new ones."""

    ranges: dict[str, tuple[float, float]] = field(default_factory=dict)  # of each number
    calibration: Calibration | None = None
    is_nonnegative: bool = False
    covers_new_levels: bool = False  # as errors on held-out groups or later times do


@dataclass
class Fitted(Generic[Learned]):
    settings: dict[str, Any]  # as they were at the fit
    encoding: Encoding
    target_name: str
    classes: list[str] | None
    class_counts: list[int] | None
    state: Learned
    smear: float = 0.0

    @property
    def transform(self) -> Transform | None:
        transform: Transform | None = self.settings["target_transform"]
        return transform

    @property
    def alpha(self) -> float:
        return float(self.settings.get("alpha", DEFAULT_ALPHA))

    @property
    def response(self) -> str:
        """What is fitted: the target, or a function of it."""
        return str(Variable(self.target_name, self.transform or ""))

    def matrix(self, table: pd.DataFrame) -> Matrix:
        with single_threaded_blas():
            matrix = design_matrix(self.encoding, table)
        require_finite(matrix, self.encoding, table)
        return matrix

    def predict(self, table: pd.DataFrame) -> Prediction:
        matrix = self.matrix(table)
        with single_threaded_blas(), np.errstate(all="ignore"):
            values, leading = self.state.predict(matrix)
        if self.class_counts is None:
            return Prediction(back_transformed(self.transform, values, self.smear), None)
        if leading is None:
            leading = top_classes(values)
        # A tie that remains goes to the commoner class, and then to the first name.
        return Prediction(values, np.where(leading, self.class_counts, -1).argmax(axis=1))

    def calibrated_bounds(self, table: pd.DataFrame, reach: Reach) -> Array:
        """Rows x (low, high), from held-out errors."""
        if reach.calibration is None:
            raise NearlineError(
                "this model has no held-out errors to calibrate on. Fit it again, on more rows."
            )
        centre = self._estimate(self.matrix(table))
        margins = reach.calibration.margins(centre)
        if not reach.covers_new_levels:
            extra = critical_t(np.inf, self.alpha) * np.sqrt(self._unseen_variance(table))
            margins = np.hypot(margins, extra[:, None])
        bounds = back_transformed(self.transform, centre[:, None] + margins * [-1, 1])
        prediction = back_transformed(self.transform, centre, self.smear)
        low = np.maximum(bounds[:, 0], 0) if reach.is_nonnegative else bounds[:, 0]
        return np.column_stack([np.minimum(low, prediction), np.maximum(bounds[:, 1], prediction)])

    def textbook_bounds(
        self, table: pd.DataFrame, of: Literal["confidence", "prediction"]
    ) -> Array | None:
        """Rows x (low, high), for a kind that has a formula for them."""
        matrix = self.matrix(table)
        with single_threaded_blas():
            found = self.state.variances(matrix, of)
        if found is None:
            return None
        variances, df = found
        margins = critical_t(df, self.alpha) * np.sqrt(variances + self._unseen_variance(table))
        bounds = self._estimate(matrix)[:, None] + np.outer(margins, [-1, 1])
        # A confidence interval is about the mean, and a prediction interval about single rows.
        return back_transformed(self.transform, bounds, self.smear if of == "confidence" else 0.0)

    def _estimate(self, matrix: Matrix) -> Array:
        with single_threaded_blas(), np.errstate(all="ignore"):
            return self.state.predict(matrix).values[:, 0]

    def _unseen_variance(self, table: pd.DataFrame) -> Array:
        """For a row with an unseen level, how much its estimate varies over the known ones."""
        variance, unseen = np.zeros(len(table)), unseen_rows(self.encoding, table)
        categories = self.encoding.categories
        for part in (part for part in categories if part.variable in unseen):
            rows = table[unseen[part.variable]]
            codes = {other.variable: codes_of(other, rows) for other in categories}
            levels, weights = _stand_ins(np.array(part.shares))
            estimates = np.empty((len(levels), len(rows)))
            for estimate, level in zip(estimates, levels, strict=True):
                codes[part.variable] = np.full(len(rows), level, np.int32)
                estimate[:] = self._estimate(matrix_with_codes(self.encoding, rows, codes))
            variance[unseen[part.variable]] += weights @ (estimates - weights @ estimates) ** 2
        return variance


def _stand_ins(shares: Array) -> tuple[Array, Array]:
    """Levels with their weights: all of a few, or else a sample that follows the shares."""
    if len(shares) <= MAX_STAND_INS:
        return np.arange(len(shares)), shares
    steps = (np.arange(MAX_STAND_INS) + 0.5) / MAX_STAND_INS
    return np.searchsorted(np.cumsum(shares), steps), np.full(MAX_STAND_INS, 1 / MAX_STAND_INS)
