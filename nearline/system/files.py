"""Writing results: atomically, rounded, and the same bytes on every run."""

import csv
import hashlib
import io
import json
import math
import os
import re
import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

import msgspec

# Spreadsheets run a cell that starts like this; a plain signed number is harmless.
FORMULA_START = r"^\s*[=+\-@]|^[\t\r]"
PLAIN_NUMBER = r"^\s*[+-]?[0-9.,]+([eE][+-]?[0-9]+)?\s*$"


@contextmanager
def atomic_write(path: Path) -> Iterator[BinaryIO]:
    """Open a file that appears under `path` only once it is complete."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        with partial.open("wb") as file:
            yield file
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


@contextmanager
def user_output(path: Path) -> Iterator[BinaryIO]:
    """Write where a user asked: through a link, into a pipe or device, or over a file whole."""
    if path.exists() and not path.is_file():
        with path.open("wb") as file:
            yield file
        return
    target = path.resolve()
    with atomic_write(target) as file:
        if target.exists():
            shutil.copymode(target, file.name)
        yield file


def write_bytes(path: Path, content: bytes) -> None:
    with atomic_write(path) as file:
        file.write(content)


def digest_of(path: Path, algorithm: str = "sha256") -> str:
    """Of a file's bytes, or of the names and digests of a folder's files."""
    if path.is_dir():
        files = sorted(file for file in path.rglob("*") if file.is_file())
        named = (f"{one.relative_to(path).as_posix()} {digest_of(one, algorithm)}" for one in files)
        return hashlib.new(algorithm, "\n".join(named).encode()).hexdigest()
    with path.open("rb") as file:
        return hashlib.file_digest(file, algorithm).hexdigest()


def rounded(value: Any) -> Any:
    """Cut floats to 10 significant digits, which processors agree on; NaN becomes None."""
    if isinstance(value, float):
        return float(f"{value:.10g}") + 0.0 if math.isfinite(value) else None
    if isinstance(value, dict):
        return {key: rounded(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [rounded(item) for item in value]
    return value


def json_text(record: Any) -> str:
    plain = msgspec.to_builtins(record, enc_hook=lambda value: value.tolist())
    text = json.dumps(rounded(plain), indent=2, ensure_ascii=False, allow_nan=False)
    # A list of numbers takes one line, which keeps diffs short.
    return re.sub(r"\[\n[-+\d\s.,e]+\]", lambda found: json.dumps(json.loads(found[0])), text)


def write_json(path: Path, record: Any) -> None:
    write_bytes(path, f"{json_text(record)}\n".encode())


def as_spreadsheet_text(cell: Any) -> Any:
    is_formula = isinstance(cell, str) and re.search(FORMULA_START, cell)
    return f"'{cell}" if is_formula and not re.match(PLAIN_NUMBER, cell) else cell


def write_csv(path: Path, header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(
        [as_spreadsheet_text(cell) for cell in rounded(row)] for row in (header, *rows)
    )
    write_bytes(path, text.getvalue().encode())
