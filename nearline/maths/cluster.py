"""Sending blocks of work to Dask workers."""

import atexit
import hashlib
import logging
import uuid
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError
from functools import cache
from pathlib import Path
from typing import Any

from nearline.core.errors import NearlineError, listing
from nearline.core.progress import working
from nearline.maths.parallel import Block, Result, Shared, blas_libraries

try:
    import distributed
except ImportError:
    raise NearlineError(
        "NEARLINE_SCHEDULER is set, but Dask is not installed. "
        "Run `pip install 'dask[distributed]'`, or unset the variable."
    ) from None

PATIENCE_SECONDS = 10
_START_WORKERS = "Start `dask worker` from the project's folder, with PYTHONPATH=. set."


@cache
def code_fingerprint() -> str:
    """A checksum of the code that workers run."""
    sources = sorted(Path(__file__).parent.rglob("*.py"))
    return hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()


def _run_block(fingerprint: str, work: Callable[[Any, Any], Any], shared: Any, block: Any) -> Any:
    if fingerprint != code_fingerprint():  # a worker that joined after the first check
        raise NearlineError(f"a Dask worker runs other nearline code. {_START_WORKERS}")
    blas_libraries().limit(limits=1)
    return work(shared, block)


class Cluster:
    def __init__(self, address: str) -> None:
        self._address = address
        self._sent: tuple[Any, Any] = (None, None)
        # Dask logs tracebacks for failures that the messages below explain.
        logging.getLogger("distributed").setLevel(logging.CRITICAL)
        try:
            self._client: Any = distributed.Client(
                address, timeout=PATIENCE_SECONDS, set_as_default=False
            )
        except (OSError, ValueError):
            raise NearlineError(
                f"no Dask scheduler answers at NEARLINE_SCHEDULER={address}. "
                "Start `dask scheduler`, correct the address (tcp://host:port), or unset it."
            ) from None
        atexit.register(self._client.close)
        self._require_workers()
        self._require_same_code()

    def map(
        self, work: Callable[[Shared, Block], Result], shared: Shared, blocks: Sequence[Block]
    ) -> list[Result]:
        futures: list[Any] = []
        try:
            if self._sent[0] is not shared:
                self._require_workers()
                # Every worker gets a copy, so losing one worker loses nothing.
                self._sent = shared, self._client.scatter([shared], broadcast=True, hash=False)[0]
            for block in blocks:
                arguments = code_fingerprint(), work, self._sent[1], block
                key = f"nearline-{uuid.uuid4().hex}"
                futures.append(self._client.submit(_run_block, *arguments, key=key))
            with working("blocks", len(futures)) as task:
                while (done := sum(future.done() for future in futures)) < len(futures):
                    task.done = done
                    try:
                        with self._client.as_current():
                            distributed.wait(futures, timeout=1)
                    except TimeoutError:
                        self._require_workers()
            return list(self._client.gather(futures))
        except (OSError, CancelledError, RuntimeError, distributed.KilledWorker) as error:
            raise NearlineError(
                f"the Dask cluster at {self._address} lost the work ({type(error).__name__}). "
                "Check that its scheduler and workers are running, and run again."
            ) from None

    def _require_workers(self) -> None:
        try:
            self._client.wait_for_workers(1, timeout=PATIENCE_SECONDS)
        except TimeoutError:
            raise NearlineError(
                f"the Dask cluster at {self._address} has no workers. {_START_WORKERS}"
            ) from None

    def _require_same_code(self) -> None:
        # A local function travels by value, so it also runs where nearline is missing.
        def fingerprint_there() -> str:
            from nearline.maths import cluster

            return cluster.code_fingerprint()

        found = self._client.run(fingerprint_there, on_error="return")
        if others := [
            worker
            for worker, answer in found.items()
            if answer != code_fingerprint() and not isinstance(answer, OSError)  # one that died
        ]:
            raise NearlineError(
                f"these Dask workers lack nearline or run other nearline code: {listing(others)}. "
                f"Stop them. {_START_WORKERS}"
            )


@cache
def connect(address: str) -> Cluster:
    return Cluster(address)
