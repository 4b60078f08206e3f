"""Downloading a file, or taking a local copy that has the same checksum."""

import hashlib
import os
import time
from collections.abc import Iterable
from pathlib import Path
from urllib.parse import urlsplit

from nearline.errors import NearlineError
from nearline.limits import MAX_FILE_BYTES, require_within
from nearline.settings.params import DownloadSettings
from nearline.system.files import atomic_write, digest_of, write_bytes
from nearline.system.progress import working

BUNDLED = Path(__file__).with_name("bundled")
_RETRY_STATUSES = (408, 429, 500, 502, 503, 504)


class UnreachableError(NearlineError):
    """The host gave no answer."""


def fetch(source: DownloadSettings, key: str) -> str:
    """Put the file at `source.path`, and say where it came from."""
    path, expected = Path(source.path), source.sha256 and source.sha256.lower()
    if expected and path.is_file() and digest_of(path) == expected:
        return f"{path} is already here, with the right checksum."
    if os.environ.get("NEARLINE_OFFLINE", "0") not in ("", "0"):
        obstacle = "NEARLINE_OFFLINE is set"
        remedy = f"Unset it, or put the file at {path} and pin its sha256."
    else:
        try:
            found = _download(source, expected, key)
        except UnreachableError as error:
            obstacle, remedy = str(error), "Check the network and the URL."
        else:
            pin = "" if expected else f" To pin it, set {key}.sha256: {found}"
            return f"Downloaded {path}.{_previous_note(path)}{pin}"
    for copy in sorted(BUNDLED.glob("*.data")):
        if digest_of(copy) == expected:
            _set_aside(path, expected)
            write_bytes(path, copy.read_bytes())
            same = f"{obstacle}, so {path} is nearline's bundled copy, which has the same checksum."
            return same + _previous_note(path)
    raise NearlineError(f"{key}: {obstacle}, and no local copy has this checksum. {remedy}")


def public_url(url: str) -> str:
    """The URL without a password or a query, which may hold a token."""
    try:
        parts = urlsplit(url)
    except ValueError as error:
        raise NearlineError(f"the URL is malformed ({error}). Correct it.") from None
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"


def _download(source: DownloadSettings, expected: str | None, key: str) -> str:
    import requests

    url, answered = public_url(source.url), False
    for attempt in range(source.retries + 1):
        time.sleep(min(0.25 * (2**attempt - 1), 5))
        try:
            with requests.get(source.url, stream=True, timeout=source.timeout) as response:
                answered = True
                problem = f"answered {response.status_code} {response.reason}"
                if response.status_code in _RETRY_STATUSES:
                    continue
                if response.status_code != 200:
                    raise NearlineError(f"{key}: {url} {problem}. Check the URL.")
                size = response.headers.get("Content-Length", "")
                chunks = response.iter_content(2**16)
                return _save(chunks, int(size) if size.isdigit() else None, source, expected, key)
        except requests.Timeout:
            problem = f"timed out after {source.timeout:g} s"
        except requests.exceptions.SSLError:
            problem = "has a certificate that cannot be verified"
        except (requests.ConnectionError, requests.exceptions.ChunkedEncodingError):
            problem = "stalled or cut the file off" if answered else "cannot be reached"
        except requests.RequestException as error:
            raise NearlineError(
                f"{key}: {url} cannot be fetched ({type(error).__name__}). Check the URL."
            ) from None
    if not answered:
        raise UnreachableError(f"{url} {problem}")
    raise NearlineError(
        f"{key}: {url} {problem}, in {source.retries + 1} tries. "
        f"Try again later, or raise {key}.timeout or {key}.retries."
    )


def _save(
    chunks: Iterable[bytes],
    size: int | None,
    source: DownloadSettings,
    expected: str | None,
    key: str,
) -> str:
    digest = hashlib.sha256()
    with atomic_write(Path(source.path)) as file, working("downloading", size) as task:
        for chunk in chunks:
            task.done += file.write(chunk)
            digest.update(chunk)
            require_within(
                max(task.done, size or 0), MAX_FILE_BYTES, f"{key}: bytes", "Use a sample."
            )
        if expected and digest.hexdigest() != expected:
            raise NearlineError(
                f"{key}: the file at {public_url(source.url)} has another checksum.\n"
                f"  expected {expected}\n  found    {digest.hexdigest()}\n"
                f"Check the URL. If the new file is the one you want, update {key}.sha256."
            )
        _set_aside(Path(source.path), digest.hexdigest())
    return digest.hexdigest()


def _set_aside(path: Path, incoming: str | None) -> None:
    """The file in place may hold the user's corrections."""
    if path.is_file() and digest_of(path) != incoming:
        path.replace(f"{path}.previous")


def _previous_note(path: Path) -> str:
    kept = Path(f"{path}.previous")
    return f" A different earlier file is kept as {kept}." if kept.exists() else ""
