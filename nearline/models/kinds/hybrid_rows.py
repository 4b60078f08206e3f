"""Training rows as the hybrid wants them: in an order of their own, and each copy once."""

from functools import reduce

import numpy as np

from nearline.arrays import Array, Split
from nearline.maths.hybrid.leftovers import MAX_POINTS
from nearline.maths.hybrid.rows import Rows
from nearline.maths.ranks import as_codes
from nearline.maths.row_keys import row_keys
from nearline.maths.scramble import mix
from nearline.models.training import Training
from nearline.splits.folds import inner_splits, occurrences, row_identities

MERGED_SPLITS = 3  # each costs a fit, so the inner splits are merged into these
PERIODS = 20  # into which time is cut, to see what near times share


def scrambled(training: Training) -> tuple[Array, Array | None]:
    """Rows in an order that only their content decides, and their groups if those still matter."""
    keys, groups = row_keys(training.matrix, training.targets), training.groups
    if training.times is not None:
        keys += mix(as_codes(training.times))
    order = _by_content(training, keys)
    if groups is not None:
        _, first, codes = np.unique(groups[order], return_index=True, return_inverse=True)
        if np.array_equal(keys[order], keys[order[first]][codes]):  # the groups are only copies
            order, groups = order[np.sort(first)], None
    order = order[np.argsort(row_identities(keys[order]))]
    return order, None if groups is None else groups[order]


def _by_content(training: Training, keys: Array) -> Array:
    """Sorted by key. Different rows can share one, so such rows are sorted by their cells."""
    order = np.argsort(keys)
    shared = np.isin(keys[order], keys[occurrences(keys) > 0])
    tied = order[shared]
    columns = [training.sample.target, *training.matrix.numbers.T]
    columns += [category.codes for category in training.matrix.categories]
    if training.groups is not None:
        columns.append(training.groups)
    order[shared] = tied[np.lexsort([column[tied] for column in (*columns, keys)])]
    return order


def rows_of(training: Training) -> Rows:
    order, groups = scrambled(training)
    times = None if training.times is None else training.times[order]
    rows = Rows(training.matrix.take(order), training.targets[order], training.has_classes)
    if groups is not None:
        groups = as_codes(groups)
        rows.clusters.append(groups)
    if times is not None:
        times = as_codes(times)
        rows.clusters.append(times * PERIODS // (times.max() + 1))
    first = [None if one is None else one[:MAX_POINTS] for one in (groups, times)]
    # The choices that need splits are made on the rows that the nearest ones come from.
    rows.splits = _merged(inner_splits(*first) or [])
    return rows


def _merged(splits: list[Split]) -> list[Split]:
    """Each tests the rows of several splits, and trains on those that all of them train on."""
    merged = []
    for some in np.array_split(np.arange(len(splits)), MERGED_SPLITS):
        if len(some):
            train = reduce(np.intersect1d, (splits[at][0] for at in some))
            merged.append((train, reduce(np.union1d, (splits[at][1] for at in some))))
    return [(train, test) for train, test in merged if len(train) and len(test)]
