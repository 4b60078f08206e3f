"""Sending blocks of work to Dask workers."""

import atexit
import hashlib
import logging
import pickle
import uuid
import warnings
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor, wait
from functools import cache
from pathlib import Path
from typing import Any

from nearline.errors import NearlineError, listing
from nearline.system.progress import working
from nearline.system.threads import Block, Result, Shared, single_threaded_blas

try:
    import distributed
except ImportError:
    raise NearlineError(
        "NEARLINE_SCHEDULER is set, but Dask is not installed. "
        "Run `pip install 'dask[distributed]'`, or unset the variable."
    ) from None

PATIENCE_SECONDS = 10
_START = (
    "Start `dask scheduler` and `dask worker` from an environment with this project's packages, "
    "such as its `.venv/bin/dask`."
)


@cache
def code_fingerprint() -> str:
    """A checksum of the code that workers run."""
    sources = sorted((Path(__file__).parents[1] / "maths").rglob("*.py"))
    return hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()


def _run_block(fingerprint: str, work: Callable[[Any, Any], Any], shared: Any, block: Any) -> Any:
    if fingerprint != code_fingerprint():  # a worker that joined after the first check
        raise NearlineError(f"a Dask worker runs other nearline code. {_START}")
    with single_threaded_blas():
        return work(shared, block)


class Cluster:
    def __init__(self, address: str) -> None:
        self._address = address
        self._sent: tuple[Any, Any] = (None, None)
        # Dask logs tracebacks for failures that the messages below explain.
        for logger in ("distributed", "distributed.client", "tornado.application"):
            logging.getLogger(logger).setLevel(logging.CRITICAL + 1)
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
        name = f"nearline-{uuid.uuid4().hex}"
        try:
            if self._sent[0] is not shared:
                self._sent = shared, self._send(shared)
            futures = [
                self._client.submit(
                    _run_block, code_fingerprint(), work, self._sent[1], block, key=(name, position)
                )
                for position, block in enumerate(blocks)
            ]
            return self._gather(futures)
        except (OSError, CancelledError, RuntimeError, distributed.KilledWorker) as error:
            raise NearlineError(
                f"the Dask cluster at {self._address} lost the work ({type(error).__name__}). "
                "Check that its scheduler and workers are running, and run again."
            ) from None

    def _gather(self, futures: list[Any]) -> list[Any]:
        """Dask would wait for ever for a worker to come back, so this watches from outside."""
        pool = ThreadPoolExecutor(1)
        results = pool.submit(self._client.gather, futures)
        try:
            with working("blocks", len(futures)) as progress:
                while not wait([results], timeout=1).done:
                    progress.done = sum(future.done() for future in futures)
                    self._require_workers()
            return list(results.result())
        finally:
            if not results.done():
                self._client.cancel(futures)
            pool.shutdown(wait=False)

    def _send(self, shared: Any) -> Any:
        """As a task, not by `scatter`: the scheduler can then restore it if a worker dies."""
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            return self._client.submit(pickle.loads, pickle.dumps(shared), pure=False)

    def _require_workers(self) -> None:
        try:
            self._client.wait_for_workers(1, timeout=PATIENCE_SECONDS)
        except TimeoutError:
            raise NearlineError(
                f"the Dask cluster at {self._address} has no workers. {_START}"
            ) from None

    def _require_same_code(self) -> None:
        # A local function travels by value, so it also runs where nearline is missing.
        def fingerprint_there() -> str | None:
            try:
                from nearline.system import dask_workers
            except ImportError:
                return None
            return dask_workers.code_fingerprint()

        found = self._client.run(fingerprint_there, on_error="return")
        # The scheduler unpacks the tasks, so it needs the code too.
        found["the scheduler"] = self._client.run_on_scheduler(fingerprint_there)
        if others := [
            process
            for process, answer in found.items()
            if answer != code_fingerprint() and not isinstance(answer, OSError)  # one that died
        ]:
            raise NearlineError(
                "these Dask processes lack nearline or run other nearline code: "
                f"{listing(others)}. Stop them. {_START}"
            )


@cache
def connect(address: str) -> Cluster:
    return Cluster(address)
