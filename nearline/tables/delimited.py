"""CSV, TSV and whitespace-separated text."""

import codecs
import io
import re
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby, islice
from pathlib import Path

import chardet
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from nearline.errors import NearlineError
from nearline.settings.params import ReadSettings
from nearline.tables.arrow import is_text, matches, to_mask, to_numpy
from nearline.tables.decimals import EITHER, valid_marks
from nearline.tables.layout import (
    SAMPLE_ROWS,
    WHITESPACE,
    Layout,
    find_layout,
    find_separator,
    split_rows,
    squeezed,
)
from nearline.tables.numbers import MISSING_WORDS
from nearline.tables.raw import RawTable, collect

_HEAD_BYTES = 2**24
# Among all encodings, a table with one accent is often taken for Chinese or Icelandic.
_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")


def read_delimited(
    path: Path, settings: ReadSettings, wanted: Sequence[str], keep_text: Callable[[str], bool]
) -> tuple[RawTable, Layout]:
    with path.open("rb") as file:
        head = file.read(_HEAD_BYTES)
    encoding = (
        settings.encoding
        or chardet.detect(head, max_bytes=_HEAD_BYTES, include_encodings=_ENCODINGS)["encoding"]
    )
    try:
        encoding = codecs.lookup(encoding or "utf-8").name
        table, layout = _read(path, encoding, settings, wanted, keep_text)
    except (UnicodeError, LookupError) as error:
        raise NearlineError(
            f"it cannot be read as text ({error}). Save it as CSV in UTF-8, "
            "or set data.encoding, for example to cp1252 or cp932."
        ) from None
    if encoding == "cp1252" and not settings.encoding and not head.isascii():
        table.notes.append("Read as Windows-1252. If letters look wrong, set data.encoding.")
    return table, layout


def _read(
    path: Path,
    encoding: str,
    settings: ReadSettings,
    wanted: Sequence[str],
    keep_text: Callable[[str], bool],
) -> tuple[RawTable, Layout]:
    with path.open(encoding=encoding, newline="") as file:
        head = [line.removeprefix("\ufeff") for line in islice(_bounded(file), SAMPLE_ROWS)]
    separator = find_separator(head, settings, wanted)

    def lines() -> Iterator[str]:
        with path.open(encoding=encoding, newline="") as file:
            yield from squeezed(file) if separator == WHITESPACE else file

    rows = list(islice(split_rows(lines(), separator), SAMPLE_ROWS))
    quoted = {number for number, line in enumerate(head, 1) if line.startswith('"')}
    layout = find_layout(rows, settings, wanted, quoted)
    if separator == WHITESPACE:
        text = io.BytesIO()
        text.writelines(map(str.encode, lines()))
        table = _read_regular(text.getbuffer(), "utf-8", separator, layout, keep_text)
    elif any(re.search(rf'(^|{re.escape(separator)}) +"', line) for line in head):
        table = None  # Arrow takes a quote after a space for part of the text
    else:
        table = _read_regular(path, encoding, separator, layout, keep_text)
    if table is None:
        table = collect(split_rows(lines(), separator), layout)
    else:
        _drop_empty_lines(table, lines(), separator)
    _refuse_open_quotes(table, layout, separator)
    return table, layout


def _bounded(file: io.TextIOBase) -> Iterator[str]:
    while line := file.readline(_HEAD_BYTES):
        if len(line) == _HEAD_BYTES:
            raise NearlineError("it has a line of over 16 million characters. Save it as CSV.")
        yield line


