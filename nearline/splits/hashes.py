"""A hash of each parsed row, whatever the order, case or file format of its columns."""

from collections.abc import Iterable
from contextlib import suppress
from hashlib import blake2b

import numpy as np
import pandas as pd

from nearline.arrays import Array
from nearline.maths.scramble import mix
from nearline.names import fold_name
from nearline.system.threads import map_threads, row_blocks
from nearline.tables.schema import BLANK
from nearline.tables.values.missing import MISSING_WORDS

_ROWS_IN_CACHE = 2**15
_BITS_BEYOND_A_DOUBLE = np.uint64(64 - 53)


def row_hashes(table: pd.DataFrame) -> Array:
    """The sum of the hashes of a row's cells, so a column's part can be taken out again."""
    salts = _text_hashes(fold_name(str(name)) for name in table.columns)
    numbers = [as_numbers(column) for _, column in table.items()]
    hashes = np.zeros(len(table), np.uint64)

    def add_cells(rows: slice) -> None:
        for salt, values in zip(salts, numbers, strict=True):
            plain = values[rows] + 0.0  # -0.0 becomes 0.0
            # A missing cell adds nothing, so an empty column changes no hash.
            hashes[rows] += np.where(np.isnan(plain), 0, mix(plain.view(np.uint64) ^ salt))

    list(map_threads(add_cells, row_blocks(len(table), _ROWS_IN_CACHE)))
    return hashes


def fingerprint(hashes: Array) -> str:
    """One short text for a collection of hashes, in any order."""
    return f"{int(mix(hashes).sum()):016x}"


def as_numbers(column: pd.Series) -> Array:
    """Doubles that stand for the cells of a typed column, with NaN for a missing one."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        return np.asarray(_level_numbers(list(column.cat.categories))[column.array.codes])
    if column.dtype.kind == "M":
        dates = column.to_numpy("datetime64[us]")
        return np.where(np.isnat(dates), np.nan, dates.astype(np.int64))
    return np.asarray(column, np.float64)


def _level_numbers(levels: list[str]) -> Array:
    with suppress(ValueError):
        # Listing a numeric column as categorical must leave the folds as they were.
        missing = {BLANK, *MISSING_WORDS}
        values = np.array([np.nan if level in missing else float(level) for level in levels])
        if len(np.unique(values)) == len(values):
            return values
    return (_text_hashes(levels) >> _BITS_BEYOND_A_DOUBLE).astype(np.float64)


def _text_hashes(texts: Iterable[str]) -> Array:
    digests = (blake2b(text.encode(), digest_size=8).digest() for text in texts)
    return np.frombuffer(b"".join(digests), "<u8")
