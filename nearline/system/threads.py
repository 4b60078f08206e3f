"""Running blocks of work: on local threads, or on Dask workers when a scheduler is set."""

import os
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import Any, TypeVar

from threadpoolctl import ThreadpoolController

from nearline.system.progress import with_progress, working

Shared = TypeVar("Shared")
Block = TypeVar("Block")
Result = TypeVar("Result")

# BLAS has one setting for the process: its first user lowers it, and its last restores it.
_blas_lock, _blas_limit, _blas_users = threading.Lock(), ExitStack(), 0


def thread_count() -> int:
    requested = os.environ.get("OMP_NUM_THREADS", "")
    if requested.isdigit() and int(requested) > 0:
        return int(requested)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@cache
def blas_libraries() -> Any:
    return ThreadpoolController().select(user_api="blas")


@contextmanager
def single_threaded_blas() -> Iterator[None]:
    """BLAS threads would fight ours, and their number would change the last digits."""
    global _blas_users
    with _blas_lock:
        if _blas_users == 0:
            _blas_limit.enter_context(blas_libraries().limit(limits=1))
        _blas_users += 1
    try:
        yield
    finally:
        with _blas_lock:
            _blas_users -= 1
            if _blas_users == 0:
                _blas_limit.close()


def row_blocks(n_rows: int, size: int) -> list[slice]:
    """Each has `size` rows, and at least one. The last may have fewer."""
    size = max(size, 1)
    return [slice(start, min(start + size, n_rows)) for start in range(0, n_rows, size)]


def map_threads(
    work: Callable[[Block], Result], blocks: Sequence[Block], label: str = "blocks", most: int = 0
) -> Iterator[Result]:
    """Results in the order of the blocks, so the thread count never changes a sum.

    `most` limits how many blocks are worked on at once.
    """
    if len(blocks) <= 1:
        yield from map(work, blocks)
        return
    pool = ThreadPoolExecutor(min(thread_count(), most or len(blocks)))
    try:
        yield from with_progress(pool.map(work, blocks), label, len(blocks))
    finally:
        pool.shutdown(cancel_futures=True)


def map_blocks(
    work: Callable[[Shared, Block], Result], shared: Shared, blocks: Sequence[Block]
) -> list[Result]:
    """Run `work(shared, block)` for each block, here or on the cluster."""
    if address := os.environ.get("NEARLINE_SCHEDULER"):
        from nearline.system.dask_workers import connect

        with working("on the cluster"):
            return connect(address).map(work, shared, blocks)
    return list(map_threads(lambda block: work(shared, block), blocks))
