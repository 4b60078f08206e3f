"""What a kind of model learns from, and what it gives back."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple, Self

import numpy as np
import pandas as pd

from nearline.arrays import Array, Split
from nearline.maths.matrix import Matrix
from nearline.models.encoding.encoding import Encoding
from nearline.models.encoding.functions import days
from nearline.models.sample import Sample
from nearline.results.model import Tuning
from nearline.splits.folds import inner_splits


@dataclass
class Training:
    sample: Sample
    encoding: Encoding
    matrix: Matrix
    targets: Array  # rows x 1, after any transform, or rows x classes of 0 and 1
    predictions_only: bool = False  # in a fold, where nobody reads the inference
    positions: Array | None = None  # among the rows of the fit, if these are only some

    @property
    def has_classes(self) -> bool:
        return self.sample.classes is not None

    @property
    def groups(self) -> Array | None:
        return self.sample.groups

    @property
    def times(self) -> Array | None:
        return self.sample.times

    @property
    def is_independent(self) -> bool:
        return self.groups is None and self.times is None

    @property
    def dates(self) -> dict[str, Array]:
        """Each date column of the table in days, whether or not a term uses it."""
        kinds, table = self.sample.kinds, self.sample.table
        return {name: days(table[name]) for name, kind in kinds.items() if kind == "date"}

    @property
    def lines(self) -> Array:
        """Each row's line in the file, or its number from 1 in a Python caller's table."""
        return np.asarray(self.sample.table.index)

    def inner_splits(self) -> list[Split] | None:
        """For choices on dependent rows. None where leave-one-out will do."""
        return inner_splits(self.groups, self.times)

    def take(self, rows: Array) -> "Training":
        return replace(
            self,
            sample=self.sample.take(rows),
            matrix=self.matrix.take(rows),
            targets=self.targets[rows],
            positions=rows if self.positions is None else self.positions[rows],
        )


class Output(NamedTuple):
    """What a kind predicts, on the scale that it was fitted on."""

    values: Array  # rows x targets
    leading: Array | None = None  # a mask of the classes that may win; by default the largest


class Parts(NamedTuple):
    """Terms that sum to the estimate, on the link scale for classes.

    The last axis is the targets. Of two classes, only the last column is read.
    """

    base: Array
    by_column: Array  # rows x (the matrix's numbers, then its categories) x targets
    others: dict[str, Array]  # such as the neighbours' part: rows x targets


@dataclass
class Description:
    """A fit in numbers, as broom's three tables: for the model, each term and each row.

    They go to metrics/models.json, terms.parquet and rows.parquet. Any terms need the columns
    term, feature, estimate and spread (the term's standard deviation).
    """

    statistics: dict[str, Any] = field(default_factory=dict)
    terms: pd.DataFrame = field(default_factory=pd.DataFrame)
    rows: pd.DataFrame = field(default_factory=pd.DataFrame)
    tuning: Tuning | None = None


class State(ABC):
    """What a kind has learned: a dataclass of arrays and plain values. Only `predict` is a must."""

    @abstractmethod
    def predict(self, matrix: Matrix) -> Output: ...

    def can_hold_out(self, training: Training) -> bool:
        """Whether `held_out` works for such rows. If not, the model is refitted on inner folds."""
        return False

    def held_out(self, rows: Training) -> Array:
        """Some training rows' numeric target, each predicted as if the fit had not seen it.

        NaN for a row that has no such prediction.
        """
        raise NotImplementedError

    def parts(self, matrix: Matrix) -> Parts | None:
        return None

    def nearest_lines(self, matrix: Matrix) -> list[list[int]] | None:
        """For each row, the training rows that its prediction comes from, nearest first."""
        return None

    def variances(
        self, matrix: Matrix, of: Literal["confidence", "prediction"]
    ) -> tuple[Array, Array | float] | None:
        """For textbook intervals: each row's variance, and the degrees of freedom."""
        return None

    def packed(self) -> Self:
        """For a state that holds an object of another library: itself without that."""
        return self

    def unpacked(self, is_trusted: Callable[[], bool]) -> Self:
        return self
