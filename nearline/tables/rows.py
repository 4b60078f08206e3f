"""Choosing the rows, with a reason for every one that is dropped."""

import numpy as np

from nearline.arrays import Array
from nearline.errors import NearlineError, listing
from nearline.frame import BLANK, Categories, Column, Dates
from nearline.settings.params import CleanSettings, DataSettings
from nearline.tables.numbers import NULL_WORDS
from nearline.tables.old_selection import Roles, is_mostly_distinct

MAX_AUTO_LOSS = 0.05


class KeptRows:
    """The rows still in use, and why the others went."""

    def __init__(self, count: int) -> None:
        self.kept = np.ones(count, bool)
        self.dropped: dict[str, int] = {}

    def drop(self, mask: Array, reason: str) -> None:
        if count := int(np.count_nonzero(mask & self.kept)):
            self.dropped[reason] = count
            self.kept &= ~mask
        if not self.kept.any():
            losses = listing(f"{reason} ({count:,})" for reason, count in self.dropped.items())
            raise NearlineError(
                f"no rows are left: {losses}. Check data.target and data.missing_values, "
                "or set clean.missing to median."
            )

    def of(self, column: Column) -> Column:
        return column if self.kept.all() else column[self.kept]


def usable_target(column: Column, data: DataSettings, roles: Roles, rows: KeptRows) -> Column:
    """The target column, after dropping the rows without one."""
    if isinstance(column, Dates):
        raise NearlineError(
            f"data.target: {roles.target!r} holds dates. Choose numbers or classes."
        )
    if isinstance(column, Categories):
        # NA is a missing class, except among other two-letter codes, where it is Namibia.
        named = set(column.levels) - {BLANK, "NA", *NULL_WORDS}
        codes = all(len(level) == 2 and level.isupper() for level in named)
        missing = column.codes_in([BLANK, *NULL_WORDS, *["NA"] * (not codes)]) >= 0
        if data.task == "auto" and is_mostly_distinct(len(named), int(np.sum(~missing))):
            raise NearlineError(
                f"data.target: {roles.target!r} holds {len(named):,} different texts, such as "
                f"{min(named)!r}, which look like neither numbers nor classes. Make them plain "
                "numbers, or set data.task to classification."
            )
        if data.task != "regression":
            rows.drop(missing, "missing target")
            return column
        if not named <= {"true", "false"}:
            raise NearlineError(
                f"data.task is regression, but the target {roles.target!r} holds text such as "
                f"{min(named)!r}. Set it to auto, or choose a numeric target."
            )
        column = np.where(missing, np.nan, column.codes_in(["true"]) == 0)
    rows.drop(np.isnan(column), "missing target")
    return column


def handle_missing(
    features: dict[str, Column], rows: KeptRows, cleaning: CleanSettings
) -> dict[str, int]:
    """Drop the incomplete rows, or else return how many cells of each column need a median."""
    counts, incomplete = {}, np.zeros(len(rows.kept), bool)
    for name, column in features.items():
        if isinstance(column, np.ndarray) and (missing := np.isnan(column) & rows.kept).any():
            counts[name] = int(missing.sum())
            incomplete |= missing
    few = incomplete.sum() <= MAX_AUTO_LOSS * rows.kept.sum()
    if cleaning.missing == "drop" or (cleaning.missing == "auto" and few):
        rows.drop(incomplete, "missing a numeric feature")
        return {}
    return counts
