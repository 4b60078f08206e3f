"""The findings about the table itself, which need no model."""

import numpy as np
import pandas as pd

from nearline.arrays import Array
from nearline.errors import counted, listing
from nearline.findings.dependent_rows import find_dependent_rows
from nearline.findings.leaks import find_leaks
from nearline.findings.record import Finding, worst_first
from nearline.settings.params import CleanSettings
from nearline.splits.hashes import as_numbers
from nearline.splits.ties import Ties
from nearline.tables.load import Loaded

_SAMPLE_ROWS = 20_000
_MANY_COPIES = 0.05  # as a share of the rows
_FEWEST_ROWS_OF_A_CLASS = 10


def data_findings(
    features: pd.DataFrame,
    target: pd.Series,
    loaded: Loaded,
    ties: Ties,
    cleaning: CleanSettings,
    from_target: list[str],
) -> list[Finding]:
    """From the training rows alone."""
    sample = _sample(ties, as_numbers(target))
    # Copies are already kept together, and would pass for dependence along any column.
    originals = slice(None) if ties.copies is None else _one_of_each(ties.copies)
    return worst_first(
        [
            *(_computed_from_target(name, target) for name in from_target),
            *find_leaks(features.iloc[sample].drop(columns=from_target), target.iloc[sample]),
            *_copies(ties, cleaning),
            *find_dependent_rows(features.iloc[originals], target.iloc[originals], loaded),
            *_rare_classes(target),
        ]
    )


def _computed_from_target(name: str, target: pd.Series) -> Finding:
    text = (
        f"{name} gives the target away: add_features computes it from {target.name}. Scores that "
        "use it would not hold on new rows, whose target is unknown. Derive it from other columns."
    )
    return Finding("leak", "void", text, column=name)


def _one_of_each(codes: Array) -> Array:
    return np.unique(codes, return_index=True)[1]


def _sample(ties: Ties, target: Array) -> Array:
    """Rows that are separate evidence about the target, whatever the order of the file."""
    rows = np.arange(len(target))
    if len(rows) > _SAMPLE_ROWS:
        rows = np.argpartition(ties.identities, _SAMPLE_ROWS)[:_SAMPLE_ROWS]
    rows = rows[np.argsort(ties.identities[rows])]
    for codes in (ties.copies, ties.groups):
        if codes is not None:
            firsts = _one_of_each(codes[rows])
            if len(set(zip(codes[rows], target[rows], strict=True))) == len(firsts):
                rows = rows[firsts]  # the target is the same throughout each group
    return rows


def _copies(ties: Ties, cleaning: CleanSettings) -> list[Finding]:
    count = ties.repeated_rows()
    share = count / len(ties.keys)
    seen = f"{counted(count, 'row')} ({share:.1%})"
    if cleaning.duplicates == "independent" and share >= _MANY_COPIES:
        text = (
            f"Other rows are repeated in {seen}, and clean.duplicates lets them fall on both sides "
            "of a fold. If they are copies, that flatters nearest neighbours: set it to keep."
        )
        return [Finding("copies", "caution", text)]
    if ties.copies is None or not count or cleaning.duplicates == "together":
        return []
    text = (
        f"The table holds copies of other rows: {seen}. The folds keep each with its original, "
        "but the scores count it again. Remove them from the file, or set clean.duplicates "
        "to together to accept that, or to independent if they are separate cases."
    )
    return [Finding("copies", "void" if share >= _MANY_COPIES else "note", text)]


def _rare_classes(target: pd.Series) -> list[Finding]:
    if target.dtype != "category":
        return []
    counts = target.value_counts(sort=False)
    rare = counts[counts < _FEWEST_ROWS_OF_A_CLASS]
    if rare.empty:
        return []
    text = (
        f"{target.name} has fewer than {_FEWEST_ROWS_OF_A_CLASS} rows in {len(rare)} of its "
        f"{len(counts)} classes, too few to learn or to judge, so the scores say little about "
        "those. Add rows, or merge rare classes."
    )
    detail = f"Rows: {listing(f'{name} ({count})' for name, count in rare.items())}."
    return [Finding("rare_class", "void", text, detail, column=target.name)]
