"""What the linear models share: coefficients in the user's units."""

from abc import abstractmethod
from typing import Any

import numpy as np

from nearline.arrays import Array
from nearline.models.base import Model, State
from nearline.results.model import Coefficient

INTERCEPT = "(Intercept)"


def defined(value: Any) -> float | None:
    return float(value) if np.isfinite(value) else None


class LinearModel(Model[State]):
    @abstractmethod
    def _coefficients(self) -> tuple[Array | None, Array]:
        """The intercepts, if any, and the slopes as terms x targets."""

    @property
    def term_names_(self) -> list[str]:
        """The name of each entry of `coef_`."""
        return self.fitted.encoding.labels

    @property
    def coef_(self) -> Array:
        """The slopes, with NaN for an aliased term. A class target has a row for each class."""
        slopes = self._coefficients()[1]
        return slopes[:, 0] if self.fitted.classes is None else slopes.T

    @property
    def intercept_(self) -> Any:
        intercepts, slopes = self._coefficients()
        intercepts = np.zeros(slopes.shape[1]) if intercepts is None else intercepts
        return float(intercepts[0]) if self.fitted.classes is None else intercepts

    def _estimates(self, spreads: Array) -> list[Coefficient]:
        """A row for each term, or for each class and term, without inference."""
        intercepts, values = self._coefficients()
        names = self.term_names_
        if intercepts is not None:
            names, values = [INTERCEPT, *names], np.vstack([intercepts, values])
        prefixes = [f"{name}: " for name in self.fitted.classes or []] or [""]
        return [
            Coefficient(prefix + name, defined(value), spread=defined(spread))
            for prefix, column in zip(prefixes, values.T, strict=True)
            for name, value, spread in zip(names, column, spreads, strict=True)
        ]
