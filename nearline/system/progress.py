"""Progress on a terminal, for work that lasts over two seconds."""

import sys
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, TypeVar

T = TypeVar("T")
DELAY_SECONDS = 2.0
_REDRAW_SECONDS = 0.25


@dataclass
class Progress:
    done: int = 0


@contextmanager
def working(label: str, total: int | None = None) -> Iterator[Progress]:
    """A thread draws the bar, so that its clock also runs during one long step."""
    progress, finished = Progress(), threading.Event()
    if sys.stderr is None or not sys.stderr.isatty():
        yield progress
        return
    painter = threading.Thread(target=_paint, args=(label, total, progress, finished), daemon=True)
    painter.start()
    try:
        yield progress
    finally:
        finished.set()
        painter.join()


def with_progress(items: Iterable[T], label: str, total: int) -> Iterator[T]:
    with working(label, total) as progress:
        for item in items:
            yield item
            progress.done += 1


def _paint(label: str, total: int | None, progress: Progress, finished: threading.Event) -> None:
    if finished.wait(DELAY_SECONDS):
        return
    from tqdm import tqdm

    layout = "{l_bar}{bar:20}| {elapsed}" if total else "{desc}: {elapsed}"
    bar: Any
    with tqdm(desc=label, total=total, leave=False, bar_format=layout, ncols=79, nrows=24) as bar:
        while not finished.wait(_REDRAW_SECONDS):
            bar.n = progress.done
            bar.refresh()
