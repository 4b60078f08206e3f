"""CSV, TSV and whitespace-separated text."""

import codecs
import io
import re
from itertools import islice, zip_longest
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from nearline.arrays import Array
from nearline.errors import NearlineError
from nearline.tables.cells import SAMPLE_ROWS, Cells, Request
from nearline.tables.formats.collect import collect, laid_out
from nearline.tables.formats.dialect import TextFile, find_encoding, open_text
from nearline.tables.formats.layout import Layout, find_layout
from nearline.tables.formats.quotes import QuoteCheck
from nearline.tables.plain import CODE_DIGITS, are_integers, are_measurements, plain_mark
from nearline.tables.values.missing import MISSING_WORDS
from nearline.tables.values.texts import is_text, matches


def read_delimited(path: Path, request: Request) -> Cells:
    encoding = request.settings.encoding or find_encoding(path)
    try:
        "".encode(encoding)
    except LookupError:
        raise NearlineError(
            f"data.encoding: there is no text encoding {encoding!r}. Use a name that Python "
            "knows, such as cp1252 or cp932."
        ) from None
    encoding = codecs.lookup(encoding).name
    cells = _read(open_text(path, encoding, request), request)
    if encoding == "cp1252" and not request.settings.encoding:
        cells.notes.append("Read as Windows-1252. If letters look wrong, set data.encoding.")
    return cells


def _read(file: TextFile, request: Request) -> Cells:
    head = list(islice(file.lines(), file.preamble + SAMPLE_ROWS))
    quoted = {number for number, line in enumerate(head, 1) if line.startswith('"')}
    layout = find_layout(list(islice(file.rows(), SAMPLE_ROWS)), request, quoted)
    layout.title_rows += file.preamble
    quotes = QuoteCheck(layout, file.separator)
    # Arrow takes a quote after a space for part of the text.
    padded_quote = re.compile(rf'(^|{re.escape(file.separator)}) +"')
    is_padded = any(padded_quote.search(line) for line in head if '"' in line)
    if not is_padded and (cells := _read_regular(file, layout, request)):
        quotes.check_table(cells.table)
        return cells
    return collect(quotes.checked_rows(file.rows()), layout)


def _read_regular(file: TextFile, layout: Layout, request: Request) -> Cells | None:
    """Arrow's parallel reader, for a file whose rows are all alike. None for any other."""
    width = len(layout.names)
    columns = _read_columns(file, layout, _number_types(file, layout, request))
    if columns is None:
        return None
    if any(matches(extra, r"\S").any() for extra in columns[width:]):
        return None
    del columns[width:]
    spans = np.ones(len(columns[0]), np.int64)
    if file.has_quotes:  # only then can a cell span lines
        spans += sum(_line_breaks(column) for column in columns)
    cells = laid_out(layout, columns, layout.body[0].line + np.cumsum(spans) - spans)
    if (empty := _empty_rows(cells, file)).any():
        cells.keep(~empty)
    return cells


def _line_breaks(column: pa.ChunkedArray) -> Array | int:
    return np.asarray(pc.count_substring(column, "\n")) if column.type == pa.large_string() else 0


def _number_types(file: TextFile, layout: Layout, request: Request) -> dict[str, pa.DataType]:
    """By position, the columns that Arrow may convert, as no number far down can be a label."""
    fractions, integers = [], []
    by_column = zip_longest(*(row.cells for row in layout.body), fillvalue="")
    for position, (name, cells) in enumerate(zip(layout.names, by_column, strict=False)):
        if request.keeps_text(name):
            continue
        if are_measurements(set(cells), plain_mark(layout.marks)):
            fractions.append(str(position))
        elif are_integers(set(cells)):
            integers.append(str(position))
    if integers and file.may_hold(rf'(^|[{re.escape(file.separator)}\s"])-?({CODE_DIGITS})'):
        integers = []
    return dict.fromkeys(fractions, pa.float64()) | dict.fromkeys(integers, pa.int64())


def _read_columns(
    file: TextFile, layout: Layout, numbers: dict[str, pa.DataType]
) -> list[pa.ChunkedArray] | None:
    source, encoding = str(file.path), file.encoding
    if not file.is_plain:
        text = io.BytesIO()
        text.writelines(map(str.encode, file.lines()))
        source, encoding = pa.py_buffer(text.getbuffer()), "utf-8"
    fields = [str(at) for at in range(max(len(layout.names), len(layout.body[0].cells)))]
    reading = pyarrow.csv.ReadOptions(
        skip_rows=layout.body[0].line - 1, column_names=fields, encoding=encoding, block_size=2**22
    )
    parsing = pyarrow.csv.ParseOptions(
        delimiter=file.separator, newlines_in_values=file.has_quotes, ignore_empty_lines=False
    )
    converting = pyarrow.csv.ConvertOptions(
        # The text type of pandas, which then needs no copy.
        column_types=dict.fromkeys(fields, pa.large_string()) | numbers,
        null_values=MISSING_WORDS,
        decimal_point=plain_mark(layout.marks),
    )
    try:
        with pa.input_stream(source, compression=None) as stream:
            return list(pyarrow.csv.read_csv(stream, reading, parsing, converting).columns)
    except pa.ArrowInvalid as error:
        if numbers and "conversion error" in str(error):  # a word among numbers, far down
            return _read_columns(file, layout, numbers={})
        return None


def _empty_rows(cells: Cells, file: TextFile) -> Array:
    empty = np.ones(len(cells.table), bool)
    for _, column in cells.table.items():
        empty &= matches(pa.array(column), r"^[\s\pZ]*$") if is_text(column) else column.isna()
        if not empty.any():
            return empty
    if cells.table.shape[1] == 1:  # there, an empty line among the others is a missing value
        return np.arange(len(empty)) > int(np.flatnonzero(~empty).max(initial=-1))
    # Arrow reads a row of NA like an empty one, so the text decides.
    suspects, blank = set(cells.table.index[empty]), f'{file.separator}" \t\r\n\xa0'
    lines = enumerate(islice(file.lines(), max(suspects)), 1)
    found = [number for number, line in lines if number in suspects and not line.strip(blank)]
    return np.asarray(cells.table.index.isin(found))
