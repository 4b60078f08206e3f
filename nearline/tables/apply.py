"""The one place where cells become values."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from nearline.arrays import Array
from nearline.errors import listing
from nearline.tables.dtypes import stored_numbers, widened
from nearline.tables.schema import BLANK, Applied, Column, Schema
from nearline.tables.values.dates import (
    MOMENTS,
    date_texts,
    depends_on_order,
    parse_dates,
    shown_day_first,
)
from nearline.tables.values.decimals import OTHER_MARK
from nearline.tables.values.labels import Levels, label_of, sort_levels
from nearline.tables.values.missing import without_codes
from nearline.tables.values.numbers import number_texts, parse_numbers
from nearline.tables.values.texts import Spellings, matches
from nearline.tables.values.units import as_percent, without_currency_sign


@dataclass
class Values:
    values: Any  # an array or a Categorical
    unreadable: Array | None = None
    note: str | None = None


def apply_schema(schema: Schema, cells: pd.DataFrame) -> Applied:
    given = cells.columns.tolist()
    if given != list(schema.columns):
        present = set(given)
        cells = cells[[name for name in schema.columns if name in present]]
    if _is_typed_already(schema, cells):
        return Applied(cells)
    read = {
        name: read_column(widened(column) if schema.source else column, schema.columns[name])
        for name, column in cells.items()
    }
    return Applied(
        pd.DataFrame({name: one.values for name, one in read.items()}, cells.index, copy=False),
        {
            name: one.unreadable
            for name, one in read.items()
            if one.unreadable is not None and one.unreadable.any()
        },
        {name: f"{name}: {one.note}" for name, one in read.items() if one.note},
    )


def _is_typed_already(schema: Schema, cells: pd.DataFrame) -> bool:
    return set(cells.dtypes.tolist()) <= {np.dtype(np.float64)} and all(
        column.kind == "number" and not column.missing and not column.percent_span
        for column in schema.columns.values()
    )


def read_column(cells: pd.Series, column: Column) -> Values:
    if column.kind == "category":
        return _labels(cells, column)
    if column.kind == "date":
        return _dates(cells, column)
    stored = stored_numbers(cells)
    if stored is None:
        return _numbers(cells, column)
    values = without_codes(stored, column.missing)
    if column.percent_span and _are_shares(values, *column.percent_span):
        note = "taken for fractions, as a workbook stores percentages. If not, pass text like 0.5%."
        return Values(np.array([as_percent(value) for value in values]), note=note)
    return Values(values)


def _are_shares(values: Array, smallest: float, largest: float) -> bool:
    """Whether numbers fall short of training's percentages, and would be like them times 100."""
    sizes = np.abs(values[np.isfinite(values) & (values != 0)])
    return bool(len(sizes) and sizes.min() < smallest and 100 * sizes.max() <= 2 * largest)


def _numbers(cells: pd.Series, column: Column) -> Values:
    trained = column.decimal or "."
    spellings = Spellings.of(cells, column.missing, trained)
    texts, filled = number_texts(spellings)
    if column.unit is None:  # a sheet's numbers gain their sign once it is saved as CSV
        texts = without_currency_sign(texts)
    values = parse_numbers(texts, trained, column.unit)
    unreadable = filled & np.isnan(values)
    if not column.is_firm and (unreadable.any() or column.decimal is None):
        other = parse_numbers(texts, OTHER_MARK[trained], column.unit)
        gain = np.isnan(values).sum() - np.isnan(other).sum()
        if gain > 0:
            values, unreadable = other, filled & np.isnan(other)
        elif gain == 0 and column.decimal is None:
            unreadable |= filled & (values != other) & matches(texts, ",")
    values = without_codes(np.where(filled & ~unreadable, values, np.nan), column.missing)
    return Values(values[spellings.codes], unreadable[spellings.codes])


def _dates(cells: pd.Series, column: Column) -> Values:
    if cells.dtype.kind == "M" and not column.missing:
        return Values(np.asarray(pd.DatetimeIndex(cells).tz_localize(None), MOMENTS))
    spellings = Spellings.of(cells, column.missing)
    texts, filled = date_texts(spellings), spellings.filled
    shown = None if column.is_firm else shown_day_first(texts)
    day_first = column.day_first if shown is None else shown
    moments = np.where(filled, parse_dates(texts, bool(day_first)), np.datetime64("NaT", "us"))
    unreadable = np.isnat(moments)
    if day_first is None:
        unreadable |= depends_on_order(texts)
    note = None
    if column.day_first not in (None, day_first):
        note = f"unlike in training, the dates show the {'day' if day_first else 'month'} first."
    return Values(moments[spellings.codes], (filled & unreadable)[spellings.codes], note)


def _labels(cells: pd.Series, column: Column) -> Values:
    if _has_levels_already(cells, column):
        return Values(cells.array)
    spellings, levels = Spellings.of(cells, column.missing), Levels(column.levels)
    labels = [
        text if text in levels else levels.find(label_of(text, column.missing))
        for text in spellings.raw.to_pylist()
    ]
    categories = pd.Index([*column.levels, *sort_levels(set(labels).difference(column.levels))])
    codes = categories.get_indexer(labels)[spellings.codes]
    values = pd.Categorical.from_codes(codes, categories.astype("str"), validate=False)
    return Values(values, note=_lost_spellings(cells, labels, levels))


def _has_levels_already(cells: pd.Series, column: Column) -> bool:
    if cells.dtype != "category" or cells.cat.ordered or cells.hasnans:
        return False
    return bool(cells.cat.categories.dtype == "str" and list(cells.cat.categories) == column.levels)


def _lost_spellings(cells: pd.Series, labels: list[str], levels: Levels) -> str | None:
    """A note if the cells came through pandas, which reads levels like NA and None as one."""
    doubtful = labels if cells.dtype.kind in "fiu" else []
    if cells.hasnans:
        doubtful = [BLANK, *doubtful]
    for label in doubtful:
        if len(alike := levels.of_equal_value(label)) > 1:
            return (
                f"the levels {listing(map(repr, alike), 5)} cannot be told apart in these cells. "
                "Read the column with dtype=str and keep_default_na=False."
            )
    return None
