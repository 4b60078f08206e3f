"""Reading a table, whatever its format. The first bytes decide, not the file's name."""

import gzip
import tempfile
import zlib
from collections.abc import Callable, Sequence
from pathlib import Path

from nearline.errors import NearlineError, counted
from nearline.limits import MAX_FILE_BYTES, MAX_UNPACKED_BYTES, require_within
from nearline.settings.params import ReadSettings
from nearline.tables.delimited import read_delimited
from nearline.tables.raw import RawTable


def read_table(
    path: Path, settings: ReadSettings, wanted: Sequence[str], keep_text: Callable[[str], bool]
) -> RawTable:
    """`wanted` are columns that the table should have; `keep_text` picks those kept as spelt."""
    if not path.is_file():
        raise NearlineError(
            f"there is no file {path}. Correct the path, or run `dvc pull` if DVC tracks it."
        )
    try:
        require_within(path.stat().st_size, MAX_FILE_BYTES, "bytes", "Use a sample of the rows.")
        with tempfile.TemporaryDirectory() as scratch:
            plain = _unpack(path, Path(scratch)) if _start(path)[:2] == b"\x1f\x8b" else path
            table = _read(plain, settings, wanted, keep_text)
        if not len(table.lines):
            raise NearlineError("the table has no rows. Save it again.")
    except NearlineError as error:
        raise NearlineError(f"{path}: {error}") from None
    table.source = str(path)
    return table


def _start(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(4)


def _read(
    path: Path, settings: ReadSettings, wanted: Sequence[str], keep_text: Callable[[str], bool]
) -> RawTable:
    start = _start(path)
    if start == b"PAR1":
        from nearline.tables.parquet import read_parquet

        return read_parquet(path, settings)
    if start == b"\xd0\xcf\x11\xe0":
        raise NearlineError("it is an old .xls file or has a password. Save it as xlsx or CSV.")
    if start == b"PK\x03\x04":
        from nearline.tables.workbook import read_workbook

        table, layout = read_workbook(path, settings, wanted)
    else:
        table, layout = read_delimited(path, settings, wanted, keep_text)
    if layout.title_rows:
        table.notes.append(f"Skipped {counted(layout.title_rows, 'title line')} above the table.")
    return table


def _unpack(path: Path, scratch: Path) -> Path:
    unpacked = scratch / "table"
    try:
        with gzip.open(path) as source, unpacked.open("wb") as target:
            while chunk := source.read(2**22):
                target.write(chunk)
                remedy = "Unpack it first."
                require_within(target.tell(), MAX_UNPACKED_BYTES, "bytes when unpacked", remedy)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise NearlineError(f"the gzip file is damaged ({error}). Fetch it again.") from None
    return unpacked
