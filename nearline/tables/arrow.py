"""Arrow's string kernels, with NumPy results."""

from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nearline.arrays import Array

Cells: TypeAlias = Any  # an Arrow array, chunked or not, of float64 or of strings


def is_text(cells: Cells) -> bool:
    return cells.type in (pa.string(), pa.large_string())


def to_numpy(cells: Cells) -> Array:
    """Numbers, with NaN for nulls. `to_numpy` loads pandas, which doubles a small table's time."""
    chunks = cells.chunks if isinstance(cells, pa.ChunkedArray) else [cells]
    if cells.null_count:
        return np.array(cells.to_numpy(zero_copy_only=False))
    return np.concatenate(
        [np.from_dlpack(chunk) for chunk in chunks if len(chunk)] or [np.empty(0)]
    )


def from_numpy(values: Array) -> Cells:
    """Numbers, flags or texts, with null for NaN. `pa.array` too would load pandas."""
    if values.dtype.kind == "O":
        texts = [text.encode() for text in values]
        ends = np.cumsum([0, *map(len, texts)], dtype=np.int64)
        buffers = [None, pa.py_buffer(ends), pa.py_buffer(b"".join(texts))]
        return pa.Array.from_buffers(pa.large_string(), len(texts), buffers)
    if values.dtype == bool:
        return from_numpy(values.view(np.uint8)).cast(pa.bool_())
    present = np.packbits(~np.isnan(values), bitorder="little")
    buffers = [pa.py_buffer(present), pa.py_buffer(np.ascontiguousarray(values))]
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), buffers)


def to_mask(flags: Cells) -> Array:
    return to_numpy(flags.cast(pa.uint8())).astype(bool)


def matches(cells: Cells, pattern: str) -> Array:
    return to_mask(pc.match_substring_regex(cells, pattern))


def replaced(cells: Cells, pattern: str, replacement: str) -> Cells:
    return pc.replace_substring_regex(cells, pattern, replacement)


def distinct(cells: Cells) -> tuple[Array, Cells]:
    """Each row's position among the distinct values, and those values."""
    encoded = pc.dictionary_encode(cells.cast(pa.large_string()))
    encoded = encoded.combine_chunks() if isinstance(encoded, pa.ChunkedArray) else encoded
    return to_numpy(encoded.indices), encoded.dictionary


def is_blank(cells: Cells) -> Array:
    return matches(cells, r"^[\s\pZ]*$") if is_text(cells) else to_mask(pc.is_null(cells))
