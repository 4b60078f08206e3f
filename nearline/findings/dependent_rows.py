"""Dates and identifiers along which rows depend on each other, though the folds ignore them."""

import re
from functools import cache

import numpy as np
import pandas as pd

from nearline.arrays import Array
from nearline.findings.record import Finding, Severity
from nearline.maths.ranks import as_codes, means_by
from nearline.maths.statistics import f_tail, two_sided_p
from nearline.splits.hashes import as_numbers
from nearline.system.threads import single_threaded_blas
from nearline.tables.load import Loaded
from nearline.tables.schema import BLANK
from nearline.tables.selection import are_addresses, name_words

_IDENTIFIER_WORDS = {
    *("id", "uuid", "subject", "patient", "participant", "customer", "user", "person", "household"),
    *("student", "store", "site", "school", "hospital", "device", "batch", "session", "account"),
}
_FILLER_WORDS = {"no", "nr", "number", "code", "name"}
# Dependence counts if chance could hardly show it, and it is large enough to move a score.
_ALPHA, _LEAST_CORRELATION = 0.0005, 0.1
_ROWS_OF_AN_INDIVIDUAL = 10  # a level with more is a kind of thing, which new rows will share
_ROWS_FOR_EACH_TERM = 5


def find_dependent_rows(features: pd.DataFrame, target: pd.Series, loaded: Loaded) -> list[Finding]:
    @cache
    def unexplained(without: str | None) -> Array:
        return _unexplained(features.drop(columns=[without] if without else []), target)

    roles, findings = loaded.roles, []
    for name, column in loaded.table.items():
        if name in (roles.target, roles.group, roles.time, roles.id):
            continue
        if column.dtype.kind == "M":
            if roles.time is None:
                findings.append(_about_dates(column.loc[target.index], unexplained(None)))
        elif roles.group is None and _is_repeating_identifier(column):
            errors = unexplained(name if name in features else None)
            findings.append(_about_identifier(column.loc[target.index], errors, name in features))
    return findings


def _about_dates(column: pd.Series, errors: Array) -> Finding:
    name = column.name
    codes, errors = _by_value(column, errors)
    remedy = f"To judge predictions of later rows, set split.time: {name}."
    correlation = max(_between_neighbours(codes, errors), _within_groups(codes, errors))
    if not correlation:
        text = f"{name} holds dates, which the folds ignore. {remedy}"
        return Finding("dates", "note", text, column=name)
    text = (
        f"Rows that are close in {name} have similar errors (correlation {correlation:.2f}). "
        f"The folds ignore that, so the scores are too good for the future. {remedy}"
    )
    return Finding("dependent_rows", "void", text, column=name)


def _about_identifier(column: pd.Series, errors: Array, is_feature: bool) -> Finding:
    name = column.name
    codes, errors = _by_value(column, errors)
    remedy = f"To judge predictions for a new {name}, set split.group: {name}."
    if not (correlation := _within_groups(codes, errors)):
        text = f"{name} looks like an identifier that repeats, which the folds ignore. {remedy}"
        return Finding("identifier", "note", text, column=name)
    rows_per_level = len(codes) / (codes.max() + 1)
    are_individuals = _has_identifier_name(name) or rows_per_level <= _ROWS_OF_AN_INDIVIDUAL
    severity: Severity = "void" if are_individuals or not is_feature else "caution"
    text = (
        f"Rows with the same {name} have similar errors (correlation {correlation:.2f}). The "
        f"folds put them on both sides, so the scores hold only for a known {name}. {remedy}"
    )
    return Finding("dependent_rows", severity, text, column=name)


def _has_identifier_name(name: str) -> bool:
    words = [word for word in name_words(name) if word not in _FILLER_WORDS]
    if not words:
        return False
    return words[-1] in _IDENTIFIER_WORDS or words[-1].removesuffix("id") in _IDENTIFIER_WORDS


def _is_repeating_identifier(column: pd.Series) -> bool:
    is_named = _has_identifier_name(column.name)
    if column.dtype == "category":
        present = column[column != BLANK]
        levels = list(present.unique())
        is_code = (re.fullmatch(r"\D{1,12}\d+", level) for level in levels[:100])
        if not (is_named or are_addresses(levels) or (len(levels) >= 10 and all(is_code))):
            return False
    elif not is_named or ((present := column.dropna()) % 1).any():
        return False
    return bool(3 <= present.nunique() < len(present) / 1.1)


def _unexplained(features: pd.DataFrame, target: pd.Series) -> Array:
    """The ranks of what a rough additive fit leaves of the target, or of its commonest class."""
    left = target == target.mode()[0] if target.dtype == "category" else target
    left = left - left.mean()
    numbers = _standardised(features.select_dtypes("number"))
    most = len(left) // _ROWS_FOR_EACH_TERM
    with single_threaded_blas():
        if numbers.shape[1] > most:
            numbers = numbers[:, np.argsort(-np.abs(left.to_numpy() @ numbers))[:most]]
        gram = numbers.T @ numbers
        for _ in range(2):  # the second pass corrects what numbers and categories share
            left = left - numbers @ np.linalg.lstsq(gram, numbers.T @ left, rcond=1e-10)[0]
            for _, column in features.select_dtypes("category").items():
                if len(column.cat.categories) * _ROWS_OF_AN_INDIVIDUAL < len(left):
                    left = left - left.groupby(column).transform("mean")
    # Rounded, because what is left of an exact fit is not noise but the last digits.
    scale = 1 if target.dtype == "category" else target.std()
    return np.asarray((left / scale).round(6).rank())


def _standardised(table: pd.DataFrame) -> Array:
    """A column at a time, which needs no second copy of the table. A blank takes the mean."""
    numbers = np.empty(table.shape, order="F")
    for position, (_, column) in enumerate(table.items()):
        numbers[:, position] = ((column - column.mean()) / column.std()).fillna(0)
    return numbers


def _by_value(column: pd.Series, errors: Array) -> tuple[Array, Array]:
    """Codes in the order of a column's values, and the centred errors, where it is not blank."""
    present = ~(column.isna() | column.isin([BLANK])).to_numpy()
    codes = as_codes(as_numbers(column)[present])
    return codes, errors[present] - errors[present].sum() / max(present.sum(), 1)


def _within_groups(codes: Array, errors: Array) -> float:
    """The intraclass correlation, from an analysis of variance, or 0 unless it is clear."""
    sizes = np.bincount(codes)
    df_between, df_within = len(sizes) - 1, len(codes) - len(sizes)
    if min(df_between, df_within) < 2 or not errors.any():
        return 0.0
    means = means_by(codes, errors)
    between = np.sum(sizes * means**2) / df_between
    within = np.sum((errors - means[codes]) ** 2) / df_within
    correlation = (between - within) / (between + (sizes.mean() - 1) * within)
    return _if_clear(correlation, f_tail(df_between, df_within, between / within) if within else 0)


def _between_neighbours(codes: Array, errors: Array) -> float:
    """The correlation of each time's errors with the next one's, or 0 unless it is clear."""
    sums = np.bincount(codes, errors) / np.sqrt(np.bincount(codes))
    if len(sums) < 3 or not sums.any():
        return 0.0
    correlation = np.sum(sums[1:] * sums[:-1]) / np.sum(sums**2)
    t = correlation * np.sqrt((len(sums) - 2) / (1 - correlation**2))
    return _if_clear(correlation, float(two_sided_p(len(sums) - 2, t)))


def _if_clear(correlation: float, p: float) -> float:
    return float(correlation) if p < _ALPHA and correlation >= _LEAST_CORRELATION else 0.0
