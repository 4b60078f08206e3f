"""Which standard errors a linear model gets, and which sets of its terms are tested together."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np

from nearline.arrays import Array
from nearline.errors import NearlineError
from nearline.maths.linear.covariance import Hypothesis, Kind
from nearline.maths.linear.fit import Inferable
from nearline.maths.linear.residuals import serial_dependence
from nearline.maths.ranks import as_codes
from nearline.models.encoding.encoding import Encoding
from nearline.models.training import Training

Choice: TypeAlias = Literal["auto", "classical", "hc3", "clustered", "serial"]


@dataclass
class Dependence:
    """What ties rows together, as codes from 0."""

    groups: Array | None = None
    times: Array | None = None
    date: str | None = None  # the column that stands in for split.time

    @property
    def kind(self) -> Kind | None:
        if self.times is None:
            return None if self.groups is None else "clustered"
        return "serial" if self.groups is None else "clustered and serial"


def find_dependence(
    choice: Choice, training: Training, residuals: Callable[[], Array], prefix: str
) -> Dependence:
    """What the errors must allow for, given the setting standard_errors."""
    found, key = Dependence(), f"{prefix}standard_errors is {choice}"
    if choice in ("auto", "clustered") and training.groups is not None:
        found.groups = _codes_if_several(training.groups)
        if found.groups is None:
            raise NearlineError("clustered standard errors need 2 or more groups. Omit groups.")
    if choice in ("auto", "serial") and training.times is not None:
        found.times = _codes_if_several(training.times)
    elif choice in ("auto", "serial") and (dates := training.dates):
        found.date = most_dependent_date(dates, residuals(), found.groups)
        if choice == "serial" and not found.date:
            found.date = next(iter(dates))
        found.times = _codes_if_several(dates[found.date]) if found.date else None

    if choice == "clustered" and found.groups is None:
        raise NearlineError(f"{key}, but there are no groups. Set split.group, or pass groups.")
    if choice == "serial" and found.times is None:
        raise NearlineError(f"{key}, which needs 2 or more times. Set split.time, or pass times.")
    return found


def most_dependent_date(
    dates: dict[str, Array], residuals: Array, groups: Array | None
) -> str | None:
    """The date along which some column of residuals most clearly depends on itself, if any."""
    clarity = {
        name: max(serial_dependence(column, days, groups) for column in residuals.T)
        for name, days in dates.items()
    }
    best = max(clarity, key=clarity.__getitem__)
    return best if clarity[best] else None


def _codes_if_several(values: Array) -> Array | None:
    codes = as_codes(values)
    return codes if codes.any() else None


def hypotheses(fit: Inferable, encoding: Encoding) -> dict[str | None, Hypothesis]:
    """Under None, that no term has an effect. Then the same of each category, by its name."""
    first, width = fit.basis.linear.start, fit.basis.width

    def in_every_class(terms: Array) -> Array:
        return np.ravel(np.add.outer(width * np.arange(fit.weights.shape[1]), terms))

    tested: dict[str | None, Hypothesis] = {None: Hypothesis(in_every_class(fit.kept[first:]))}
    for term in encoding.terms:
        if not any(part.levels for part in term.parts):
            continue
        # Beside its interactions, a term alone is the effect only where the others are 0.
        involved = [(one, span) for one, span in encoding.spans if one.variables >= term.variables]
        columns = np.concatenate([np.arange(span.start, span.stop) for _, span in involved])
        categories = [part for one, _ in involved for part in one.parts if part.levels]
        has_every_level = len(categories) == 1 and categories[0].reference is None
        tested[term.name] = Hypothesis(in_every_class(first + columns), equal=has_every_level)
    return tested
