"""Working through a table a few columns at a time."""

from collections.abc import Iterator

import numpy as np

from nearline.arrays import Array
from nearline.system.threads import row_blocks

CACHED_CELLS = 2**16  # a block of doubles that stays in the processor's cache, with its temporaries


def column_blocks(table: Array) -> Iterator[tuple[slice, Array]]:
    """Copies of some columns, as rows: only along those does NumPy sum fast and accurately."""
    for span in row_blocks(table.shape[1], CACHED_CELLS // len(table)):
        yield span, np.array(table.T[span], np.float64, order="C")
