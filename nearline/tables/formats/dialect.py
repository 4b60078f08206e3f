"""How a text file is written: its encoding, its separator and its quotes."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import islice, takewhile
from pathlib import Path

import chardet
import pyarrow as pa

from nearline.errors import NearlineError
from nearline.tables.cells import SAMPLE_ROWS, Request
from nearline.tables.formats.layout import MAX_TITLE_ROWS
from nearline.tables.formats.row import REMARK, Row, without_remarks
from nearline.tables.values.decimals import is_number
from nearline.tables.values.texts import matches

WHITESPACE = " "
_SEPARATORS = (",", "\t", ";", "|", WHITESPACE)
_LONGEST_LINE = 2**24
_BLOCK_BYTES = 2**20
# Among all encodings, a table with one accent is often taken for Chinese or Icelandic.
_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")
_HEADER_DEPTH = 5  # a header behind # is among the last comments above the table
# In plain CSV, a quote after a backslash ends its cell or is doubled.
_ESCAPED_QUOTE = re.compile(r'"[^"]*(?<!\\)\\"(?![",;|\t\r\n]|$)')


@dataclass
class TextFile:
    path: Path
    encoding: str
    separator: str = ","
    skipped: set[int] = field(default_factory=set)
    preamble: int = 0  # comment lines at the top that are too far up to be the header
    has_quotes: bool = True
    has_backslashes: bool = False  # whether it writes a quote inside a cell as \"

    @property
    def is_plain(self) -> bool:
        """Whether `lines` gives the file as it is."""
        return not (self.skipped or self.has_backslashes or self.separator == WHITESPACE)

    def lines(self) -> Iterator[str]:
        """The lines as plain CSV, with the skipped ones left empty so that none is renumbered."""
        is_plain = self.is_plain
        with self.path.open(encoding=self.encoding, newline="") as file:
            for number, line in enumerate(iter(lambda: file.readline(_LONGEST_LINE), ""), 1):
                if len(line) == _LONGEST_LINE:
                    raise NearlineError(
                        "it has a line of over 16 million characters. Save it as CSV."
                    )
                line = line.removeprefix("\ufeff")
                yield line if is_plain else self._as_plain(number, line)

    def _as_plain(self, number: int, line: str) -> str:
        if number in self.skipped:
            return "\n"
        if self.has_backslashes:
            line = re.sub(r'\\([\\"])', lambda found: '""' if found[1] == '"' else "\\", line)
        return " ".join(line.split()) + "\n" if self.separator == WHITESPACE else line

    def may_hold(self, pattern: str) -> bool:
        """A quick search of the bytes, for a pattern of ASCII."""
        if self.encoding.startswith(("utf-16", "utf-32")):
            return True
        return any(matches(pa.array([block]), pattern)[0] for block in _blocks(self.path))

    def rows(self, lines: int | None = None) -> Iterator[Row]:
        """The rows that are not empty, in all lines or the first ones."""
        csv.field_size_limit(_LONGEST_LINE)
        text = islice(islice(self.lines(), self.preamble, None), lines)
        reader = csv.reader(text, delimiter=self.separator, skipinitialspace=True)
        line = self.preamble + 1
        try:
            for cells in reader:
                if any(map(str.strip, cells)):
                    yield Row(line, cells)
                line = self.preamble + reader.line_num + 1
        except csv.Error as error:
            raise NearlineError(
                f"line {line} cannot be read ({error}). Check its quotes."
            ) from None


def _blocks(path: Path) -> Iterator[bytes]:
    """Each ends with a line, so that no letter is cut in two."""
    with path.open("rb") as file:
        while block := file.read(_BLOCK_BYTES):
            yield block + file.readline(_LONGEST_LINE)


def _has_byte(path: Path, byte: bytes) -> bool:
    return any(byte in block for block in _blocks(path))


def find_encoding(path: Path) -> str:
    """Judged where the file first leaves ASCII, however far down that is."""
    telling = (block for block in _blocks(path) if not block.isascii() or b"\0" in block)
    sample = next(telling, b"")
    found = chardet.detect(sample, max_bytes=len(sample) + 1, include_encodings=_ENCODINGS)
    return "utf-8" if found["encoding"] in (None, "ascii") else str(found["encoding"])


def open_text(path: Path, encoding: str, request: Request) -> TextFile:
    file = TextFile(path, encoding, skipped=set(request.settings.skip_lines))
    comments = sum(1 for _ in takewhile(REMARK.match, file.lines()))
    file.preamble = max(0, comments - _HEADER_DEPTH)
    file.has_quotes = _has_byte(path, b'"')
    if file.has_quotes and _has_byte(path, b"\\"):
        suspects = (line for line in file.lines() if '\\"' in line)
        file.has_backslashes = any(map(_ESCAPED_QUOTE.search, suspects))
    return replace(file, separator=_find_separator(file, request))


def _find_separator(file: TextFile, request: Request) -> str:
    given = request.settings.separator
    if given != "auto":
        return {"whitespace": WHITESPACE, "tab": "\t"}.get(given, given)
    if declared := re.fullmatch(r'"?sep=([ -~\t])"?\s*', next(file.lines(), "")):
        return declared[1]
    samples = {
        separator: list(replace(file, separator=separator).rows(SAMPLE_ROWS))
        for separator in _SEPARATORS
    }
    widths = {separator: _usual_width(rows) for separator, rows in samples.items()}
    candidates = [
        separator for separator in _SEPARATORS if widths[separator] > 1 or separator == ","
    ]
    if widths[WHITESPACE] == widths["\t"] > 1:
        candidates.remove(WHITESPACE)  # spaces also occur inside cells
    return max(candidates, key=lambda one: _merit(samples[one], widths[one], request))


def _usual_width(rows: list[Row]) -> int:
    counts = Counter(len(row.cells) for row in without_remarks(rows))
    return max(counts, key=lambda width: (counts[width], width), default=1)


def _merit(rows: list[Row], width: int, request: Request) -> tuple[bool, bool, int, float]:
    """First whether a separator gives the wanted columns, then how regular and numeric they are."""
    has_names = width == len(request.settings.columns or []) or any(
        (len(row.cells) > 1) == (width > 1) and row.names_found(request.wanted)
        for row in rows[:MAX_TITLE_ROWS]
    )
    regular = [row.cells for row in without_remarks(rows) if len(row.cells) == width]
    corner = [cell for cells in regular[-20:] for cell in cells[:50] if cell.strip()]
    numeric = sum(map(is_number, corner)) / max(1, len(corner))
    return has_names, width > 1, len(regular), numeric
