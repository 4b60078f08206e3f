"""Asking a server for a file, with retries."""

import math
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from nearline.errors import NearlineError, counted
from nearline.limits import MAX_FILE_BYTES
from nearline.settings.params import DownloadSettings
from nearline.system.progress import with_progress

if TYPE_CHECKING:
    from requests import Response

Receiver = Callable[[Iterable[bytes]], None]
LONGEST_WAIT_SECONDS = 30
_TEMPORARY_STATUSES = (408, 429, 500, 502, 503, 504)
_CHUNK_BYTES = 2**16


class DownloadError(Exception):
    """The file could not be had from its URL."""

    def __init__(self, problem: str, remedy: str = "Check the URL.") -> None:
        self.problem, self.remedy = problem, remedy


class _TemporaryError(Exception):
    """A failure that another try may not meet."""

    def __init__(self, problem: str, response: "Response | None" = None) -> None:
        self.problem, self.response = problem, response


def public_url(url: str) -> str:
    """The URL without a password or a query, which may hold a token."""
    try:
        parts = urlsplit(url)
    except ValueError as error:
        raise NearlineError(f"the URL is malformed ({error}). Correct it.") from None
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"


def transfer(source: DownloadSettings, receive: Receiver) -> None:
    """Hand the file to `receive`, from its start on each try."""
    from urllib3 import Retry, exceptions  # a run that has its table skips these imports

    # Mounted on a session, Retry would not cover a file that is cut off half way.
    retry = Retry(
        source.retries,
        backoff_factor=0.25,
        backoff_max=LONGEST_WAIT_SECONDS,
        retry_after_max=LONGEST_WAIT_SECONDS,
    )
    while True:
        try:
            return _try_once(source, receive)
        except _TemporaryError as failure:
            if not retry.total:
                raise DownloadError(
                    f"{failure.problem} in {counted(source.retries + 1, 'attempt')}",
                    "Check the network and the URL, try later, or raise its timeout or retries.",
                ) from None
            retry = retry.increment()
            with suppress(exceptions.InvalidHeader):  # an unreadable Retry-After asks for nothing
                retry.sleep(None if failure.response is None else failure.response.raw)


def _try_once(source: DownloadSettings, receive: Receiver) -> None:
    import requests
    from urllib3 import exceptions

    url, as_stored = public_url(source.url), {"Accept-Encoding": "identity"}
    try:
        with requests.get(
            source.url, headers=as_stored, stream=True, timeout=source.timeout
        ) as response:
            answer = f"{url} answered {response.status_code} {response.reason}"
            if response.status_code in _TEMPORARY_STATUSES:
                raise _TemporaryError(answer, response)
            if response.status_code != requests.codes.ok:
                raise DownloadError(answer)
            receive(_chunks(response, source))
    except requests.exceptions.SSLError:
        raise DownloadError(f"{url} has a certificate that cannot be verified") from None
    except requests.Timeout:
        raise _TemporaryError(f"{url} did not answer within {source.timeout:g} s") from None
    except requests.ConnectionError:
        raise _TemporaryError(f"{url} could not be reached") from None
    except (exceptions.ProtocolError, exceptions.ReadTimeoutError, exceptions.SSLError):
        raise _TemporaryError(f"{url} stalled or cut the file off") from None
    except (requests.RequestException, exceptions.HTTPError) as error:
        raise DownloadError(f"{url} cannot be fetched ({type(error).__name__})") from None


def _chunks(response: "Response", source: DownloadSettings) -> Iterator[bytes]:
    """The file as it was published."""
    # Some servers mark a .gz file as compressed for the journey, though it was stored that way.
    names = (source.path, public_url(source.url), public_url(response.url))
    is_gzip_file = any(name.lower().endswith(".gz") for name in names)
    stream = response.raw.stream(_CHUNK_BYTES, decode_content=not is_gzip_file)
    announced, received = response.raw.length_remaining or 0, 0
    _require_within_limit(announced, source)
    for chunk in with_progress(stream, "downloading", math.ceil(announced / _CHUNK_BYTES)):
        received += len(chunk)
        _require_within_limit(received, source)
        yield chunk


def _require_within_limit(size: int, source: DownloadSettings) -> None:
    if size > MAX_FILE_BYTES:
        raise DownloadError(
            f"{public_url(source.url)} is over the limit of {MAX_FILE_BYTES:,} bytes",
            "Use a sample.",
        )
