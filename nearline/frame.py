"""Typed columns in memory, as the models take them."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import TypeAlias

import numpy as np

from nearline.arrays import Array
from nearline.errors import NearlineError
from nearline.limits import MAX_CLASSES, MAX_MAGNITUDE, require_within

BLANK = "(blank)"


@dataclass
class Categories:
    codes: Array
    levels: list[str]

    @classmethod
    def of(cls, codes: Array, labels: Sequence[str]) -> "Categories":
        """Merge equal labels, drop unused ones and sort, so that row order leaves no trace."""
        used = np.bincount(codes, minlength=len(labels)) > 0
        levels = sorted({label for label, keep in zip(labels, used, strict=True) if keep})
        with suppress(ValueError):
            levels = sorted(levels, key=int)  # 2 before 10
        return cls(cls(codes, list(labels)).codes_in(levels), levels)

    def codes_in(self, levels: Iterable[str]) -> Array:
        """Each row's position in another list of levels, or -1."""
        position = {level: index for index, level in enumerate(levels)}
        return np.array([position.get(level, -1) for level in self.levels], np.int32)[self.codes]

    def counts(self) -> Array:
        return np.bincount(self.codes, minlength=len(self.levels))

    def __getitem__(self, rows: Array) -> "Categories":
        return Categories(self.codes[rows], self.levels)


@dataclass
class Dates:
    """Clock times as written, for weekdays and months, and in UTC, for ordering."""

    local: Array
    utc: Array
    problem: str | None = None  # an error only once something uses the column

    def checked(self) -> "Dates":
        if self.problem:
            raise NearlineError(self.problem)
        return self

    def instants(self) -> Array:
        """Numbers in time order, with NaN for a missing date."""
        return np.where(np.isnat(self.utc), np.nan, self.utc.astype(np.int64))

    def __getitem__(self, rows: Array) -> "Dates":
        return Dates(self.local[rows], self.utc[rows], self.problem)


Column: TypeAlias = Array | Categories | Dates


@dataclass
class Frame:
    """Named columns. The numbers share one matrix, so a caller's array is used without a copy."""

    names: list[str]
    numbers: Array
    number_positions: dict[str, int]
    categories: dict[str, Categories]
    dates: dict[str, Dates]

    @classmethod
    def of(cls, columns: Mapping[str, Column], n_rows: int) -> "Frame":
        numeric = {name: one for name, one in columns.items() if isinstance(one, np.ndarray)}
        numbers = np.array(list(numeric.values()), np.float64).reshape(len(numeric), n_rows).T
        return cls(
            list(columns),
            numbers,
            {name: position for position, name in enumerate(numeric)},
            {name: one for name, one in columns.items() if isinstance(one, Categories)},
            {name: one for name, one in columns.items() if isinstance(one, Dates)},
        )

    def __len__(self) -> int:
        return len(self.numbers)

    def number(self, name: str) -> Array:
        return self.numbers[:, self.number_positions[name]]

    def take(self, rows: Array) -> "Frame":
        by_row = self.numbers.flags.c_contiguous
        return replace(
            self,
            numbers=self.numbers.take(rows, 0) if by_row else self.numbers.T.take(rows, 1).T,
            categories={name: column[rows] for name, column in self.categories.items()},
            dates={name: column[rows] for name, column in self.dates.items()},
        )


@dataclass
class Sample:
    """Rows to learn from: their features, their target and what ties them together."""

    frame: Frame
    target_name: str
    target: Array  # numbers, or positions in `classes`
    classes: list[str] | None = None
    groups: Array | None = None
    times: Array | None = None
    impute: bool = False  # whether a missing number takes the training median
    left_out: dict[str, str] = field(default_factory=dict)  # the table's other columns, and why

    def targets(self) -> Array:
        """The target as a matrix: one column for a number, one indicator for each class."""
        if self.classes is None:
            return self.target[:, None]
        return np.eye(len(self.classes)).take(self.target, 0)

    def require_usable_target(self) -> None:
        name, target = self.target_name, self.target
        if len(target) < 2:
            raise NearlineError(f"a fit needs 2 or more rows with a target {name!r}. Add rows.")
        low, high = target.min(), target.max()
        if not -MAX_MAGNITUDE <= low <= high <= MAX_MAGNITUDE:
            raise NearlineError(
                f"the target {name!r} has missing or infinite values, or values beyond "
                f"{MAX_MAGNITUDE:g}. Remove those rows or change the unit."
            )
        if low == high:
            value = self.classes[low] if self.classes else low
            raise NearlineError(
                f"the target {name!r} is constant ({value} in every row), so there is nothing to "
                "predict. Choose another target."
            )
        if high - low < 1 / MAX_MAGNITUDE:
            raise NearlineError(
                f"the target {name!r} varies too little to square. Change its unit."
            )
        require_within(
            len(self.classes or []),
            MAX_CLASSES,
            f"classes of the target {name!r}",
            "Merge rare classes or choose another target.",
        )

    def take(self, rows: Array) -> "Sample":
        return replace(
            self,
            frame=self.frame.take(rows),
            target=self.target[rows],
            groups=None if self.groups is None else self.groups[rows],
            times=None if self.times is None else self.times[rows],
        )


def number_label(value: float) -> str:
    """A number as the name of a level: 12.0 and 12 are the same."""
    return BLANK if np.isnan(value) else repr(float(value) + 0.0).removesuffix(".0")


def as_categories(numbers: Array) -> Categories:
    values, codes = np.unique(numbers, return_inverse=True)
    return Categories.of(codes, [number_label(value) for value in values])
