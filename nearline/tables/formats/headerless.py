"""The start of a table whose names are in data.columns."""

from collections import Counter
from collections.abc import Sequence
from statistics import median_low

from nearline.errors import NearlineError
from nearline.names import iris_hint
from nearline.tables.formats.row import Row
from nearline.tables.values.decimals import is_number
from nearline.tables.values.missing import MISSING_WORDS
from nearline.tables.values.texts import tidy


def without_header(
    rows: list[Row], names: list[str], wanted: Sequence[str]
) -> tuple[int, list[str]]:
    """Where the data starts, for a file whose names are in data.columns."""
    width = Counter(row.extent for row in rows).most_common(1)[0][0]
    if not width <= len(names) <= median_low(len(row.cells) for row in rows):
        if width != len(wanted) or width >= len(names):
            raise NearlineError(
                f"data.columns has {len(names)} names, but the file has {width} columns. "
                f"Correct it, or set it to null if the file has a header.{iris_hint(names)}"
            )
        names = [name for name in names if tidy(name) in wanted]  # new rows, without the target
    starts = (at for at, row in enumerate(rows) if not _is_title(row, rows[at + 1 :], width))
    start = next(starts, 0)
    if _is_header(rows[start], rows[start + 1 :], width):
        raise NearlineError(
            f"data.columns names the columns, but line {rows[start].line} of the file is a header. "
            "Set data.columns to null and use the file's own names, or list that line in "
            f"data.skip_lines.{iris_hint(names)}"
        )
    return start, [tidy(name) for name in names]


def _is_title(row: Row, below: list[Row], width: int) -> bool:
    """Only a line that cannot be a row of data counts as one."""
    first = row.cells[0].strip()
    if not first or is_number(first) or row.filled > min(2, width - 1):
        return False
    return len(row.cells) < width or not (row.has_number or row.has_value_of(below))


def _is_header(row: Row, below: list[Row], width: int) -> bool:
    if not below:
        return False
    words = [cell for cell in row.cells if cell.strip() not in MISSING_WORDS]
    if len(words) == width and not row.has_number:
        return all(other.has_number for other in below)
    stem = row.cells[0].rstrip("01")
    first = 1 if stem else 0  # as in V1, V2, V3 and 0, 1, 2
    counts_up = width > 2 and row.cells == [f"{stem}{first + at}" for at in range(width)]
    return counts_up and not all(cell.isdigit() for other in below for cell in other.cells)