def _read_regular(
    source: object, encoding: str, separator: str, layout: Layout, keep_text: Callable[[str], bool]
) -> RawTable | None:
    """Arrow's parallel reader, for a file whose rows are all alike. None for any other."""
    width = len(layout.names)
    fields = [str(position) for position in range(max(width, len(layout.body[0].cells)))]
    mark = "," if layout.decimal == "," else "."
    typed = {
        field: kind
        for field, name in zip(fields, layout.names, strict=False)
        if not keep_text(name) and (kind := _number_type(layout, int(field), mark))
    }
    fractions = {field: kind for field, kind in typed.items() if kind == pa.float64()}
    # Far down, a fraction among whole numbers fails the first, and a stray word the second.
    for types, _ in groupby([typed, fractions, {}]):  # equal ones would fail alike
        try:
            with pa.input_stream(source, compression=None) as stream:
                read = pyarrow.csv.read_csv(
                    stream,
                    pyarrow.csv.ReadOptions(
                        skip_rows=layout.body[0].line - 1,
                        column_names=fields,
                        encoding=encoding,
                        block_size=2**22,
                    ),
                    pyarrow.csv.ParseOptions(
                        delimiter=separator, newlines_in_values=True, ignore_empty_lines=False
                    ),
                    pyarrow.csv.ConvertOptions(
                        column_types=dict.fromkeys(fields, pa.string()) | types,
                        null_values=MISSING_WORDS,
                        decimal_point=mark,
                    ),
                )
            break
        except pa.ArrowInvalid as error:
            if "conversion error" not in str(error):
                return None
    else:
        return None
    if any(matches(extra, r"\S").any() for extra in read.columns[width:]):
        return None
    columns = [
        cells.cast(pa.float64(), safe=False) if cells.type == pa.int64() else cells
        for cells in read.columns
    ]
    spans = np.ones(len(read), np.int64)
    for cells in filter(is_text, columns):
        spans += to_numpy(pc.count_substring(cells, "\n"))
    lines = layout.body[0].line + np.cumsum(spans) - spans
    return RawTable.of(layout.names, columns[:width], lines, layout.decimal)


def _number_type(layout: Layout, position: int, mark: str) -> pa.DataType | None:
    """The type that Arrow may give a column, if its first rows leave no doubt about a spelling."""
    cells = {cell.strip() for row in layout.body for cell in row.cells[position : position + 1]}
    cells.difference_update(MISSING_WORDS)
    # Codes with leading zeros, or too long for a double, keep their spelling.
    plain = re.compile(rf"[+-]?(?!0\d|\d{{16}})\d*[{mark}]?\d*([eE][+-]?\d+)?")
    if not cells or not all(map(plain.fullmatch, cells)):
        return None
    marked = [cell for cell in cells if not cell.lstrip("-").isdigit()]
    if not marked:
        return pa.int64()
    return None if all(re.match(EITHER, cell) for cell in marked) else pa.float64()


def _drop_empty_lines(table: RawTable, lines: Iterator[str], separator: str) -> None:
    empty = table.empty_rows()
    if len(table.columns) == 1:  # there, an empty line among the others is a missing value
        empty &= np.logical_and.accumulate(empty[::-1])[::-1]
    elif suspects := set(table.lines[empty].tolist()):
        # Arrow reads a row of NA like an empty one, so the text decides.
        numbered = enumerate(islice(lines, max(suspects)), 1)
        blank = f'{separator}" \t\r\n\xa0'
        empty &= np.isin(
            table.lines, [n for n, line in numbered if n in suspects and not line.strip(blank)]
        )
    table.keep(~empty)


def _refuse_open_quotes(table: RawTable, layout: Layout, separator: str) -> None:
    """A quote that is never closed swallows the following rows into one cell."""

    def shape(cells: list[str]) -> list[bool]:
        return [bool(valid_marks(cell.strip())) for cell in cells]

    shapes = [shape(row.cells) for row in layout.body]
    # Prose can have as many commas as a row, but rarely numbers in the same places.
    needed = 1 if any(map(any, shapes)) else 3
    for name, cells in table.columns.items():
        if not is_text(cells) or len(table.columns) == 1:
            continue
        for row in np.flatnonzero(to_mask(pc.match_substring(cells, "\n"))).tolist():
            inner = cells[row].as_py().splitlines()[1:]
            if sum(shape(line.split(separator)) in shapes for line in inner[:100]) >= needed:
                raise NearlineError(
                    f"line {table.lines[row]} opens a quote in column {name!r} that runs over the "
                    "following rows. Close or remove that quote."
                )
