"""Choosing the features among the file's columns and the derived ones."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from nearline.arrays import Array
from nearline.cleaning.derived import AddFeatures, derive, made_from_target
from nearline.cleaning.rows import select
from nearline.errors import NearlineError, listing
from nearline.limits import MAX_MAGNITUDE
from nearline.names import Names
from nearline.tables.load import Loaded
from nearline.tables.roles import Roles
from nearline.tables.schema import Schema
from nearline.tables.selection import reason_to_leave_out


@dataclass
class Columns:
    table: pd.DataFrame  # typed, with every row as read
    features: list[str]
    dates: list[str]  # those that a model's terms may use
    left_out: dict[str, str]  # the reasons name no cell, so git may hold them
    date_problems: dict[str, str]  # errors, should a model's term ask for these dates
    excluded: list[str]
    derived: Schema | None
    from_target: list[str]  # the features that add_features computed from the target


def choose_columns(loaded: Loaded, add_features: AddFeatures | None, training: Array) -> Columns:
    """Only the `training` rows decide whether a column is of use."""
    table, derived, from_target = _with_derived(loaded, add_features)
    remade = derived.columns if derived else {}
    problems = {name: error for name, error in loaded.problems.items() if name not in remade}
    roles = _among(Names(table.columns), loaded)

    left_out = {name: "removed by add_features" for name in loaded.table if name not in table}
    for name, column in table.items():
        if reason := reason_to_leave_out(name, select(column, training), roles, name in problems):
            left_out[name] = reason
    features = [name for name in roles.features or table if name not in left_out]
    dates = [name for name in table.select_dtypes("datetime") if name not in roles.exclude]
    if not features and not dates:
        reasons = listing(f"{name} ({reason})" for name, reason in left_out.items())
        raise NearlineError(f"no usable feature is left: {reasons}. List some in data.features.")
    for name in features:
        if name in problems:
            raise problems[name]
        if name in remade and table[name].dtype.kind == "f":
            _require_finite(table[name])
    date_problems = {name: str(problems[name]) for name in dates if name in problems}
    dates = [name for name in dates if name not in problems]
    leaks = [name for name in from_target if name in features]
    return Columns(table, features, dates, left_out, date_problems, roles.exclude, derived, leaks)


def _with_derived(
    loaded: Loaded, add_features: AddFeatures | None
) -> tuple[pd.DataFrame, Schema | None, list[str]]:
    """The table, its derived columns, and those of them that come from the target."""
    if add_features is None:
        return loaded.table, None, []
    table, names = derive(loaded.table, add_features)
    if (target := loaded.roles.target) in names or target not in table:
        raise NearlineError(
            f"add_features changes or removes the target {target!r}. Leave it as it is; "
            "a model's target_transform can fit it on another scale."
        )
    if not names:
        return table, None, []
    from_target = made_from_target(loaded.table, target, add_features, table[names])
    schema = Schema.of(table[names])
    table[names] = schema.apply(table[names]).table
    return table, schema, from_target


def _among(names: Names, loaded: Loaded) -> Roles:
    """The roles, now that data.features and data.exclude can be matched to derived columns."""

    def each(listed: list[str], key: str) -> list[str]:
        return list(dict.fromkeys(names.require(name, key) for name in listed))

    roles = loaded.roles
    removed = {name for name in roles.exclude if name in loaded.table and not names.find(name)}
    try:
        return replace(
            roles,
            features=None if roles.features is None else each(roles.features, "data.features"),
            exclude=each([name for name in roles.exclude if name not in removed], "data.exclude"),
        )
    except NearlineError as error:  # how the file was read often explains a missing column
        raise NearlineError(" ".join([str(error), *loaded.notes])) from None


def _require_finite(column: pd.Series) -> None:
    if len(lines := column.index[np.abs(column) > MAX_MAGNITUDE]):
        raise NearlineError(
            f"add_features makes {column.name!r} infinite or beyond {MAX_MAGNITUDE:g} in line "
            f"{lines[0]}, as dividing by 0 does. Give such rows NaN instead."
        )
