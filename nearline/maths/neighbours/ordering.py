"""Merging identical points, and putting near ones side by side."""

import numpy as np

from nearline.arrays import Array
from nearline.maths.columns import CACHED_CELLS
from nearline.maths.neighbours.points import Points
from nearline.maths.samples import spaced_rows
from nearline.maths.scramble import mix
from nearline.system.threads import row_blocks

KEY_BITS = 16  # NumPy sorts keys of this length in linear time
MAX_AXES = KEY_BITS // 2  # so that each gets two bits
CACHED_POINTS = 4096  # so few stay in the processor's cache, in any order
OUTLYING_SHARE = 0.02  # at each end of an axis; these must not stretch the grid


def distinct(rows: Points) -> tuple[Array, Array] | None:
    """One row for each distinct point, and each row's point. None if no two rows are equal."""
    hashes = np.empty(len(rows), np.uint64)
    width = rows.n_numbers + rows.n_categories
    odd = mix(np.arange(width)) | np.uint64(1)
    for block in row_blocks(len(rows), CACHED_CELLS // width):
        bits = rows.numbers[block].view(np.uint64)
        # Round numbers differ only in their high bits, most of which a product would lose.
        hashes[block] = (bits ^ (bits >> np.uint64(32))) @ odd[: rows.n_numbers]
    if rows.n_categories:
        hashes += rows.codes.astype(np.uint64) @ odd[rows.n_numbers :]
    ordered = np.sort(hashes)
    if not (ordered[1:] == ordered[:-1]).any():
        return None
    order = np.argsort(hashes, kind="stable")
    starts = rows.take(order).starts_of_runs()  # comparing rows makes a hash collision harmless
    owner = np.empty_like(order)
    owner[order] = np.cumsum(starts) - 1
    return order[starts], owner


def spatial_order(numbers: Array) -> Array:
    """An order along a Z-curve, in which neighbours in space are neighbours in memory."""
    if len(numbers) < CACHED_POINTS:
        return np.arange(len(numbers))
    sample = np.sort(numbers[spaced_rows(len(numbers))], axis=0)
    outlying = int(OUTLYING_SHARE * len(sample))
    low, high = sample[outlying], sample[-1 - outlying]
    axes = [axis for axis in np.argsort(low - high)[:MAX_AXES] if high[axis] > low[axis]]
    bits = KEY_BITS // max(2, len(axes))
    # The curve interleaves the axes' bits, so each cell's bits are set len(axes) places apart.
    cells = np.arange(2**bits)
    spaced = sum(((cells >> bit) & 1) << (bit * len(axes)) for bit in range(bits))
    keys = np.zeros(len(numbers), np.uint16)
    for position, axis in enumerate(axes):
        cell = (numbers[:, axis] - low[axis]) * (2**bits / (high[axis] - low[axis]))
        cell = np.clip(cell, 0, 2**bits - 1, out=cell).astype(np.uint8)
        keys |= np.asarray(spaced << position, np.uint16).take(cell)
    return np.argsort(keys, kind="stable")
