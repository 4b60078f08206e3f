"""Finding the table in a file's first rows: its separator, its header and its columns."""

import csv
import re
import unicodedata
from collections import Counter
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, zip_longest
from statistics import median_low
from typing import NamedTuple

from nearline.errors import NearlineError
from nearline.limits import MAX_COLUMNS, require_within
from nearline.names import fold_name, iris_hint
from nearline.settings.params import ReadSettings
from nearline.tables.decimals import shown_marks, valid_marks
from nearline.tables.numbers import MISSING_WORDS

SAMPLE_ROWS = 200
WHITESPACE = " "
UNNAMED = "unnamed column"


class Row(NamedTuple):
    line: int  # where it starts, from 1
    cells: list[str]


@dataclass
class Layout:
    names: list[str]
    body: list[Row]  # the first rows of data
    title_rows: int
    decimal: str  # the marks that the settings give, or else that the first rows show
    padded_width: int  # the header's cells, with the empty ones at its end


def tidy(text: str) -> str:
    """Text without stray spaces and control characters, and with accents composed."""
    visible = re.sub(r"\x1b\[[0-9;]*m|[\x00-\x08\x0e-\x1b\x7f\u200b\ufeff]", "", text)
    return " ".join(unicodedata.normalize("NFC", visible).split())


def split_rows(lines: Iterable[str], separator: str) -> Iterator[Row]:
    """The rows that are not empty."""
    csv.field_size_limit(2**24)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    line = 1
    try:
        for cells in reader:
            if any(map(str.strip, cells)):
                yield Row(line, cells)
            line = reader.line_num + 1
    except csv.Error as error:
        raise NearlineError(f"line {line} cannot be read ({error}). Check its quotes.") from None


def squeezed(lines: Iterable[str]) -> Iterator[str]:
    """Lines with one space for each run of spaces and tabs."""
    return (" ".join(line.split()) + "\n" for line in lines)


def find_separator(lines: list[str], settings: ReadSettings, wanted: Sequence[str]) -> str:
    if settings.separator != "auto":
        return {"whitespace": WHITESPACE, "tab": "\t"}.get(settings.separator, settings.separator)
    if lines and (declared := re.fullmatch(r'"?sep=([ -~\t])"?\s*', lines[0])):
        return declared[1]
    candidates: dict[str, tuple[bool, bool, int, float]] = {}
    widths = {}
    for separator in (",", "\t", ";", "|", WHITESPACE):
        rows = list(split_rows(squeezed(lines) if separator == WHITESPACE else lines, separator))
        counts = Counter(len(row.cells) for row in rows)
        width = widths[separator] = max(counts, key=lambda size: (counts[size], size), default=1)
        # Spaces also occur inside cells, so tabs that give the same columns come first.
        if (width == 1 and separator != ",") or (separator == WHITESPACE and width == widths["\t"]):
            continue
        regular = [row.cells for row in rows if len(row.cells) == width]
        cells = [cell.strip() for row in regular[-20:] for cell in row[:50] if cell.strip()]
        numeric = sum(bool(valid_marks(cell)) for cell in cells) / max(1, len(cells))
        fits = width == len(settings.columns or []) or any(
            names_found(row, wanted) and (len(row.cells) > 1) == (width > 1) for row in rows[:50]
        )
        candidates[separator] = (fits, width > 1, len(regular), numeric)
    return max(candidates, key=candidates.__getitem__)


def _filled(row: Row) -> int:
    return sum(bool(cell.strip()) for cell in row.cells)


def _extent(row: Row) -> int:
    return max(position for position, cell in enumerate(row.cells, 1) if cell.strip())


def _has_number(row: Row) -> bool:
    return any(valid_marks(cell.strip()) for cell in row.cells)


def names_found(row: Row, wanted: Sequence[str]) -> int:
    return len({fold_name(tidy(cell)) for cell in row.cells} & set(map(fold_name, wanted)))


