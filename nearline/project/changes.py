"""Changing several files, all or none."""

import os
import shutil
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def undone_on_failure(files: Collection[Path], others: Collection[Path] = ()) -> Iterator[None]:
    """If the block fails, put `files` back, and remove what it made on their paths and `others`."""
    contents = {path: path.read_bytes() for path in files if path.is_file()}
    # Resolved, or `new/../old` would count as absent until `new` is made.
    resolved = [path.resolve() for path in (*files, *others)]
    on_the_way = {part for path in resolved for part in (path, *path.parents)}
    absent = [path for path in on_the_way if not os.path.lexists(path)]
    try:
        yield
    except BaseException:
        for path in absent:  # first, since the disk may be full
            if path.is_dir():
                shutil.rmtree(path, ignore_errors=True)
            elif path.is_file():
                path.unlink()
        for path, content in contents.items():
            if not path.is_file() or path.read_bytes() != content:
                path.write_bytes(content)
        raise
