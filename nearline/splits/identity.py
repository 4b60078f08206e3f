"""A hash of each parsed row, whatever the order, case or file format of its columns."""

from collections.abc import Iterable
from contextlib import suppress
from hashlib import blake2b

import numpy as np

from nearline.arrays import Array
from nearline.frame import BLANK, Categories, Column, Dates
from nearline.maths.scramble import mix
from nearline.names import fold_name
from nearline.system.threads import map_threads, row_blocks
from nearline.tables.numbers import MISSING_WORDS


def row_hashes(columns: dict[str, Column], n_rows: int) -> Array:
    salts = _text_hashes(map(fold_name, columns))
    numbers = [_as_numbers(column) for column in columns.values()]

    def block(rows: slice) -> Array:
        total = np.zeros(rows.stop - rows.start, np.uint64)
        for salt, values in zip(salts, numbers, strict=True):
            plain = values[rows] + 0.0  # -0.0 becomes 0.0
            # A missing cell adds nothing, so an empty column changes no hash.
            total += mix(plain.view(np.uint64) ^ salt) * ~np.isnan(plain)
        return total

    return np.concatenate(list(map_threads(block, row_blocks(n_rows, 2**15))))


def _text_hashes(texts: Iterable[str]) -> Array:
    return np.frombuffer(
        b"".join(blake2b(t.encode(), digest_size=8).digest() for t in texts), "<u8"
    )


def _as_numbers(column: Column) -> Array:
    """Doubles that stand for the cells, with NaN for a missing one."""
    if isinstance(column, Dates):
        return column.instants()
    if not isinstance(column, Categories):
        return column
    with suppress(ValueError):
        # Listing a numeric column as categorical must leave the folds as they were.
        missing = {BLANK, *MISSING_WORDS}
        values = np.array([np.nan if one in missing else float(one) for one in column.levels])
        if len(np.unique(values)) == len(values):
            return np.asarray(values[column.codes])
    return np.asarray(
        (_text_hashes(column.levels) >> np.uint64(11)).astype(np.float64)[column.codes]
    )
