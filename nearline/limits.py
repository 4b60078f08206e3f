"""Sizes past which input is refused, before it can exhaust memory."""

from nearline.errors import NearlineError

MAX_FILE_BYTES = 8 * 10**9
MAX_UNPACKED_BYTES = 2 * 10**9
MAX_SHEET_CELLS = 10**8
MAX_CELLS = 10**9
MAX_COLUMNS = 10_000
MAX_LEVELS = 3_000  # robust errors and the hybrid take at least the square of this
MAX_CLASSES = 200
MAX_MAGNITUDE = 1e100  # squares and their sums must stay finite


def require_within(size: float, limit: float, what: str, remedy: str) -> None:
    if size > limit:
        raise NearlineError(f"{what}: {size:,} is over the limit of {limit:,}. {remedy}")


def require_small_table(rows: int, columns: int) -> None:
    remedy = "Keep only the rows and columns that you need."
    require_within(columns, MAX_COLUMNS, "columns", remedy)
    require_within(rows * columns, MAX_CELLS, "cells", remedy)


def require_small_sheet(cells: int) -> None:
    remedy = "Delete the rows and columns beyond the table, or save it as CSV."
    require_within(cells, MAX_SHEET_CELLS, "cells in a sheet", remedy)


def require_few_levels(count: int, column: str) -> None:
    require_within(count, MAX_LEVELS, f"levels of {column!r}", "Leave it out or merge levels.")
