"""Assigning rows to folds, so that the order of the rows makes no difference."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from nearline.arrays import Array, Split
from nearline.maths.scramble import mix

INNER_FOLDS = 10


def count_distinct(values: Array) -> int:
    """By sorting: np.unique's hash table is many times slower when most integers differ."""
    ordered = np.sort(values)
    return int(np.count_nonzero(ordered[1:] != ordered[:-1])) + 1


def occurrences(hashes: Array) -> Array:
    """For each row, how many identical rows come before it."""
    ordered, count = np.sort(hashes), np.zeros(len(hashes), np.int64)
    if (ordered[1:] == ordered[:-1]).any():
        order = np.argsort(hashes, kind="stable")
        count[order] = np.arange(len(hashes)) - np.searchsorted(ordered, ordered)
    return count


def row_identities(hashes: Array) -> Array:
    """Tell identical rows apart, or they would all land in neighbouring ranks."""
    return mix(hashes + mix(occurrences(hashes)))


@dataclass
class Folds:
    assignment: Array  # repeats x rows: the fold that tests each row, or -1 for none
    count: int
    spans: Array | None = None  # each row's span of time: a fold trains on the earlier ones
    groups: Array | None = None

    def __len__(self) -> int:
        return len(self.assignment) * self.count

    def __iter__(self) -> Iterator[Split]:
        """The training rows and the test rows of each fold."""
        for assignment in self.assignment:
            for fold in range(self.count):
                test = assignment == fold
                train = ~test if self.spans is None else self.spans < fold
                if self.groups is not None:
                    train &= ~np.isin(self.groups, self.groups[test])
                yield np.flatnonzero(train), np.flatnonzero(test)

    def fingerprint(self, identities: Array) -> str:
        """Equal for two runs only if they test the same rows in the same folds."""
        keys = identities
        for assignment in self.assignment:
            keys = mix(keys + mix(assignment))
        if self.spans is not None and self.groups is not None:
            keys = mix(mix(keys + mix(self.groups)) + mix(self.spans))
        return f"{int(keys.sum()):016x}"


def _draws(identities: Array, seed: int, turn: int) -> Array:
    salt = mix(mix(np.array([seed])) + np.uint64(turn))
    return mix(identities ^ salt)


def _shuffled(identities: Array, seed: int, turn: int) -> Array:
    return np.argsort(_draws(identities, seed, turn))


def shuffled_folds(
    identities: Array, count: int, repeats: int, seed: int, classes: Array | None = None
) -> Folds:
    """Rank the rows by a hash and deal them out, class by class if there are classes."""
    assignment = np.empty((repeats, len(identities)), np.int16)
    for repeat in range(repeats):
        order = _shuffled(identities, seed, repeat)
        if classes is not None:
            order = order[np.argsort(classes[order], kind="stable")]
        assignment[repeat, order] = np.arange(len(order)) % count
    return Folds(assignment, count)


def grouped_folds(
    groups: Array, count: int, repeats: int, seed: int, classes: Array | None = None
) -> Folds:
    """Deal out whole groups, stratified by each group's commonest class."""
    labels, codes = np.unique(groups, return_inverse=True)
    if classes is not None:
        votes = np.zeros((len(labels), classes.max() + 1), np.int32)
        np.add.at(votes, (codes, classes), 1)
        classes = votes.argmax(axis=1)
    dealt = shuffled_folds(mix(np.arange(len(labels))), count, repeats, seed, classes)
    return Folds(dealt.assignment[:, codes], count)


def keyed_folds(keys: Array, count: int, repeats: int, seed: int) -> Folds:
    """Let each key alone decide its fold, so that no row moves when another changes."""
    distinct, codes = np.unique(keys, return_inverse=True)
    assignment = np.empty((repeats, len(distinct)), np.int16)
    for repeat, drawn in enumerate(assignment):
        drawn[:] = _draws(distinct, seed, repeat) % np.uint64(count)
        if count_distinct(drawn) < count:  # too few keys to fill every fold by chance
            drawn[_shuffled(distinct, seed, repeat)] = np.arange(len(distinct)) % count
    return Folds(assignment[:, codes], count)


def forward_folds(times: Array, count: int, groups: Array | None, seed: int) -> Folds:
    """Cut time into `count + 1` spans of about equal rows, and test on all but the first."""
    _, codes, sizes = np.unique(times, return_inverse=True, return_counts=True)
    steps = np.arange(1, count + 1)
    starts = np.searchsorted(np.cumsum(sizes) - sizes / 2, steps * len(times) / (count + 1))
    # However uneven the times, every span keeps at least one of them.
    starts = np.clip(np.maximum.accumulate(starts - steps), 0, len(sizes) - count - 1) + steps
    spans = (np.searchsorted(starts, codes, side="right") - 1).astype(np.int16)
    tested = spans if groups is None else _tested_by_group(spans, groups, seed)
    return Folds(tested[None], count, spans, groups)


def _tested_by_group(spans: Array, groups: Array, seed: int) -> Array:
    """Test as many of each span's groups as leave half of the earlier rows to train on.

    Where groups recur throughout time, testing them all would leave few rows or none.
    """
    labels, codes = np.unique(groups, return_inverse=True)
    tested = np.full_like(spans, -1)
    for fold in range(spans.max() + 1):
        earlier = np.bincount(codes[spans < fold], minlength=len(labels))
        present = np.unique(codes[spans == fold])
        present = present[_shuffled(mix(present), seed, fold)]
        cost = earlier[present]
        held = (2 * np.cumsum(cost) <= earlier.sum()) | (cost == 0)
        if not held.any():
            held[cost.argmin()] = True
        tested[(spans == fold) & np.isin(codes, present[held])] = fold
    return tested


def inner_splits(groups: Array | None, times: Array | None) -> list[Split] | None:
    """Splits for choosing a setting on dependent rows, or None where leave-one-out will do."""
    ties = times if times is not None else groups
    if ties is None:
        return None
    distinct = count_distinct(ties)
    if distinct < 2:  # one group or instant: leave-one-out is all there is
        return None
    if times is None:
        return list(grouped_folds(ties, min(INNER_FOLDS, distinct), 1, 0))
    folds = forward_folds(times, min(INNER_FOLDS // 2, distinct - 1), groups, 0)
    return [(train, test) for train, test in folds if len(train)] or inner_splits(None, times)
