"""Progress on a terminal, for work that lasts over two seconds."""

import sys
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TypeVar

T = TypeVar("T")
DELAY_SECONDS = 2.0


@dataclass(eq=False)
class Task:
    label: str
    total: int | None
    done: int = 0

    def __str__(self) -> str:
        if not self.total:
            return self.label
        filled = min(10, 10 * self.done // self.total)
        return f"{self.label} [{'#' * filled:<10}] {self.done / self.total:.0%}"


_running: list[Task] = []


@contextmanager
def working(label: str, total: int | None = None) -> Iterator[Task]:
    """Show a task on the status line. Nested tasks share the line, which a thread redraws."""
    task, finished = Task(label, total), threading.Event()
    painter = None
    if not _running and sys.stderr is not None and sys.stderr.isatty():
        painter = threading.Thread(target=_paint, args=(finished,), daemon=True)
        painter.start()
    _running.append(task)
    try:
        yield task
    finally:
        _running.remove(task)
        finished.set()
        if painter:
            painter.join()


def with_progress(items: Iterable[T], label: str, total: int) -> Iterator[T]:
    with working(label, total) as task:
        for item in items:
            yield item
            task.done += 1


def _paint(finished: threading.Event) -> None:
    start, width = time.monotonic(), 0
    finished.wait(DELAY_SECONDS)
    while not finished.is_set():
        line = f"{time.monotonic() - start:.0f} s  {'  '.join(map(str, _running))}"[:79]
        width = max(width, len(line))
        print(f"\r{line:<{width}}", end="", file=sys.stderr, flush=True)
        finished.wait(0.2)
    if width:
        print(f"\r{'':<{width}}\r", end="", file=sys.stderr, flush=True)
