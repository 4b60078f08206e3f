"""Which columns go with a quantity, judged one at a time and without a model."""

import numpy as np
import pandas as pd

from nearline.arrays import Array
from nearline.maths.samples import some_rows
from nearline.report.measures.rows import equal_bands, is_category, plain

_MAX_ROWS = 5000
_BANDS = 10  # that a number is cut into


def by_association(table: pd.DataFrame, quantity: pd.Series) -> list[str]:
    """The table's columns, from the one whose levels or bands differ most in `quantity`."""
    rows = some_rows(len(table), _MAX_ROWS)
    values = plain(quantity)[rows]
    # Classes count as their 0/1 columns.
    targets = np.unique(values)[:, None] == values if is_category(quantity) else values[None]
    centred = targets - targets.mean(axis=1, keepdims=True)
    shares = {
        name: _explained(_codes(column), centred) for name, column in table.take(rows).items()
    }
    return sorted(shares, key=lambda name: -round(shares[name], 9))


def _codes(column: pd.Series) -> Array:
    return plain(column) if is_category(column) else equal_bands(plain(column), _BANDS)


def _explained(codes: Array, centred: Array) -> float:
    """The share of the variance that lies between the levels, adjusted for their number."""
    counts, total = np.bincount(codes), np.sum(centred**2)
    spare = len(codes) - np.count_nonzero(counts)
    if not spare or not total:
        return 0.0
    sums = np.array([np.bincount(codes, target) for target in centred])
    within = 1 - np.sum(sums**2 / np.maximum(counts, 1)) / total
    return float(1 - within * (len(codes) - 1) / spare)
