"""Training rows as the hybrid wants them: in an order of their own, and each copy once."""

from functools import reduce

import numpy as np

from nearline.arrays import Array
from nearline.maths.hybrid.leftovers import MAX_POINTS
from nearline.maths.hybrid.rows import Rows, Split
from nearline.maths.scramble import mix
from nearline.models.training import Training
from nearline.splits.folds import inner_splits, row_identities

SPLITS = 3  # each costs a fit, so the inner splits are merged into these
PERIODS = 20  # into which time is cut, to see what near times share
_ROUNDED_BITS = np.uint64(28)  # the last digits of a filled blank can depend on the rows' order


def content_keys(training: Training) -> Array:
    """A hash of each row's target, features and time."""
    matrix = training.matrix
    keys = np.zeros(matrix.n_rows, np.uint64)
    for column in [training.sample.target.astype(np.float64), *matrix.numbers.T]:
        keys = mix(keys + ((column + 0.0).view(np.uint64) >> _ROUNDED_BITS))
    for category in matrix.categories:
        keys = mix(keys + mix(category.codes))
    if training.times is not None:
        keys = mix(keys + mix(_codes(training.times)))
    return keys


def scrambled(training: Training) -> tuple[Array, Array | None]:
    """Rows in an order that only their content decides, and their groups if those still matter."""
    keys, groups = content_keys(training), training.groups
    kept = np.arange(len(keys))
    if groups is not None:
        _, first, codes = np.unique(groups, return_index=True, return_inverse=True)
        if np.array_equal(keys, keys[first][codes]):  # the groups are only copies
            kept, groups = first, None
        else:
            keys = mix(keys + mix(codes))
    order = kept[np.argsort(row_identities(keys[kept]))]
    return order, None if groups is None else groups[order]


def rows_of(training: Training) -> Rows:
    order, groups = scrambled(training)
    times = None if training.times is None else training.times[order]
    rows = Rows(training.matrix.take(order), training.targets[order], training.has_classes)
    if groups is not None:
        groups = _codes(groups)
        rows.clusters.append(groups)
    if times is not None:
        times = _codes(times)
        rows.clusters.append(times * PERIODS // (times.max() + 1))
    first = [None if one is None else one[:MAX_POINTS] for one in (groups, times)]
    rows.splits = _merged(inner_splits(*first) or [])
    return rows


def _merged(splits: list[Split]) -> list[Split]:
    """Each tests the rows of several splits, and trains on those that all of them train on."""
    merged = []
    for some in np.array_split(np.arange(len(splits)), SPLITS):
        if len(some):
            train = reduce(np.intersect1d, (splits[at][0] for at in some))
            merged.append((train, reduce(np.union1d, (splits[at][1] for at in some))))
    return [(train, test) for train, test in merged if len(train) and len(test)]


def _codes(values: Array) -> Array:
    return np.unique(values, return_inverse=True)[1]
