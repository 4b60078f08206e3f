"""Why a column would stop the run if it were used."""

import numpy as np
import pandas as pd

from nearline.limits import MAX_MAGNITUDE
from nearline.tables.cells import Cells
from nearline.tables.codes import suspected_code
from nearline.tables.learn import Learned
from nearline.tables.roles import Roles
from nearline.tables.values.texts import is_text, spell


def column_problem(
    cells: Cells, name: str, learned: Learned, column: pd.Series, roles: Roles
) -> str | None:
    """`column` holds the values that the schema gives."""
    if (problem := cells.problem(name) or learned.problem) or learned.column.kind != "number":
        return problem
    if name == roles.target and name not in roles.numeric and _has_two_parts(cells.table[name]):
        return (
            f"{cells.locate(name, int(column.notna().argmax()))}, which could be hours and minutes "
            "or minutes and seconds. Write it as h:mm:ss, or list it in data.numeric for hours."
        )
    values = column.to_numpy()
    if max(-np.fmin.reduce(values), np.fmax.reduce(values)) > MAX_MAGNITUDE:
        return (
            f"{cells.locate(name, int(np.nanargmax(np.abs(values))))}, which is infinite or beyond "
            f"{MAX_MAGNITUDE:g}. Correct the cell, or list it in data.missing_values."
        )
    if name not in roles.numeric and (code := suspected_code(values)) is not None:
        rows = np.flatnonzero(values == code)
        return (
            f"{cells.locate(name, int(rows[0]))}, as do {len(rows):,} rows in all, far from its "
            f"other values. If that stands for a missing value, add {spell(code)} to "
            "data.missing_values, for all columns or for this one. If it is real, list the column "
            "in data.numeric."
        )
    return None


def _has_two_parts(cells: pd.Series) -> bool:
    return is_text(cells) and 2 * cells.str.fullmatch(r" *\d+:\d\d *").sum() > len(cells)
