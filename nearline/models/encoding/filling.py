"""A model's numeric columns, with their blanks filled as learned on the training rows."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from nearline.arrays import Array
from nearline.maths.imputation import Imputer
from nearline.maths.matrix import UNSEEN, Category, Matrix
from nearline.models.encoding.functions import days
from nearline.models.sample import Sample, column_kinds


@dataclass
class Regression:
    """Predicts the incomplete columns from the model's other numbers and its categories."""

    incomplete: list[int]  # positions among the numbers
    shares: dict[str, dict[str, float]]  # of each category's levels
    imputer: Imputer


@dataclass
class Filling:
    numbers: list[str]
    medians: dict[str, float] = field(default_factory=dict)  # of the columns that may be blank
    regression: Regression | None = None

    @classmethod
    def learn(
        cls, sample: Sample, numbers: list[str], categories: list[str]
    ) -> tuple["Filling", list[str]]:
        """The filling, and the columns that have blanks in training."""
        filling = cls(list(dict.fromkeys(numbers)))
        # Cleaning drops no row for a blank date, so those are filled whatever the setting.
        fillable = [
            name
            for name in filling.numbers
            if sample.missing != "error" or sample.kinds[name] == "date"
        ]
        if not fillable:
            return filling, []
        values, incomplete = numbers_in(sample.table, fillable), []
        for name, column in zip(fillable, values.T, strict=True):
            present = column[~np.isnan(column)]
            # With nothing to go by, 1 is in the domain of every function.
            filling.medians[name] = float(np.median(present)) if len(present) else 1.0
            if len(present) < len(column):
                incomplete.append(name)
        if sample.missing == "regression" and incomplete and not np.isinf(values).any():
            filling.regression = _learn_regression(sample.table, values, categories)
        return filling, incomplete

    def apply(self, table: pd.DataFrame) -> Array:
        values = numbers_in(table, self.numbers)
        if not self.medians or not (blank := np.isnan(values)).any():
            return values
        filled = np.where(blank, [self.medians.get(name, np.nan) for name in self.numbers], values)
        if regression := self.regression:
            known = _predictors(table, filled, regression.incomplete, regression.shares)
            filled[:, regression.incomplete] = regression.imputer.fill(
                known, values[:, regression.incomplete]
            )
        return filled


def numbers_in(table: pd.DataFrame, names: list[str]) -> Array:
    """Some columns as one matrix, with dates as days. pandas copies only if it must."""
    chosen = table if names == table.columns.tolist() else table[names]
    dates = [name for name, kind in column_kinds(chosen).items() if kind == "date"]
    if dates:
        chosen = chosen.assign(**{name: days(chosen[name]) for name in dates})
    return np.asarray(chosen.to_numpy(np.float64))


def recode(codes: Array, levels: list[str], known: list[str]) -> Array:
    """Positions in one list of levels as positions in another."""
    position = {level: at for at, level in enumerate(known)}
    return np.array([position.get(level, UNSEEN) for level in levels], np.int32).take(codes)


def _learn_regression(table: pd.DataFrame, values: Array, names: list[str]) -> Regression | None:
    blank = np.isnan(values)
    incomplete = np.flatnonzero(blank.any(axis=0) & ~blank.all(axis=0)).tolist()
    if not incomplete or values.shape[1] > len(values):
        return None  # with more columns than rows, a regression would only repeat noise
    shares = {}
    for name in dict.fromkeys(names):
        counted = table[name].value_counts(normalize=True, sort=False)
        shares[name] = counted[counted > 0].to_dict()
    known = _predictors(table, np.where(blank, 1.0, values), incomplete, shares)
    return Regression(incomplete, shares, Imputer.learn(known, values[:, incomplete]))


def _predictors(
    table: pd.DataFrame, numbers: Array, incomplete: list[int], shares: dict[str, dict[str, float]]
) -> Matrix:
    complete = np.delete(numbers, incomplete, axis=1)
    categories, start = [], complete.shape[1]
    for name, by_level in shares.items():
        column = table[name].array
        codes = recode(column.codes, column.categories.tolist(), list(by_level))
        categories.append(Category(codes, np.array(list(by_level.values())), None, start))
        start += len(by_level)
    return Matrix(complete, np.arange(complete.shape[1]), categories)