def find_layout(
    rows: list[Row], settings: ReadSettings, wanted: Sequence[str], quoted: Container[int] = ()
) -> Layout:
    """`wanted` columns tell the header from a title; `quoted` lines start with a quote."""
    if not rows:
        raise NearlineError("the file is empty. Save the table again.")
    require_within(_extent(rows[-1]), MAX_COLUMNS, "columns", "Keep only those that you need.")
    typical = median_low(map(_filled, rows[len(rows) // 2 :]))
    # The header is not below the first three rows in a row that look like data.
    data_like = "".join(
        "d" if _filled(row) >= typical and _has_number(row) else "-" for row in rows
    )
    top = rows[: data_like.index("ddd") + 1 if "ddd" in data_like else len(rows)][:50]
    start = max(
        range(len(top)),
        key=lambda at: (
            _filled(top[at]) * 2 > typical,
            names_found(top[at], wanted),
            min(_filled(top[at]), typical),
        ),
    )
    if settings.columns and not _is_header(rows[start], rows[start + 1 :], wanted):
        start, names = _without_header(rows, settings.columns, wanted)
        body, padded_width = rows[start:], len(names)
    else:
        body, padded_width = rows[start + 1 :], len(rows[start].cells)
        if body and all(re.fullmatch(r"\s*(:?-{3}[-+: ]*)?", cell) for cell in body[0].cells):
            del body[0]  # the rule that SQL clients draw under the header
        names = _header_names(rows[start], body, wanted)
        if _lacks_name_for_row_names(rows[start], body, quoted):
            names.insert(0, "")
        names = [name or f"{UNNAMED} {position}" for position, name in enumerate(names, 1)]
    if not body:
        raise NearlineError("the file has a header but no rows. Save the table again.")
    columns = islice(zip_longest(*(row.cells for row in body), fillvalue=""), 200)
    decimal = shown_marks(columns) if settings.decimal == "auto" else settings.decimal
    return Layout(names, body, start, decimal, padded_width)


def _is_header(row: Row, below: list[Row], wanted: Sequence[str]) -> bool:
    """A wanted name counts unless it recurs in its column, like the answer y under a target y."""
    names = set(map(fold_name, wanted))
    return any(
        fold_name(tidy(cell)) in names
        and all(other.cells[at : at + 1] != [cell] for other in below)
        for at, cell in enumerate(row.cells)
    )


def _header_names(header: Row, body: list[Row], wanted: Sequence[str]) -> list[str]:
    names = [tidy(cell) for cell in header.cells[: _extent(header)]]
    numbers = sum(bool(valid_marks(word)) for word in " ".join(names).split())
    if not names_found(header, wanted) and 2 * numbers >= len(names):
        raise NearlineError(
            f"line {header.line} holds numbers, and no column named {wanted[0]!r}. If the file has "
            "no header, name its columns in data.columns. Otherwise correct the name, or set "
            "data.separator."
        )
    if names[0] == "#" and body and len(body[0].cells) == len(names) - 1:
        del names[0]  # NumPy writes the header as a comment
    names[0] = names[0].removeprefix("# ")
    return names


def _lacks_name_for_row_names(header: Row, body: list[Row], quoted: Container[int]) -> bool:
    """As R's write.table does. Without its marks, the unnamed column could as well be the last."""
    first = [row.cells[0].strip() for row in body]
    numbered = all(map(str.isdecimal, first)) and sorted(first, key=int) == first and len(body) > 2
    return (
        (numbered or all(row.line in quoted for row in (header, *body[:3])))
        and len(set(first)) == len(first)
        and all(_extent(row) == len(header.cells) + 1 for row in body)
    )


def _without_header(
    rows: list[Row], names: list[str], wanted: Sequence[str]
) -> tuple[int, list[str]]:
    """Where the data starts, for a file whose names are in data.columns."""
    width = Counter(map(_extent, rows)).most_common(1)[0][0]
    if not width <= len(names) <= median_low(len(row.cells) for row in rows):
        if width != len(wanted) or width >= len(names):
            raise NearlineError(
                f"data.columns has {len(names)} names, but the file has {width} columns. "
                f"Correct it, or set it to null if the file has a header.{iris_hint(names)}"
            )
        names = [name for name in names if tidy(name) in wanted]  # new rows, without the target
    # Only a line that cannot be a row of data counts as a title.
    start = next(
        (
            at
            for at, row in enumerate(rows)
            if valid_marks(row.cells[0].strip())
            or _filled(row) > min(2, width - 1)
            or not row.cells[0].strip()
        ),
        0,
    )
    first, *others = rows[start:]
    words = [cell for cell in first.cells if cell.strip() not in MISSING_WORDS]
    all_words = len(words) == width and not _has_number(first) and all(map(_has_number, others))
    stem = first.cells[0].rstrip("01")  # as in V1, V2, V3 and 0, 1, 2
    counts_up = width > 2 and first.cells == [f"{stem}{at + bool(stem)}" for at in range(width)]
    if others and (
        all_words or (counts_up and not all(one.isdigit() for row in others for one in row.cells))
    ):
        raise NearlineError(
            f"data.columns names the columns, but line {first.line} of the file is a header. "
            f"Set data.columns to null and use the file's own names.{iris_hint(names)}"
        )
    return start, [tidy(name) for name in names]
