"""Learning what a column means. Cells are converted only if that loses nothing and all agree."""

from collections import Counter
from dataclasses import dataclass, replace
from enum import Enum, auto

import numpy as np

from nearline.errors import listing
from nearline.limits import MAX_LEVELS
from nearline.names import Names
from nearline.settings.params import ReadSettings
from nearline.tables.cells import Cells
from nearline.tables.dtypes import column_by_dtype
from nearline.tables.quantities import Doubt, Labels, judge_quantities
from nearline.tables.schema import Column
from nearline.tables.values.dates import (
    OPEN_ORDER,
    are_dates,
    date_texts,
    depends_on_order,
    parse_dates,
    shown_day_first,
)
from nearline.tables.values.labels import commonest_spellings, label_of, plain_levels, sort_levels
from nearline.tables.values.texts import Spellings, is_text, matches

_SAMPLE_CELLS = 2000


class Declared(Enum):
    """What the settings, or the file's own types, say that a column holds."""

    NOTHING = auto()
    QUANTITIES = auto()
    QUANTITIES_IF_ANY = auto()  # numbers are no labels here, but the column may hold other things
    LABELS = auto()  # in which 2 and 2.0 are the same
    LABELS_AS_SPELT = auto()


@dataclass
class Learned:
    column: Column
    problem: str | None = None  # an error only if the column is used
    note: str | None = None  # names no cell
    detail: str | None = None


def learn_columns(
    cells: Cells, declared: dict[str, Declared], settings: ReadSettings
) -> dict[str, Learned]:
    missing = settings.missing_codes(Names(declared))
    return {name: _learn(cells, name, declared[name], missing[name], settings) for name in declared}


def _learn(
    cells: Cells, name: str, declared: Declared, missing: list[str], settings: ReadSettings
) -> Learned:
    column = cells.table[name]
    if declared in (Declared.LABELS, Declared.LABELS_AS_SPELT):
        labels = set(_label_counts(Spellings.of(column, missing)))
        levels = plain_levels(labels) if declared is Declared.LABELS else labels
        return Learned(Column("category", sort_levels(levels), missing))
    if not is_text(column) and column.dtype != "category":
        found = column_by_dtype(name, column)
        unit = cells.units.get(name, found.unit)
        return Learned(replace(found, missing=missing, unit=unit, decimal=cells.mark))

    spellings = Spellings.of(column, missing)
    is_numeric = declared is Declared.QUANTITIES
    if not is_numeric and _is_plainly_text(spellings, cells, name):
        return _labels(name, spellings)
    if not is_numeric and spellings.most_are(are_dates(spellings)):
        return _dates(cells, name, spellings, settings.day_first)
    judged = judge_quantities(spellings, cells, settings.decimal, is_numeric)
    if isinstance(judged, Labels) and judged.reason and declared is Declared.QUANTITIES_IF_ANY:
        judged = judge_quantities(spellings, cells, settings.decimal, is_numeric=True)
    if isinstance(judged, Labels):
        return _labels(name, spellings, judged.reason)
    found = Column("number", missing=missing, unit=judged.unit, decimal=judged.mark or cells.mark)
    return Learned(found, _located(cells, name, spellings, judged.doubt), judged.note(name))


def _is_plainly_text(spellings: Spellings, cells: Cells, name: str) -> bool:
    """Spares parsing a column without digits, or all of a long one whose sample is text."""
    if not matches(spellings.raw, r"\p{Nd}").any():
        return bool(spellings.filled.any())
    if len(spellings.raw) < 10 * _SAMPLE_CELLS:
        return False
    spaced = cells.table[name].iloc[:: len(cells.table) // _SAMPLE_CELLS]
    sample = Spellings.of(spaced, spellings.missing)
    is_dated = sample.most_are(are_dates(sample))
    return not is_dated and judge_quantities(sample, cells, "auto", is_numeric=False) == Labels()


def _located(cells: Cells, name: str, spellings: Spellings, doubt: Doubt | None) -> str | None:
    if doubt is None:
        return None
    return f"{cells.locate(name, int(doubt.texts[spellings.codes].argmax()))}, {doubt.why}"


def _dates(cells: Cells, name: str, spellings: Spellings, day_first: bool | None) -> Learned:
    texts, doubt = date_texts(spellings), None
    day_first = shown_day_first(texts) if day_first is None else day_first
    if day_first is None and (swappable := depends_on_order(texts)).any():
        doubt = Doubt(swappable, OPEN_ORDER)
    elif (bad := spellings.filled & np.isnat(parse_dates(texts, bool(day_first)))).any():
        why = "which is not a date like the rest. Correct it, or list it in data.missing_values."
        doubt = Doubt(bad, why)
    column = Column("date", missing=spellings.missing, day_first=day_first)
    return Learned(column, _located(cells, name, spellings, doubt))


def _labels(name: str, spellings: Spellings, reason: str | None = None) -> Learned:
    counts = _label_counts(spellings)
    kept = commonest_spellings(counts)
    learned = Learned(Column("category", sort_levels(plain_levels(kept)), spellings.missing))
    if merged := sorted(counts.keys() - kept):
        remedy = "List the column in data.categorical to keep spellings apart."
        learned.note = f"{name}: some spellings joined a commoner one. {remedy}"
        learned.detail = f"{name}: {listing(map(repr, merged), 5)} joined a commoner spelling."
    if reason:
        learned.note = f"{name}: read as labels, {reason}. If not, list it in data.numeric."
    return learned


def _label_counts(spellings: Spellings) -> Counter[str]:
    """Empty for free text and identifiers, which no model could use and none should keep."""
    counts = Counter[str]()
    if len(spellings.raw) <= 2 * MAX_LEVELS:
        for text, rows in zip(spellings.raw.to_pylist(), np.bincount(spellings.codes), strict=True):
            counts[label_of(text, spellings.missing)] += rows
    return counts
