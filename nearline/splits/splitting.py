"""Making the folds that `split` asks for, and noticing columns that call for other ones."""

import re

import numpy as np

from nearline.arrays import Array
from nearline.errors import NearlineError
from nearline.frame import BLANK, Categories, Column, Dates, Sample
from nearline.settings.params import SplitSettings
from nearline.splits.folds import Folds, forward_folds, grouped_folds, shuffled_folds
from nearline.tables.selection import Roles, are_addresses, name_words

_IDENTIFIER_WORDS = {
    *("id", "uuid", "subject", "patient", "participant", "customer", "user", "person", "household"),
    *("student", "store", "site", "school", "hospital", "device", "batch", "session", "account"),
}


def time_values(name: str, column: Column) -> Array:
    """Numbers in time order, with NaN for a missing time."""
    if isinstance(column, Categories):
        raise NearlineError(
            f"split.time: {name!r} holds neither dates nor numbers. Write dates like 2024-01-31."
        )
    if isinstance(column, Dates):
        return column.checked().instants()
    return column


def make_folds(sample: Sample, identities: Array, split: SplitSettings) -> Folds:
    count, n_rows = split.folds, len(identities)
    classes = None if sample.classes is None else sample.target
    repeats = int(np.clip(100_000 // n_rows, 1, 10)) if split.repeats == "auto" else split.repeats

    def require(found: int, needed: int, what: str) -> None:
        if found < needed:
            raise NearlineError(
                f"split.folds is {count}, which needs {needed} {what}, and there are {found}. "
                "Lower it or add data."
            )

    if sample.times is not None:
        require(len(np.unique(sample.times)), count + 1, f"different values of {split.time!r}")
        folds = forward_folds(sample.times, count, sample.groups, split.seed)
        if not all(len(train) for train, _ in folds):
            raise NearlineError(
                f"split.group and split.time leave a fold with no earlier rows of another "
                f"{split.group!r}. Set only one of them."
            )
        if np.ptp(sample.target[folds.assignment[0] >= 0]) == 0:
            raise NearlineError(
                f"split.time: the target is constant after the first span of {split.time!r}, "
                "so R² is undefined. Add data, or set it to null."
            )
        return folds
    units = n_rows if sample.groups is None else len(np.unique(sample.groups))
    require(units, count, "usable rows" if sample.groups is None else f"groups in {split.group!r}")
    repeats = 1 if units == count else repeats  # every repeat would be the same
    if sample.groups is None:
        return shuffled_folds(identities, count, repeats, split.seed, classes)
    return grouped_folds(sample.groups, count, repeats, split.seed, classes)


def dependence_warnings(columns: dict[str, Column], roles: Roles) -> list[str]:
    warnings = []
    for name, column in columns.items():
        if name in (roles.target, roles.group, roles.time):
            continue
        if isinstance(column, Dates):
            if roles.time is None:
                warnings.append(
                    f"{name} holds dates, which the folds ignore. To judge predictions of later "
                    f"rows, set split.time: {name}."
                )
        elif roles.group is None and _is_repeating_identifier(name, column):
            warnings.append(
                f"{name} looks like an identifier that repeats, which the folds ignore. To judge "
                f"predictions for a new {name}, set split.group: {name}."
            )
    return warnings


def _is_repeating_identifier(name: str, column: Array | Categories) -> bool:
    words = [
        word for word in name_words(name) if word not in ("no", "nr", "number", "code", "name")
    ]
    named = bool(words) and (words[-1].removesuffix("id") or "id") in _IDENTIFIER_WORDS
    if isinstance(column, Categories):
        levels = [level for level in column.levels if level != BLANK]
        coded = len(levels) >= 10 and all(re.fullmatch(r"\D{1,12}\d+", one) for one in levels[:100])
        repeated = (named or coded or are_addresses(levels)) and len(levels) >= 3
        return repeated and 1.1 * len(levels) < int(np.sum(column.codes_in(levels) >= 0))
    if not named:
        return False
    present = column[~np.isnan(column)]
    return bool((present % 1 == 0).all()) and 3 <= len(np.unique(present)) < len(present) / 1.1
