"""Choosing the features, with a reason for every column that is left out."""

import re
from dataclasses import dataclass

import numpy as np

from nearline.core.errors import NearlineError
from nearline.core.frame import BLANK, Categories, Column, Dates
from nearline.core.limits import MAX_LEVELS, require_few_levels
from nearline.core.names import Names
from nearline.core.settings import DataSettings, SplitSettings
from nearline.tables.layout import UNNAMED

DATE = "dates; use weekday() or month() in a model's terms"
EMPTY = "empty"
_FREE_TEXT_LEVELS = 20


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


def _is_named_like_row_number(name: str) -> bool:
    words = name_words(name)
    whole = "".join(words)
    return (
        name.lower().startswith((UNNAMED, "unnamed:"))
        or words[-1:] == ["id"]
        or bool(
            re.fullmatch(r"|(row|s|sr|sl|serial|obs)?(id|no|nr|num|number|names?)|row|obs", whole)
        )
        or whole in ("index", "idx", "indexlevel0", "instant")
    )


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
        filled, levels = len(column.codes) - counts.get(BLANK, 0), len(set(seen) - {BLANK})
        mostly_distinct = levels > _FREE_TEXT_LEVELS and 2 * levels > filled
        if mostly_distinct or levels > MAX_LEVELS or levels == len(column.codes) > 4:
            return f"free text or identifiers ({levels:,} different values)"
        return None
    assert not isinstance(column, Dates)
    low, high = np.fmin.reduce(column), np.fmax.reduce(column)
    if np.isnan(low):
        return EMPTY
    if low == high and np.isnan(column).mean() <= 0.05:  # else being missing is the information
        return "constant"
    if _is_named_like_row_number(name):
        present = column[~np.isnan(column)]
        if (present % 1 == 0).all() and len(np.unique(present)) >= 0.95 * len(present):
            return "row numbers"
    return None
