"""What decides a row's place in a split: its identity, its group, its copies and its time."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from nearline.arrays import Array
from nearline.maths.ranks import as_codes
from nearline.splits.copies import equal_rows, judge_copies
from nearline.splits.folds import count_distinct, row_identities
from nearline.splits.hashes import row_hashes
from nearline.tables.roles import Roles
from nearline.tables.selection import why_unusable


@dataclass
class Ties:
    identities: Array  # a hash that differs for every row
    keys: Array  # a hash that rows share if they must stay on one side, and that new rows leave
    groups: Array | None  # the same rows as codes, or None if every row stands alone
    times: Array | None
    copies: Array | None  # a code that equal rows share, if they are taken for copies
    equal: Array | None  # the same, whether they are copies or not

    def repeated_rows(self) -> int:
        """How many rows equal an earlier one."""
        codes = self.equal if self.copies is None else self.copies
        return 0 if codes is None else len(codes) - count_distinct(codes)

    def reading(self) -> Literal["together", "independent"] | None:
        """How equal rows are split, if there are any."""
        if not self.repeated_rows():
            return None
        return "independent" if self.copies is None else "together"

    def take(self, rows: Array) -> "Ties":
        optional = (self.groups, self.times, self.copies, self.equal)
        return Ties(
            self.identities[rows],
            self.keys[rows],
            *(None if values is None else values[rows] for values in optional),
        )


def tie_rows(
    table: pd.DataFrame,
    hashes: Array,
    times: Array | None,
    roles: Roles,
    duplicates: Literal["keep", "together", "independent", "drop"],
) -> Ties:
    """`table` is as read and `hashes` are its rows', so the choice of features moves no row."""
    labels = _label_columns(table, roles)
    content = table.drop(columns=labels)
    content_hashes = hashes - row_hashes(table[labels])
    equal = equal_rows(content_hashes)
    if equal is None or duplicates == "independent":
        copies = None
    elif duplicates == "together":
        copies = equal
    else:
        copies = judge_copies(content, content_hashes)
        if copies is None and labels:  # chance would not repeat a row's number or date as well
            copies = judge_copies(table, hashes)

    ids = None if roles.id is None else row_hashes(table[[roles.id]])
    identities = row_identities(hashes if ids is None else ids)
    named_groups = None if roles.group is None else _group_codes(table[roles.group])
    groups = _joined([named_groups, copies, None if ids is None else equal_rows(ids)])
    if groups is None:
        return Ties(identities, identities, None, times, copies, equal)

    if roles.group is None:
        own_keys, seniority = identities, table[labels]
    else:
        own_keys, seniority = row_hashes(table[[roles.group]]), table[[roles.group]]
    keys = own_keys[_first_of_group(groups, seniority)]
    if groups is not named_groups:  # codes in the order of the keys ignore the order of the rows
        groups = as_codes(keys)
    return Ties(identities, keys, groups, times, copies, equal)


def _label_columns(table: pd.DataFrame, roles: Roles) -> list[str]:
    """Columns in which a copy may differ from its original, such as row numbers and dates."""
    return sorted(
        name
        for name, column in table.items()
        if name != roles.target
        and (name == roles.id or column.dtype.kind == "M" or why_unusable(name, column))
    )


def _group_codes(column: pd.Series) -> Array:
    if isinstance(column.dtype, pd.CategoricalDtype):
        return np.asarray(column.array.codes)
    return as_codes(column.to_numpy())


def _joined(groupings: list[Array | None]) -> Array | None:
    """The finest grouping that splits no group of any of these."""
    given = [codes for codes in groupings if codes is not None]
    if len(given) <= 1:
        return given[0] if given else None
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    n_rows = len(given[0])
    rows = np.tile(np.arange(n_rows), len(given))
    firsts = np.concatenate([_first_of_group(codes) for codes in given])
    links = coo_array((np.ones(len(rows)), (rows, firsts)), shape=(n_rows, n_rows))
    return np.asarray(connected_components(links, directed=False)[1])


def _first_of_group(groups: Array, seniority: pd.DataFrame | None = None) -> Array:
    """For each row, the first row of its group when sorted by `seniority`.

    A later copy has a higher number or date than its original, and so leaves it where it was.
    """
    order = np.arange(len(groups))
    if seniority is not None:
        by_position = seniority.reset_index(drop=True)
        order = by_position.sort_values(list(seniority), kind="stable").index.to_numpy()
    _, first, codes = np.unique(groups[order], return_index=True, return_inverse=True)
    firsts = np.empty_like(order)
    firsts[order] = order[first[codes]]
    return firsts
