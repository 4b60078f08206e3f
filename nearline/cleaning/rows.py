"""Choosing the rows, with a reason for every one that is dropped."""

from typing import TypeVar

import numpy as np
import pandas as pd

from nearline.arrays import Array
from nearline.cleaning.dataset import Missing
from nearline.errors import NearlineError, listing
from nearline.settings.params import CleanSettings

MAX_AUTO_LOSS = 0.05
Rows = TypeVar("Rows")


def select(rows: Rows, mask: Array) -> Rows:
    """Some rows of a table, column or array, without a copy if that is all of them."""
    return rows if mask.all() else rows[mask]  # type: ignore[index]


class KeptRows:
    """The rows still in use, and why the others went."""

    def __init__(self, count: int) -> None:
        self.kept = np.ones(count, bool)
        self.dropped: dict[str, int] = {}

    def drop(self, mask: Array, reason: str) -> None:
        if count := int(np.count_nonzero(mask & self.kept)):
            self.dropped[reason] = count
            self.kept = self.kept & ~mask
        if not self.kept.any():
            losses = listing(f"{reason} ({count:,})" for reason, count in self.dropped.items())
            raise NearlineError(
                f"no rows are left: {losses}. Check data.target and data.missing_values, "
                "or set clean.missing to regression."
            )


def handle_missing(
    features: pd.DataFrame,
    as_read: pd.DataFrame,
    aside: Array,
    rows: KeptRows,
    cleaning: CleanSettings,
) -> tuple[Missing, dict[str, int]]:
    """Drop incomplete rows, or say how models fill them and how many cells of each column.

    The rows kept aside are treated alike, but have no say in it.
    """
    blanks = {
        name: blank
        for name, column in features.items()
        if column.dtype.kind == "f" and (blank := np.isnan(column.to_numpy()) & rows.kept).any()
    }
    counts = {name: int(blank.sum()) for name, blank in blanks.items()}
    if cleaning.missing in ("median", "regression"):
        return cleaning.missing, counts

    # Dropping a row for a blank that add_features made would move the others to new folds.
    incomplete, incomplete_as_read = np.zeros((2, len(aside)), bool)
    for name, blank in blanks.items():
        incomplete |= blank
        if name in as_read:
            incomplete_as_read |= blank & as_read[name].isna().to_numpy()
    lost = np.count_nonzero(incomplete_as_read & ~aside)
    if cleaning.missing == "drop":
        rows.drop(incomplete, "missing a numeric feature")
        return "error", {}
    if lost <= MAX_AUTO_LOSS * np.count_nonzero(rows.kept & ~aside):
        rows.drop(incomplete_as_read, "missing a numeric feature")
        left = {name: int(np.count_nonzero(blank & rows.kept)) for name, blank in blanks.items()}
        counts = {name: count for name, count in left.items() if count}
    return ("regression" if counts else "error"), counts
