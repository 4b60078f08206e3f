"""Choosing the features, with a reason for every column that is left out."""

import re

import numpy as np
import pandas as pd

from nearline.arrays import Array
from nearline.errors import NearlineError
from nearline.limits import MAX_LEVELS, require_few_levels
from nearline.tables.cells import UNNAMED
from nearline.tables.roles import Roles
from nearline.tables.schema import BLANK
from nearline.tables.values.texts import FEW

DATE = "dates; use weekday() or month() in a model's terms"
EMPTY = "empty"
ROW_NUMBERS = "row numbers"
_ONE_VALUE = "empty but for one row"
_TELLING_REPEATS = 5  # if chance gives this many on average, it gives none under 1% of the time
_INDEX_NAMES = (f"{UNNAMED} 1", "unnamed: 0", "__index_level_0__", "...1", "rownames")
_COUNTER_NAME = (
    r"(row|s|sr|sl|serial|obs|record|case)?(id|no|nr|num|number|names?)|row|obs|index|idx|instant"
)


def reason_to_leave_out(
    name: str, column: pd.Series, roles: Roles, has_problem: bool
) -> str | None:
    """None for a feature. A column that the user lists is used, or refused by name."""
    if name == roles.target:
        return "the target"
    if name in roles.exclude:
        return "listed in data.exclude"
    if name in (roles.categorical if roles.features is None else roles.features):
        _require_usable(name, column, has_problem)
        return None
    for key, used in (("group", roles.group), ("time", roles.time), ("id", roles.id)):
        if name == used:
            return f"used for split.{key}"
    if column.dtype.kind == "M":
        return DATE
    if roles.features is not None:
        return "not listed in data.features"
    if name in roles.index and name not in roles.numeric:
        return "the pandas index"
    reason = None if has_problem else why_unusable(name, column)
    return None if reason == ROW_NUMBERS and name in roles.numeric else reason


def _require_usable(name: str, column: pd.Series, has_problem: bool) -> None:
    if column.dtype.kind == "M":
        raise NearlineError(
            f"data.features: {name!r} holds dates. Remove it there, and use weekday({name}) "
            f"or month({name}) in a model's terms, or list it in data.categorical."
        )
    if not has_problem and why_unusable(name, column) == EMPTY:
        raise NearlineError(f"the column {name!r} is listed, but empty. Remove it from the list.")
    if column.dtype == "category":
        require_few_levels(column.nunique(), name)


def why_unusable(name: str, column: pd.Series) -> str | None:
    """Why a column of a typed table would teach a model nothing."""
    if column.dtype.kind == "M":
        return DATE
    if column.dtype == "category":
        return _why_no_labels(column.value_counts(sort=False))
    values = column.to_numpy()
    low, high = np.fmin.reduce(values), np.fmax.reduce(values)
    if np.isnan(low):
        return EMPTY
    if low == high and np.isnan(values).mean() <= 0.05:  # else being missing is the information
        return "constant"
    if low == high and np.sum(values == low) == 1:
        return _ONE_VALUE
    return ROW_NUMBERS if _holds_row_numbers(name, values) else None


def _why_no_labels(counts: pd.Series) -> str | None:
    seen = counts[counts > 0]
    texts = seen[seen.index != BLANK]
    levels, filled = len(texts), int(texts.sum())
    if not levels:
        return EMPTY
    if len(seen) == 1:
        return "constant"
    if filled == 1:
        return _ONE_VALUE
    if levels > MAX_LEVELS or is_mostly_distinct(levels, filled) or _are_remarks(texts):
        return f"free text or identifiers ({levels:,} different values)"
    return "e-mail addresses" if are_addresses(list(texts.index)) else None


def is_mostly_distinct(levels: int, rows: int) -> bool:
    return levels > FEW and 2 * levels > rows


def _are_remarks(counts: pd.Series) -> bool:
    """Whether a few texts hardly repeat. Sentences need to repeat more than words do."""
    levels, filled = len(counts), int(counts.sum())
    if sum(text.count(" ") for text in counts.index) >= 3 * levels:
        return 3 * levels > 2 * filled
    return filled > 4 and levels > 0.9 * filled


def are_addresses(levels: list[str]) -> bool:
    sample = levels[:100]
    return 2 * sum(bool(re.fullmatch(r"\S+@\S+\.\w+", level)) for level in sample) > len(sample)


def name_words(name: str) -> list[str]:
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())


def identifier_note(name: str, column: pd.Series) -> str | None:
    """For whole numbers named like an identifier, which are used because they do not count up."""
    is_named = name_words(name)[-1:] == ["id"] or name.lower() in _INDEX_NAMES
    if is_named and column.dtype.kind == "f" and column.is_unique and (column % 1 == 0).all():
        return f"{name}: used as a quantity. If it is an identifier, list it in data.exclude."
    return None


def _holds_row_numbers(name: str, values: Array) -> bool:
    """A name like Id is needed, and never enough: the values must count up."""
    words, lowered = name_words(name), name.lower()
    is_index = lowered in _INDEX_NAMES
    is_counter = (
        lowered.startswith((UNNAMED, "unnamed:"))
        or lowered in ("#", "№")
        or words[-1:] == ["id"]
        or bool(re.fullmatch(_COUNTER_NAME, "".join(words)))
    )
    if not (is_index or is_counter or lowered.endswith("id")):
        return False
    present = values[~np.isnan(values)]
    if (np.floor(present) != present).any():
        return False
    rows, steps = len(present), np.diff(present)
    distinct = len(np.unique(present))
    is_distinct = distinct >= 0.95 * rows
    rises = np.mean(steps > 0) >= 0.9
    if is_index and present.min() < rows:
        # The index of pandas restarts where tables were joined, and is shuffled in a sample.
        return bool(is_distinct or np.mean(steps == 1) >= 0.5)
    if is_index or is_counter:
        # Filtered rows leave gaps in the count; sorted or shuffled ones still cover most of it.
        if is_distinct and (rises or np.ptp(present) < 1.5 * rows):
            return True
        # A sample of a count is sparser, but a quantity that dense would repeat by chance.
        chance_repeats = rows**2 / (2 * np.ptp(present) + 2)
        return bool(distinct == rows and chance_repeats >= _TELLING_REPEATS)
    return bool(is_distinct and np.ptp(present) < 1.1 * rows)  # customerid, unlike paid
