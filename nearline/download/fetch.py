"""Putting a file in place: from its URL, or from a local copy that has the same checksum."""

import hashlib
import os
from collections.abc import Iterable
from pathlib import Path

from nearline.download.transfer import DownloadError, public_url, transfer
from nearline.errors import NearlineError
from nearline.settings.params import DownloadSettings
from nearline.system.files import atomic_write, digest_of

BUNDLED = Path(__file__).with_name("bundled")


def fetch(source: DownloadSettings, key: str) -> str:
    """Put the file at `source.path`, and say where it came from. `key` names the setting."""
    path, expected = Path(source.path), source.sha256 and source.sha256.lower()
    if expected and path.is_file() and digest_of(path) == expected:
        return f"{path} is already here, with the right checksum."

    def save(chunks: Iterable[bytes]) -> None:
        digest = hashlib.sha256()
        with atomic_write(path) as file:
            for chunk in chunks:
                file.write(chunk)
                digest.update(chunk)
            if expected and digest.hexdigest() != expected:
                raise DownloadError(
                    f"{public_url(source.url)} gave a file with another checksum",
                    f"Check the URL. If the new file is the one you want, update {key}.sha256.\n"
                    f"  expected {expected}\n  found    {digest.hexdigest()}",
                )
            _set_aside(path, digest.hexdigest())

    try:
        if os.environ.get("NEARLINE_OFFLINE", "0") not in ("", "0"):
            raise DownloadError(
                "NEARLINE_OFFLINE is set",
                f"Unset it, or put the file at {path} and pin its sha256.",
            )
        transfer(source, save)
    except DownloadError as error:
        copy = _bundled_copy(expected)
        if copy is None:
            raise NearlineError(f"{key}: {error.problem}. {error.remedy}") from None
        save([copy.read_bytes()])
        said = f"{error.problem}, so {path} is nearline's bundled copy, with the pinned checksum."
    else:
        said = f"Downloaded {path}."
        if not expected:
            said += f" To pin it, set {key}.sha256: {digest_of(path)}"
    if _previous(path).exists():
        said += f"\nA different earlier file is kept as {_previous(path)}."
    return said


def _bundled_copy(checksum: str | None) -> Path | None:
    return next((copy for copy in BUNDLED.glob("*.data") if digest_of(copy) == checksum), None)


def _set_aside(path: Path, incoming_checksum: str) -> None:
    """The file in place may hold the user's corrections."""
    if path.is_file() and digest_of(path) != incoming_checksum:
        path.replace(_previous(path))


def _previous(path: Path) -> Path:
    return path.with_name(f"{path.name}.previous")
