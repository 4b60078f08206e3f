"""What the linear models share: coefficients in the user's units."""

from abc import abstractmethod
from dataclasses import dataclass, replace
from typing import Annotated, Any

import numpy as np
import pandas as pd
from msgspec import Meta

from nearline.arrays import Array
from nearline.models.base import Model
from nearline.models.encoding import Formula
from nearline.models.fitted import Learned
from nearline.models.inputs import level_name

INTERCEPT = "(Intercept)"


def defined(value: Any) -> float | None:
    return float(value) if np.isfinite(value) else None


@dataclass(kw_only=True, eq=False)
class LinearModel(Model[Learned]):
    reference: Annotated[
        dict[str, str | float | bool] | None,
        Meta(description="a level for each column, such as {region: north}, or null"),
    ] = None

    class_columns = "score"

    def _formula(self) -> Formula:
        levels = {name: level_name(level) for name, level in (self.reference or {}).items()}
        return replace(super()._formula(), reference=levels)

    @abstractmethod
    def _coefficients(self) -> tuple[Array | None, Array]:
        """The intercepts, if any, and the slopes as terms x targets."""

    @property
    def term_names_(self) -> list[str]:
        """The name of each entry of `coef_`."""
        return self.fitted_.encoding.labels

    @property
    def coef_(self) -> Array:
        """The slopes, with NaN for an aliased term. A class target has a row for each class."""
        slopes = self._coefficients()[1]
        return slopes[:, 0] if self.fitted_.classes is None else slopes.T

    @property
    def intercept_(self) -> Any:
        intercepts, slopes = self._coefficients()
        intercepts = np.zeros(slopes.shape[1]) if intercepts is None else intercepts
        return float(intercepts[0]) if self.fitted_.classes is None else intercepts

    def _estimates(self, spreads: Array) -> pd.DataFrame:
        """A row for each term, or for each class and term, without inference."""
        intercepts, values = self._coefficients()
        names = self.term_names_
        if intercepts is not None:
            names, values = [INTERCEPT, *names], np.vstack([intercepts, values])
        prefixes = [f"{name}: " for name in self.fitted_.classes or []] or [""]
        return pd.DataFrame(
            {
                "term": [prefix + name for prefix in prefixes for name in names],
                "estimate": values.T.ravel(),
                "spread": np.tile(spreads, len(prefixes)),
            }
        )
