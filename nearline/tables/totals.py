"""Noticing a row of totals under the data, which would otherwise be a huge outlier."""

import re

import numpy as np

from nearline.core.errors import NearlineError
from nearline.tables.arrow import is_text
from nearline.tables.columns import Typed
from nearline.tables.raw import RawTable

_LABEL = re.compile(r"(grand )?(totals?|sum|summe|gesamt|totale|totaal|average|mean):?", re.I)


def ends_with_totals(table: RawTable, typed: dict[str, Typed]) -> bool:
    if len(table.lines) < 4:
        return False
    sums = [
        np.isclose(column[-1], np.nansum(column[:-1]), rtol=1e-3, atol=0)
        for column in (one.column for one in typed.values())
        if isinstance(column, np.ndarray)
        and abs(column[-1]) > 0
        and np.count_nonzero(np.nan_to_num(column[:1000])) > 3
    ]
    labelled = [
        name
        for name, cells in table.columns.items()
        if is_text(cells)
        and _LABEL.fullmatch(cells[-1].as_py().strip())
        and cells.to_pylist().count(cells[-1].as_py()) == 1
    ]
    if (labelled and any(sums)) or (len(sums) >= 2 and all(sums)):
        return True
    if labelled:
        raise NearlineError(
            f"{table.locate(labelled[0], -1)}, so it looks like a summary of the rows above. "
            "Delete that line, or rename the cell if it is data."
        )
    return False
