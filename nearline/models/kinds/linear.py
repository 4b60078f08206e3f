"""What the linear models share: coefficients in the user's units, and predictions in parts."""

from dataclasses import dataclass, replace
from typing import Annotated, Any, TypeVar

import numpy as np
import pandas as pd
from msgspec import Meta

from nearline.arrays import Array
from nearline.maths.linear.fit import Fit
from nearline.maths.matrix import Matrix
from nearline.models.base import Model
from nearline.models.encoding.terms import Formula
from nearline.models.inputs import level_name
from nearline.models.training import Output, Parts, State, Training

INTERCEPT = "(Intercept)"


@dataclass
class LinearState(State):
    fit: Fit

    def predict(self, matrix: Matrix) -> Output:
        return Output(self.fit.predict(matrix))

    def can_hold_out(self, training: Training) -> bool:
        return training.is_independent

    def held_out(self, rows: Training) -> Array:
        return self.fit.left_out(rows.matrix, rows.targets[:, 0])

    def parts(self, matrix: Matrix) -> Parts:
        return Parts(*self.fit.parts(matrix), {})


Linear = TypeVar("Linear", bound=LinearState)


def measured_columns(training: Training) -> Array:
    """A mask of the encoded columns that hold quantities rather than 0 and 1."""
    is_measured, terms = np.zeros(training.matrix.n_columns, bool), training.encoding.number_terms
    is_measured[training.matrix.positions] = [not term.is_indicator for term in terms]
    return is_measured


@dataclass(kw_only=True, eq=False)
class LinearModel(Model[Linear]):
    reference: Annotated[
        dict[str, str | float | bool] | None,
        Meta(description="a level for each column, such as {region: north}, or null"),
    ] = None

    class_columns = "score"

    def _formula(self) -> Formula:
        levels = {name: level_name(level) for name, level in (self.reference or {}).items()}
        return replace(super()._formula(), reference=levels)

    def _coefficients(self) -> Array:
        """Terms x targets, with any intercept first."""
        return self.fitted_.state.fit.coefficients

    @property
    def term_names_(self) -> list[str]:
        """The name of each entry of `coef_`. Powers come last."""
        labels, basis = self.fitted_.encoding.labels, self.fitted_.state.fit.basis
        powers = range(2, basis.degree + 1)
        return labels + [f"{labels[at]}^{power}" for at in basis.powered for power in powers]

    @property
    def coef_(self) -> Array:
        """The slopes, with NaN for an aliased term. A class target has a row for each class."""
        slopes = self._coefficients()[self.fitted_.state.fit.basis.linear.start :]
        return slopes[:, 0] if self.fitted_.classes is None else slopes.T

    @property
    def intercept_(self) -> Any:
        first = self._coefficients()[0]
        intercepts = first if self.fitted_.state.fit.basis.intercept else np.zeros_like(first)
        return float(intercepts[0]) if self.fitted_.classes is None else intercepts

    def _names(self) -> list[str]:
        """Of the rows of `_coefficients`."""
        has_intercept = self.fitted_.state.fit.basis.intercept
        return [INTERCEPT, *self.term_names_] if has_intercept else self.term_names_

    def _estimates(self, values: Array, classes: list[str] | None) -> pd.DataFrame:
        """A row for each term, or for each of these classes and each term."""
        fit, terms = self.fitted_.state.fit, self.fitted_.encoding.terms
        features = [term.feature for term in terms for _ in range(term.width)]
        features += [features[at] for at in fit.basis.powered for _ in range(1, fit.basis.degree)]
        spreads = fit.spreads
        if fit.basis.intercept:
            features, spreads = [INTERCEPT, *features], np.append(np.nan, spreads[1:])
        prefixes, names = [f"{name}: " for name in classes] if classes else [""], self._names()
        return pd.DataFrame(
            {
                "term": [prefix + name for prefix in prefixes for name in names],
                "feature": features * len(prefixes),
                "estimate": values.T.ravel(),
                "spread": np.tile(spreads, len(prefixes)),
            }
        )
