"""Reading a table, whatever its format. The first bytes decide, not the file's name."""

import re
import tempfile
from collections.abc import Callable
from pathlib import Path

from nearline.errors import NearlineError
from nearline.limits import MAX_FILE_BYTES, require_within
from nearline.tables.cells import SKIPPED, Cells, Request
from nearline.tables.formats.delimited import read_delimited
from nearline.tables.formats.json_lines import read_json_lines
from nearline.tables.formats.packed import first_bytes, unpacked
from nearline.tables.formats.typed import read_feather, read_parquet, read_stata
from nearline.tables.formats.workbook import read_workbook

Reader = Callable[[Path, Request], Cells]

# How a file starts, and its reader. Any other file is delimited text.
FORMATS: dict[bytes, Reader] = {
    rb"PAR1": read_parquet,
    rb"ARROW1\0\0": read_feather,
    rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01": read_stata,
    rb'(\xef\xbb\xbf)?((#|//).*\n)*\s*(\[\s*)?\{\s*"': read_json_lines,
    rb"PK\x03\x04|\xd0\xcf\x11\xe0": read_workbook,
}


def read_cells(path: Path, request: Request) -> Cells:
    if not path.exists():
        raise NearlineError(
            f"there is no file {path}. Correct the path, or run `dvc pull` if DVC tracks it."
        )
    try:
        cells = read_parquet(path, request) if path.is_dir() else _read_file(path, request)
        cells.drop(request.settings.skip_lines, SKIPPED)
        if cells.table.empty:
            raise NearlineError("the table has no rows. Save it again.")
    except NearlineError as error:
        raise NearlineError(f"{path}: {error}") from None
    except UnicodeError as error:
        raise NearlineError(
            f"{path}: it cannot be read as text ({error}). Save it as CSV in UTF-8, "
            "or set data.encoding, for example to cp1252 or cp932."
        ) from None
    cells.path = str(path)
    return cells


def _read_file(path: Path, request: Request) -> Cells:
    require_within(path.stat().st_size, MAX_FILE_BYTES, "bytes", "Use a sample of the rows.")
    with tempfile.TemporaryDirectory() as scratch:
        plain = unpacked(path, Path(scratch) / "table")
        start = first_bytes(plain)
        readers = (reader for pattern, reader in FORMATS.items() if re.match(pattern, start))
        return next(readers, read_delimited)(plain, request)
