"""Making the test rows and the folds that `split` asks for."""

import numpy as np

from nearline.arrays import Array
from nearline.errors import NearlineError
from nearline.maths.scramble import mix
from nearline.settings.params import SplitSettings
from nearline.splits.folds import (
    Folds,
    count_distinct,
    forward_folds,
    grouped_folds,
    keyed_folds,
    shuffled_folds,
)
from nearline.splits.ties import Ties

# Repeats sharpen a comparison by the same factor on any table, and a large one has less need of
# that. The second repeat gains most. benchmarks/simulations/verdicts.py measures the cost.
_ROWS_TO_SCORE, _MOST_REPEATS, _ROWS_FOR_ONE_REPEAT = 6_000, 10, 20_000


def auto_repeats(n_rows: int) -> int:
    if n_rows >= _ROWS_FOR_ONE_REPEAT:
        return 1
    return int(np.clip(_ROWS_TO_SCORE // n_rows, 2, _MOST_REPEATS))


def kept_aside(ties: Ties, share: float) -> Array:
    """A mask of the test rows. New rows move none of the others from training to test."""
    if not share:
        return np.zeros(len(ties.keys), bool)
    if ties.times is None:
        # A threshold, because ranking the hashes would move rows when others arrive.
        aside = np.asarray(mix(ties.keys) / 2.0**64 < share)
    else:
        aside = _latest(ties.times, ties.groups, share)
    if aside.all() or not aside.any():
        units = "rows" if ties.groups is None else "groups"
        raise NearlineError(
            f"split.test is {share:g}, which keeps {'all' if aside.any() else 'none'} of the "
            f"{count_distinct(ties.keys):,} {units} aside. Choose another share, or 0."
        )
    return aside


def _latest(times: Array, groups: Array | None, share: float) -> Array:
    """The latest rows, without those whose group began earlier. Equal times stay together."""
    ordered = np.sort(times)
    start = ordered[min(len(times) - round(share * len(times)), len(times) - 1)]
    late = np.asarray(times >= start)
    if groups is None:
        return late
    whole = late & ~np.isin(groups, groups[~late])
    if not whole.any():
        raise NearlineError(
            "split.test cannot keep the latest rows aside and each group whole, because every "
            "late row's group has earlier rows too. Set only one of split.group and split.time, "
            "or set split.test to 0."
        )
    return np.asarray(whole)


def make_folds(ties: Ties, classes: Array | None, split: SplitSettings) -> Folds:
    if ties.times is not None:
        return _forward(ties.times, ties.groups, split)
    count, units = split.folds, len(ties.keys)
    if ties.groups is None:
        _require(units, count, "usable rows", split)
    else:
        units = count_distinct(ties.groups)
        what = "different rows" if split.group is None else f"groups in {split.group!r}"
        if split.group is not None and ties.copies is not None:
            what += " that share no copied row (see clean.duplicates)"
        _require(units, count, what, split)

    repeats = auto_repeats(len(ties.keys)) if split.repeats == "auto" else split.repeats
    if units == count:  # every repeat would be the same
        repeats = 1
    if split.id is not None:
        return keyed_folds(ties.keys, count, repeats, split.seed)
    if ties.groups is None:
        return shuffled_folds(ties.identities, count, repeats, split.seed, classes)
    return grouped_folds(ties.groups, count, repeats, split.seed, classes)


def _forward(times: Array, groups: Array | None, split: SplitSettings) -> Folds:
    _require(count_distinct(times), split.folds + 1, f"different values of {split.time!r}", split)
    folds = forward_folds(times, split.folds, groups, split.seed)
    if all(len(train) for train, _ in folds):
        return folds
    if split.group is None:
        raise NearlineError(
            "split.time leaves a fold whose earlier rows are all copies of its own. "
            "Set clean.duplicates to independent, or lower split.folds."
        )
    raise NearlineError(
        "split.group and split.time leave a fold with no earlier rows of another "
        f"{split.group!r}. Set only one of them."
    )


def _require(found: int, needed: int, what: str, split: SplitSettings) -> None:
    if found < needed:
        raise NearlineError(
            f"split.folds is {split.folds}, which needs {needed} {what}, and there are {found}. "
            "Lower it or add data."
        )
