"""Rows to learn from, with their target and what ties them together, and predictions for rows."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal, NamedTuple, TypeAlias

import pandas as pd

from nearline.arrays import Array
from nearline.errors import NearlineError
from nearline.limits import MAX_CLASSES, MAX_MAGNITUDE, require_within
from nearline.maths.classes import as_targets
from nearline.models.encoding.functions import FUNCTIONS

Missing: TypeAlias = Literal["error", "median", "regression"]
_KINDS = {"f": "number", "M": "date", "O": "category"}  # by the letter of a dtype


@dataclass
class Sample:
    table: pd.DataFrame  # typed by a schema, and without the target
    target_name: str
    target: Array  # numbers, or positions in `classes`
    classes: list[str] | None = None
    groups: Array | None = None
    times: Array | None = None
    missing: Missing = "error"  # what to do with a blank number
    left_out: dict[str, str] = field(default_factory=dict)  # the table's other columns, and why
    excluded: list[str] = field(default_factory=list)
    is_borrowed: bool = False  # a caller's memory, which may change after the fit

    @cached_property
    def kinds(self) -> dict[str, str]:
        return column_kinds(self.table)

    @property
    def n_classes(self) -> int:
        """0 for a numeric target."""
        return len(self.classes or [])

    def targets(self) -> Array:
        """The target as a matrix: one column for a number, one indicator for each class."""
        return as_targets(self.target, self.n_classes)

    def fitted_targets(self, transform: str | None, prefix: str) -> Array:
        """The same after a model's transform."""
        if transform is None:
            return self.targets()
        function, key = FUNCTIONS[transform], f"{prefix}target_transform is {transform!r}"
        if self.classes is not None:
            raise NearlineError(f"{key}, but the target holds classes. Set it to null.")
        if function.is_outside(self.target).any():
            raise NearlineError(
                f"{key}, which needs values {function.domain}, but {self.target_name!r} holds "
                f"{self.target.min():g}. Set it to null, or correct or shift the target."
            )
        return function.apply(self.targets())

    def take(self, rows: Array) -> "Sample":
        table = self.table.take(rows)  # which shares memory if it takes every row
        return replace(
            self,
            table=table.copy() if self.is_borrowed else table,
            target=self.target[rows],
            groups=None if self.groups is None else self.groups[rows],
            times=None if self.times is None else self.times[rows],
            is_borrowed=False,
        )


class Prediction(NamedTuple):
    values: Array  # rows x targets, in the target's own units
    labels: Array | None  # positions in the classes


def column_kinds(table: pd.DataFrame) -> dict[str, str]:
    """Whether each column of a typed table is a number, a category or a date."""
    names, dtypes = table.columns.tolist(), table.dtypes.tolist()
    return {name: _KINDS[dtype.kind] for name, dtype in zip(names, dtypes, strict=True)}


def require_usable_target(name: str, target: Array, classes: list[str] | None) -> None:
    if len(target) < 2:
        raise NearlineError(f"1 sample is too few to fit the target {name!r}. Add rows.")
    low, high = target.min(), target.max()
    if not -MAX_MAGNITUDE <= low <= high <= MAX_MAGNITUDE:
        raise NearlineError(
            f"the target {name!r} has missing or infinite values, or values beyond "
            f"{MAX_MAGNITUDE:g}. Remove those rows or change the unit."
        )
    if low == high:
        value = f"the one class {classes[low]}" if classes else low
        raise NearlineError(
            f"the target {name!r} is constant ({value} in every row), so there is nothing to "
            "predict. Choose another target."
        )
    if high - low < 1 / MAX_MAGNITUDE:
        raise NearlineError(f"the target {name!r} varies too little to square. Change its unit.")
    require_within(
        len(classes or []),
        MAX_CLASSES,
        f"classes of the target {name!r}",
        "Merge rare classes or choose another target.",
    )
