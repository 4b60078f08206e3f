"""Finding the table in a file's first rows: the titles above it, its header and its columns."""

import re
from collections.abc import Container, Sequence
from dataclasses import dataclass
from itertools import islice, zip_longest
from statistics import median_low

from nearline.errors import NearlineError, suggestion
from nearline.limits import require_small_table
from nearline.names import fold_name
from nearline.tables.cells import SAMPLE_ROWS, Request
from nearline.tables.formats.headerless import without_header
from nearline.tables.formats.row import Row, without_remarks
from nearline.tables.values.decimals import is_number, shown_marks
from nearline.tables.values.texts import tidy

MAX_TITLE_ROWS = 50
_RULE = r"\s*(:?-{3}[-+: ]*)?"  # what SQL clients and Markdown draw under the header


@dataclass
class Layout:
    names: list[str]  # empty for a column without one
    body: list[Row]  # the first rows of data
    title_rows: int
    marks: set[str]  # the decimal mark that the settings give, or else those that `body` shows
    padded_width: int  # the header's cells, with the empty ones at its end
    header_line: int  # 0 if there is no header


def find_layout(rows: list[Row], request: Request, quoted: Container[int] = ()) -> Layout:
    """`quoted` are the lines that start with a quote."""
    if not rows:
        raise NearlineError("the file is empty. Save the table again.")
    require_small_table(len(rows), rows[-1].extent)
    settings, wanted = request.settings, request.wanted
    start = _likeliest_header(rows, wanted)
    header, body = rows[start], rows[start + 1 :]
    if settings.columns and not _names_columns(header, body, wanted):
        start, names = without_header(rows, settings.columns, wanted)
        body, padded_width, header_line = rows[start:], len(names), 0
    else:
        if body and all(re.fullmatch(_RULE, cell) for cell in body[0].cells):
            del body[0]
        names = _header_names(header, body, wanted)
        padded_width, header_line = len(header.cells), header.line
        if _lacks_name_for_row_names(header, body, quoted):
            names.insert(0, "")
    if not body:
        raise NearlineError("the file has a header but no rows. Save the table again.")
    columns = islice(zip_longest(*(row.cells for row in body), fillvalue=""), SAMPLE_ROWS)
    marks = shown_marks(columns) if settings.decimal == "auto" else {str(settings.decimal)}
    return Layout(names, body, start, marks, padded_width, header_line)


def _likeliest_header(rows: list[Row], wanted: Sequence[str]) -> int:
    table = without_remarks(rows)
    typical = median_low(row.filled for row in table[len(table) // 2 :])
    top = rows[: MAX_TITLE_ROWS + 2]
    is_data = [row.filled >= typical and row.has_number and not row.starts_with_hash for row in top]
    # The header is not below the first of three rows in a row that look like data.
    last = next((at for at in range(len(top) - 2) if all(is_data[at : at + 3])), len(top) - 1)

    def likelihood(at: int) -> tuple[bool, int, bool, int, bool]:
        row, found = top[at], top[at].names_found(wanted)
        # A header may leave half its names to a second row, or to pandas' nameless index.
        is_half = found > 0 and 2 * row.filled == typical
        is_full = 2 * row.filled > typical or (is_half and len(row.cells) >= typical)
        could_be_names = not row.has_number or _names_columns(row, rows[at + 1 :], wanted)
        return is_full, found, could_be_names, min(row.filled, typical), not row.starts_with_hash

    return max(range(last + 1), key=likelihood)


def _names_columns(row: Row, below: list[Row], wanted: Sequence[str]) -> bool:
    """A wanted name counts unless it recurs in its column, like the answer y under a target y."""
    names = set(map(fold_name, wanted))
    return any(
        fold_name(tidy(cell)) in names and not row.recurs(position, below)
        for position, cell in enumerate(row.cells)
    )


def _header_names(header: Row, body: list[Row], wanted: Sequence[str]) -> list[str]:
    width = header.extent
    if body and not body[0].has_number:  # a second row may name what a merged cell spans
        width = max(width, min(body[0].extent, len(header.cells)))
    names = [tidy(cell) for cell in header.cells[:width]]
    if names[0] == "#" and body and len(body[0].cells) == len(names) - 1:
        del names[0]  # NumPy writes the header as a comment
    names[0] = _without_hash(names[0], wanted)
    if wanted and not Row(header.line, names).names_found(wanted):
        has_number = any(is_number(word) for name in names for word in name.split())
        if has_number or header.has_value_of(body):
            raise NearlineError(
                f"line {header.line} has no column {wanted[0]!r}, and could be a row of data. If "
                "the file has no header, name its columns in data.columns. Otherwise correct the "
                f"name, or set data.separator. {suggestion(wanted[0], names)}"
            )
    return names


def _without_hash(name: str, wanted: Sequence[str]) -> str:
    """A # before the first name makes the header a comment, unless the user spells it too."""
    spellings = (one for one in (name, name.lstrip("# ")) if one in wanted)
    return next(spellings, name.removeprefix("# "))


def _lacks_name_for_row_names(header: Row, body: list[Row], quoted: Container[int]) -> bool:
    """As R's write.table does. Without its marks, the unnamed column could as well be the last."""
    first = [row.cells[0].strip() for row in body]
    numbered = all(map(str.isdecimal, first)) and sorted(first, key=int) == first and len(body) > 2
    return (
        (numbered or all(row.line in quoted for row in (header, *body[:3])))
        and len(set(first)) == len(first)
        and all(len(row.cells) == len(header.cells) + 1 for row in body)
        and any(row.cells[-1].strip() for row in body)
    )
