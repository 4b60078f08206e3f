"""Compressed files, and zip archives of one table."""

import bz2
import gzip
import lzma
import re
import zipfile
import zlib
from collections.abc import Callable
from pathlib import Path, PurePosixPath
from typing import Any

from nearline.errors import NearlineError, listing
from nearline.limits import MAX_UNPACKED_BYTES, require_within

_WORKBOOK_PARTS = {"[Content_Types].xml", "xl/workbook.xml", "content.xml"}
_NO_TABLE = re.compile(r"^(\.|readme|licen[cs]e)|\.(md|pdf|html?|docx?|names)$", re.IGNORECASE)
_TAR_MARK_AT = 257
_DAMAGE = (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, RuntimeError)


def _open_only_table(path: Path) -> Any:
    """None for a workbook, which is a zip archive too."""
    with zipfile.ZipFile(path) as archive:
        if _WORKBOOK_PARTS.intersection(archive.namelist()):
            return None
        files = [member.filename for member in archive.infolist() if not member.is_dir()]
        tables = [name for name in files if not _NO_TABLE.search(PurePosixPath(name).name)]
        if len(tables) != 1:
            raise NearlineError(
                f"the zip archive must hold one table, and holds {listing(files) or 'nothing'}. "
                "Unpack it, and name the table itself."
            )
        return archive.open(tables[0])


# Each packing's name, how its files start, and what opens one.
PACKINGS: dict[str, tuple[bytes, Callable[[Path], Any]]] = {
    "gzip": (rb"\x1f\x8b", gzip.open),
    "bz2": (rb"BZh[1-9](1AY&SY|\x17rE8P)", bz2.open),
    "xz": (rb"\xfd7zXZ\0", lzma.open),
    "zip": (rb"PK(\x03\x04|\x05\x06)", _open_only_table),
}


def unpacked(path: Path, scratch: Path) -> Path:
    """The file itself, or `scratch` after unpacking it there."""
    start = first_bytes(path)
    for name, (pattern, opener) in PACKINGS.items():
        if not re.match(pattern, start):
            continue
        try:
            if (source := opener(path)) is None:
                return path
            with source:
                _copy(source, scratch)
        except _DAMAGE as error:
            raise NearlineError(
                f"the {name} file is damaged or cannot be unpacked ({error}). "
                "Fetch it again, or unpack it yourself."
            ) from None
        if first_bytes(scratch).startswith(b"ustar", _TAR_MARK_AT):
            raise NearlineError("it is a tar archive. Unpack it, and name the table itself.")
        return scratch
    return path


def first_bytes(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(512)


def _copy(source: Any, path: Path) -> None:
    with path.open("wb") as target:
        while chunk := source.read(2**22):
            target.write(chunk)
            remedy = "Unpack it first."
            require_within(target.tell(), MAX_UNPACKED_BYTES, "bytes when unpacked", remedy)
