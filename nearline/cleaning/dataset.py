"""What `clean` hands to the later stages, and its files."""

from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Literal, TypeAlias

import msgspec
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from nearline.arrays import Array
from nearline.results import paths, records
from nearline.splits.folds import Folds
from nearline.system.files import atomic_write, write_bytes
from nearline.tables.schema import Schema

Missing: TypeAlias = Literal["error", "median", "regression"]
_TABLE, _TEST, _SPLITS, _ABOUT = "table.parquet", "test.parquet", "splits.npz", "about.json"


@dataclass(kw_only=True)
class _About:
    """The part of a Dataset that JSON can hold."""

    target: str
    missing: Missing  # what models do with a blank number
    left_out: dict[str, str]  # the file's other columns, and why
    excluded: list[str]
    schema: Schema  # of every column as read
    derived: Schema | None  # of the columns that add_features added or changed
    details: list[str] = field(default_factory=list)  # on reading; they name cells and lines


@dataclass(kw_only=True)
class Dataset(_About):
    table: pd.DataFrame  # the rows to learn from: features, usable dates and the target
    test: pd.DataFrame  # the rows kept aside, whose target has the same classes
    folds: Folds
    groups: Array | None  # split.group, joined with copies
    times: Array | None

    def save(self, folder: Path = paths.CLEAN) -> None:
        _write_table(folder / _TABLE, self.table)
        if len(self.test):
            _write_table(folder / _TEST, self.test)
        else:
            (folder / _TEST).unlink(missing_ok=True)
        optional = {"spans": self.folds.spans, "groups": self.groups, "times": self.times}
        arrays = {name: values for name, values in optional.items() if values is not None}
        with atomic_write(folder / _SPLITS) as file:
            np.savez(file, allow_pickle=False, assignment=self.folds.assignment, **arrays)
        about = {one.name: getattr(self, one.name) for one in fields(_About)}
        write_bytes(folder / _ABOUT, msgspec.json.encode(about))

    @classmethod
    def load(cls, folder: Path = paths.CLEAN) -> "Dataset":
        table = _read_table(folder / _TABLE)
        with np.load(folder / _SPLITS) as arrays:
            assignment, spans = arrays["assignment"], arrays.get("spans")
            groups, times = arrays.get("groups"), arrays.get("times")
        count = int(assignment.max()) + 1
        return cls(
            table=table,
            test=_read_table(folder / _TEST) if (folder / _TEST).exists() else table.iloc[:0],
            folds=Folds(assignment, count, spans, None if spans is None else groups),
            groups=groups,
            times=times,
            **vars(records.read(folder / _ABOUT, _About)),
        )


def _write_table(path: Path, table: pd.DataFrame) -> None:
    """Measured numbers hardly compress, and trying takes several times as long as writing."""
    with atomic_write(path) as file:
        pq.write_table(
            pa.Table.from_pandas(table, preserve_index=True),
            file,
            compression="none",
            use_dictionary=list(table.select_dtypes("category")),
            write_statistics=False,
        )


def _read_table(path: Path) -> pd.DataFrame:
    with pq.ParquetFile(path, memory_map=True) as file:
        table = file.read().to_pandas(self_destruct=True)
    pa.default_memory_pool().release_unused()  # or the table would be in memory twice
    return table
