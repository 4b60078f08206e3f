"""Why a new row cannot be predicted, or what to bear in mind about its prediction."""

from collections import defaultdict
from collections.abc import Callable
from enum import Enum
from typing import Any

import numpy as np
import pandas as pd

from nearline.arrays import Array
from nearline.limits import MAX_MAGNITUDE
from nearline.models.base import Model
from nearline.models.encoding.design import unseen_rows
from nearline.models.encoding.encoding import levels_of
from nearline.models.encoding.filling import numbers_in
from nearline.models.encoding.functions import FUNCTIONS
from nearline.tables.new_rows import Rows
from nearline.tables.schema import Applied

FAR_OUTSIDE = 0.25  # of the training range, beyond either of its ends


class Remark(Enum):
    """Each value completes a count of rows."""

    UNSEEN = "with an unseen category"
    REFUSED = "left empty"
    FILLED = "with a missing value filled in"
    FAR = "far outside the training data"


class Notes:
    def __init__(self, n_rows: int) -> None:
        self.rows = {remark: np.zeros(n_rows, bool) for remark in Remark}
        self._texts: dict[int, list[str]] = defaultdict(list)

    @property
    def usable(self) -> Array:
        return ~self.rows[Remark.REFUSED]

    def add(self, remark: Remark, mask: Array, text: str | Callable[[int], str]) -> None:
        """Only the reasons for a refusal matter on a row that is refused."""
        mask = mask if remark is Remark.REFUSED else mask & self.usable
        self.rows[remark] |= mask
        for row in np.flatnonzero(mask).tolist():
            self._texts[row].append(text if isinstance(text, str) else text(row))

    def column(self) -> Array:
        texts = np.full(len(self.usable), "", object)
        texts[list(self._texts)] = ["; ".join(own) for own in self._texts.values()]
        return texts


def note_rows(model: Model[Any], rows: Rows, applied: Applied) -> Notes:
    """`applied` is the rows typed, with any derived columns."""
    notes, table = Notes(len(applied.table)), applied.table
    filling = model.fitted_.encoding.filling
    numbers = dict(zip(filling.numbers, numbers_in(table, filling.numbers).T, strict=True))
    _refuse(notes, model, rows, applied, numbers)

    for variable, unseen in unseen_rows(model.fitted_.encoding, table).items():
        codes, levels = levels_of(table, variable)
        notes.add(
            Remark.UNSEEN,
            unseen,
            _quoting(f"unseen category in {variable}", np.array(levels, object)[codes]),
        )
    for name, values in numbers.items():
        shown = rows.names.get(name, name)
        notes.add(Remark.FILLED, np.isnan(values), f"{shown} is missing, so it is filled in")
        if name in model.reach_.ranges:
            low, high = model.reach_.ranges[name]
            margin = FAR_OUTSIDE * (high - low)
            is_far = (values < low - margin) | (values > high + margin)
            notes.add(Remark.FAR, is_far, f"{shown} is far outside the training range")
    return notes


def _refuse(
    notes: Notes, model: Model[Any], rows: Rows, applied: Applied, numbers: dict[str, Array]
) -> None:
    encoding, columns = model.fitted_.encoding, model.intake_.schema.columns
    for name in encoding.columns:
        shown = rows.names.get(name, name)
        is_bad = applied.unreadable.get(name, np.zeros(len(notes.usable), bool))
        if name in numbers:
            is_bad = is_bad | (np.abs(numbers[name]) > MAX_MAGNITUDE)
        if is_bad.any():
            cells = rows.cells[shown] if name in rows.names else applied.table[name]
            expected = columns[name].expected if name in columns else "a finite number"
            notes.add(Remark.REFUSED, is_bad, _quoting(f"{shown} is not {expected}", cells))
        if name in numbers and name not in encoding.filling.medians:
            notes.add(Remark.REFUSED, np.isnan(numbers[name]) & ~is_bad, f"{shown} is missing")
    for variable in (part.variable for part in encoding.parts):
        if (function := FUNCTIONS.get(variable.function)) and function.domain:
            outside = function.is_outside(numbers[variable.column])
            notes.add(Remark.REFUSED, outside, f"{variable} needs a value {function.domain}")


def _quoting(text: str, cells: "pd.Series | Array") -> Callable[[int], str]:
    values = np.asarray(cells)
    return lambda row: f"{text}: {values[row]}"
