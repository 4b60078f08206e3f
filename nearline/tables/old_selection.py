"""Choosing the features, with a reason for every column that is left out."""

import re
from dataclasses import dataclass

import numpy as np

from nearline.arrays import Array
from nearline.errors import NearlineError
from nearline.frame import BLANK, Categories, Column, Dates
from nearline.limits import MAX_LEVELS, require_few_levels
from nearline.names import Names
from nearline.settings.params import DataSettings, SplitSettings
from nearline.tables.layout import UNNAMED

DATE = "dates; use weekday() or month() in a model's terms"
EMPTY = "empty"
_ONE_VALUE = "empty but for one row"
_FREE_TEXT_LEVELS = 20
_ROW_NUMBER_NAME = (
    r"|(row|s|sr|sl|serial|obs|record|case)?(id|no|nr|num|number|names?)|row|obs|index|idx|instant"
)


@dataclass
class Roles:
    """The settings that name columns, in the table's own spelling."""

    target: str
    features: list[str] | None
    exclude: list[str]
    categorical: list[str]
    group: str | None
    time: str | None

    @classmethod
    def resolve(cls, names: Names, data: DataSettings, split: SplitSettings) -> "Roles":
        def each(listed: list[str], key: str) -> list[str]:
            return list(dict.fromkeys(names.require(name, key) for name in listed))

        roles = cls(
            names.require(data.target, "data.target"),
            None if data.features is None else each(data.features, "data.features"),
            each(data.exclude, "data.exclude"),
            each(data.categorical, "data.categorical"),
            None if split.group is None else names.require(split.group, "split.group"),
            None if split.time is None else names.require(split.time, "split.time"),
        )
        for key, listed in (
            ("data.features", roles.features or []),
            ("data.exclude", roles.exclude),
            ("split.group", [roles.group]),
            ("split.time", [roles.time]),
        ):
            if roles.target in listed:
                raise NearlineError(f"{key} names the target {roles.target!r}. Remove it there.")
        if both := [name for name in roles.features or [] if name in roles.exclude]:
            raise NearlineError(f"{both[0]!r} is in data.features and data.exclude. Remove one.")
        return roles


def name_words(name: str) -> list[str]:
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())


def _holds_row_numbers(name: str, column: Array) -> bool:
    words = name_words(name)
    whole = "".join(words)
    # The index of pandas and the row names of R, which repeat once tables are joined.
    is_index = name.lower() in (f"{UNNAMED} 1", "unnamed: 0", "__index_level_0__", "...1")
    is_named = (
        name.lower().startswith((UNNAMED, "unnamed:"))
        or words[-1:] == ["id"]
        or bool(re.fullmatch(_ROW_NUMBER_NAME, whole))
    )
    if not (is_index or is_named or whole.endswith("id")):
        return False
    present = column[~np.isnan(column)]
    distinct = len(np.unique(present)) / len(present)
    is_index = is_index and distinct > 0.1 and present.min() < len(present)
    is_distinct = distinct >= 0.95
    counts_up = np.ptp(present) < 1.1 * len(present)  # tells customerid from paid
    return bool(
        (present % 1 == 0).all() and (is_index or (is_distinct and (is_named or counts_up)))
    )


def is_mostly_distinct(levels: int, rows: int) -> bool:
    return levels > _FREE_TEXT_LEVELS and 2 * levels > rows


def are_addresses(levels: list[str]) -> bool:
    sample = levels[:100]
    return 2 * sum(bool(re.fullmatch(r"\S+@\S+\.\w+", level)) for level in sample) > len(sample)


def reason_to_leave_out(name: str, column: Column, roles: Roles, has_problem: bool) -> str | None:
    """None for a feature. A column that the user lists is used, or refused by name."""
    if name == roles.target:
        return "the target"
    if name in roles.exclude:
        return "listed in data.exclude"
    listed = name in (roles.categorical if roles.features is None else roles.features)
    if not listed and name in (roles.group, roles.time):
        return f"used for split.{'group' if name == roles.group else 'time'}"
    if isinstance(column, Dates):
        if listed:
            raise NearlineError(
                f"data.features: {name!r} holds dates. Remove it there, and use weekday({name}) "
                f"or month({name}) in a model's terms, or list it in data.categorical."
            )
        return DATE
    if not listed and roles.features is not None:
        return "not listed in data.features"
    reason = None if has_problem else _why_unusable(name, column)
    if not listed:
        return reason
    if reason == EMPTY:
        raise NearlineError(f"the column {name!r} is listed, but empty. Remove it from the list.")
    if isinstance(column, Categories):
        require_few_levels(int((column.counts() > 0).sum()), name)
    return None


def _why_unusable(name: str, column: Column) -> str | None:
    if isinstance(column, Categories):
        counts = dict(zip(column.levels, column.counts().tolist(), strict=True))
        seen = [level for level, count in counts.items() if count]
        if len(seen) == 1:
            return EMPTY if seen == [BLANK] else "constant"
        texts = [level for level in seen if level != BLANK]
        filled, levels = len(column.codes) - counts.get(BLANK, 0), len(texts)
        if filled == 1:
            return _ONE_VALUE
        if is_mostly_distinct(levels, filled) or levels > MAX_LEVELS or _are_remarks(texts, filled):
            return f"free text or identifiers ({levels:,} different values)"
        return "e-mail addresses" if are_addresses(texts) else None
    assert not isinstance(column, Dates)
    low, high = np.fmin.reduce(column), np.fmax.reduce(column)
    if np.isnan(low):
        return EMPTY
    if low == high and np.isnan(column).mean() <= 0.05:  # else being missing is the information
        return "constant"
    if low == high and np.sum(column == low) == 1:
        return _ONE_VALUE
    return "row numbers" if _holds_row_numbers(name, column) else None


def _are_remarks(texts: list[str], filled: int) -> bool:
    """Whether a few texts hardly repeat: as labels they would teach nothing, and reach git."""
    are_sentences = sum(text.count(" ") for text in texts) >= 3 * len(texts)
    return len(texts) > (2 / 3 if are_sentences else 0.9) * filled and (are_sentences or filled > 4)
