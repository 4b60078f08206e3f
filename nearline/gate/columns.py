"""What a new table did to the columns that the base used."""

from collections.abc import Iterator
from contextlib import suppress
from math import log, sqrt

import numpy as np
import pandas as pd

from nearline.errors import NearlineError
from nearline.experiments.runs import Run
from nearline.gate.judgement import ALL_MODELS, Check
from nearline.gate.sources import Recipe
from nearline.gate.units import Moments, is_in_another_unit
from nearline.results.records import ColumnProfile, DataSummary, FoldScores
from nearline.tables.load import load_table
from nearline.words.formats import number

_NOTABLE_SHARE = 0.05  # of blanks, gained or lost
_TARGET_FACTOR = 2.0  # for the spread of a rare event to double, its rate must rise fourfold


class Columns:
    """The target and the features, as profiled before and after."""

    def __init__(self, before: DataSummary, after: DataSummary) -> None:
        used = [before.target, *before.features]
        self._before, self._after = before, after
        self._names = [name for name in used if name in before.columns]
        # The old and new moments of each column that has them.
        self._moments = {
            name: (old, new)
            for name in self._names
            if (old := _moments(before, name)) and (new := _moments(after, name))
        }

    def check_units(self, table: pd.DataFrame) -> Iterator[Check]:
        for name, (old, new) in self._moments.items():
            if name not in table or table[name].dtype != float:
                continue
            values = table[name].to_numpy()
            if is_in_another_unit(old, values[np.isfinite(values)]):
                yield self._other_unit(name, _text(old), _text(new))

    def check_target_of_few_values(self, old: FoldScores, new: FoldScores) -> Iterator[Check]:
        """It has no profile, but it has no heavy tail either, and the folds keep its variance."""
        if self._before.task != "regression" or self._before.target in self._moments:
            return
        before, after = sqrt(old.target_variance), sqrt(new.target_variance)
        if max(before, after) > _TARGET_FACTOR * min(before, after):
            yield self._other_unit(self._before.target, f"± {number(before)}", f"± {number(after)}")

    def _other_unit(self, name: str, old: str, new: str) -> Check:
        kind, reason = "column", f"{name} has values on another scale, such as another unit"
        if name == self._before.target:
            kind, reason = "target", f"target changed: {reason}"
        return Check(ALL_MODELS, kind, old, new, "fail", reason, part="data")

    def describe(self) -> Iterator[str]:
        for name in self._names:
            if name not in self._after.columns:
                yield f"The column {name} is gone."
            else:
                yield from _changes(name, self._before.columns[name], self._after.columns[name])
        for name, (old, new) in self._moments.items():
            if old.mean_differs(new) or old.spread_differs(new):
                yield f"The column {name} has moved from {_text(old)} to {_text(new)}."

    def likeliest_cause(self) -> Iterator[str]:
        """The column that moved most, in case no other sign says why the scores fell."""
        if moved := [name for name, (old, new) in self._moments.items() if not old.matches(new)]:
            name = max(moved, key=lambda one: _distance(*self._moments[one]))
            old, new = map(_text, self._moments[name])
            yield f"Of the numeric columns, {name} moved most: from {old} to {new}."


def read_new_table(old: Run, new: Run) -> pd.DataFrame:
    """By the base's settings if possible, so that a setting's effect is not put down to data."""
    recipe = Recipe.of(old).on_table_of(new, old)
    with suppress(NearlineError):
        loaded = load_table(recipe.data, recipe.split)
        if loaded.problems.keys().isdisjoint([old.scores.data.target, *old.scores.data.features]):
            return loaded.table
    return load_table(new.params.data, new.params.split).table


def _moments(summary: DataSummary, name: str) -> Moments | None:
    profile = summary.columns.get(name)
    if profile is None or profile.mean is None or not profile.spread:
        return None
    return Moments(profile.count, profile.mean, profile.spread)


def _text(moments: Moments) -> str:
    return f"{number(moments.mean)} ± {number(moments.spread)}"


def _distance(old: Moments, new: Moments) -> float:
    return max(abs(new.mean - old.mean) / old.spread, abs(log(new.spread / old.spread)))


def _changes(name: str, old: ColumnProfile, new: ColumnProfile) -> Iterator[str]:
    if old.kind != new.kind:
        yield f"The column {name} was a {old.kind}, and is now a {new.kind}."
    elif old.levels is not None and old.levels != new.levels:
        now = "more" if new.levels is None else f"{new.levels:,}"
        yield f"The column {name} had {old.levels:,} levels, and now has {now}."
    if abs(new.blank - old.blank) >= _NOTABLE_SHARE:
        yield f"The column {name} was {old.blank:.0%} blank, and is now {new.blank:.0%} blank."
