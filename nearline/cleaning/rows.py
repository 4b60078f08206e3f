"""Choosing the rows and their side, with a reason for every one that is dropped."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from nearline.arrays import Array
from nearline.errors import NearlineError, counted, listing
from nearline.models.sample import Missing
from nearline.settings.params import CleanSettings
from nearline.splits.folds import occurrences
from nearline.splits.hashes import row_hashes
from nearline.splits.plan import kept_aside
from nearline.splits.ties import Ties, tie_rows
from nearline.tables.load import Loaded
from nearline.tables.schema import BLANK

MAX_AUTO_LOSS = 0.05


def select(rows: Any, mask: Array) -> Any:
    """Some rows of a table or column, without a copy if that is all of them."""
    return rows if mask.all() else rows[mask]


@dataclass
class KeptRows:
    """The rows still in use, as a mask of the table as read, and why the others went."""

    kept: Array
    dropped: dict[str, int] = field(default_factory=dict)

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


@dataclass(kw_only=True)
class Rows(KeptRows):
    hashes: Array
    aside: Array  # a mask of the test rows
    tied: Array  # a mask of the rows that `ties` describes
    ties: Ties

    @property
    def training(self) -> Array:
        return np.asarray(self.kept & ~self.aside)

    def ties_of(self, mask: Array) -> Ties:
        among_tied = mask[self.tied]
        return self.ties if among_tied.all() else self.ties.take(among_tied)


def place_rows(loaded: Loaded, target: pd.Series, cleaning: CleanSettings, share: float) -> Rows:
    """Only the table as read has a say here, so that experiments share their splits."""
    table, roles = loaded.table.copy(deep=False), loaded.roles
    for name, instants in loaded.instants.items():  # one moment is one value in any time zone
        table[name] = instants.astype("datetime64[us]")
    hashes = row_hashes(table)
    rows = KeptRows(np.ones(len(table), bool))
    rows.drop(target.isna().to_numpy(), "missing target")
    if loaded.times is not None:
        rows.drop(np.isnan(loaded.times), "missing time")
    if cleaning.duplicates == "drop":
        rows.drop(occurrences(hashes) > 0, "duplicate")
    kept = rows.kept
    if roles.id is not None:
        _require_keys(table[roles.id][kept])

    times = None if loaded.times is None else loaded.times[kept]
    ties = tie_rows(select(table, kept), hashes[kept], times, roles, cleaning.duplicates)
    aside = np.zeros(len(table), bool)
    aside[kept] = kept_aside(ties, share)
    return Rows(kept, rows.dropped, hashes=hashes, aside=aside, tied=kept, ties=ties)


def _require_keys(ids: pd.Series) -> None:
    if len(lines := ids.index[ids.isna() | ids.isin([BLANK])]):
        raise NearlineError(
            f"split.id: {ids.name!r} is blank in {counted(len(lines), 'row')}, first in line "
            f"{lines[0]}. Give every row a key, or set split.id to null."
        )


def handle_missing(
    features: pd.DataFrame, as_read: pd.DataFrame, rows: Rows, cleaning: CleanSettings
) -> tuple[Missing, dict[str, int]]:
    """Drop incomplete rows, or say how models fill them and how many cells of each column.

    The rows kept aside are treated alike, but have no say in it.
    """
    numbers = features.select_dtypes("number")
    blanks = numbers[numbers.columns[numbers.isna().any()]].isna()
    reason = "missing a numeric feature"
    if cleaning.missing == "drop":
        rows.drop(blanks.any(axis=1).to_numpy(), reason)
    elif cleaning.missing == "auto":
        # Dropping a row for a blank that add_features made would move the others to new folds.
        shared = blanks.columns.intersection(as_read.columns)
        incomplete = (blanks[shared] & as_read[shared].isna()).any(axis=1).to_numpy()
        if np.sum(incomplete & rows.training) <= MAX_AUTO_LOSS * np.sum(rows.training):
            rows.drop(incomplete, reason)

    counts = {name: int(count) for name, count in blanks[rows.kept].sum().items() if count}
    if cleaning.missing in ("median", "regression"):
        return cleaning.missing, counts
    return ("regression" if counts else "error"), counts
