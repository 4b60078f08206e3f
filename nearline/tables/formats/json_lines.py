"""JSON Lines: one object on each line."""

import json
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

import pandas as pd

from nearline.errors import NearlineError
from nearline.limits import require_small_table
from nearline.tables.cells import COMMENT, Cells, Request
from nearline.tables.formats.typed import typed_cells

_BATCH_ROWS = 10_000  # a record takes many times the memory of a row


def read_json_lines(path: Path, request: Request) -> Cells:
    comments: list[int] = []
    skipped = set(request.settings.skip_lines)

    def records() -> Iterator[tuple[int, dict[str, Any]]]:
        with path.open(encoding="utf-8-sig") as file:
            for number, line in enumerate(file, 1):
                if number in skipped or not line.strip():
                    continue
                if line.lstrip().startswith(("#", "//")):
                    comments.append(number)
                else:
                    yield number, _record(number, line)

    remaining, parts, names, rows = records(), [], set[str](), 0
    while batch := dict(islice(remaining, _BATCH_ROWS)):
        names.update(*batch.values())
        rows += len(batch)
        require_small_table(rows, len(names))
        # Left to choose, pandas rounds long whole numbers beside a null to doubles.
        parts.append(pd.DataFrame(list(batch.values()), list(batch), dtype=object))
    frame = pd.concat(parts) if parts else pd.DataFrame()
    cells = typed_cells(frame.reset_index(drop=True), request)
    cells.table.index = frame.index.rename("line")
    cells.is_typed = False  # many programs put quotes around every number
    cells.drop(comments, COMMENT)
    return cells


def _record(number: int, line: str) -> dict[str, Any]:
    with suppress(ValueError, RecursionError):
        if isinstance(record := json.loads(line), dict):
            return record
    raise NearlineError(
        f"line {number} is not one JSON object. Save the table as JSON Lines, with a record on "
        "each line, or list the line in data.skip_lines."
    )
