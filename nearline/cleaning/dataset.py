"""What `clean` hands to the later stages, and its files."""

from dataclasses import dataclass, field, fields
from pathlib import Path

import msgspec
import numpy as np
import pandas as pd

from nearline.arrays import Array
from nearline.findings.record import Finding
from nearline.models.sample import Missing
from nearline.results import paths, records
from nearline.splits.folds import Folds
from nearline.system.files import atomic_write, write_bytes
from nearline.system.parquet import read_parquet, write_parquet
from nearline.tables.schema import Schema

_TABLE, _TEST, _GROUPS = "table.parquet", "test.parquet", "groups.parquet"
_SPLITS, _ABOUT = "splits.npz", "about.json"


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
    findings: list[Finding] = field(default_factory=list)


@dataclass(kw_only=True)
class Dataset(_About):
    table: pd.DataFrame  # the rows to learn from: features, usable dates and the target
    test: pd.DataFrame  # the rows kept aside, whose target has the same classes
    folds: Folds
    groups: Array | None  # split.group, joined with copies
    times: Array | None
    group_names: pd.Series | None = None  # split.group as read

    def save(self, folder: Path = paths.CLEAN) -> None:
        write_parquet(folder / _TABLE, self.table)
        for name, rows in ((_TEST, self.test), (_GROUPS, self.group_names)):
            if rows is None or rows.empty:
                (folder / name).unlink(missing_ok=True)
            else:
                write_parquet(folder / name, pd.DataFrame(rows))
        optional = {"spans": self.folds.spans, "groups": self.groups, "times": self.times}
        arrays = {name: values for name, values in optional.items() if values is not None}
        with atomic_write(folder / _SPLITS) as file:
            np.savez(file, allow_pickle=False, assignment=self.folds.assignment, **arrays)
        about = {one.name: getattr(self, one.name) for one in fields(_About)}
        write_bytes(folder / _ABOUT, msgspec.json.encode(about))

    @classmethod
    def load(cls, folder: Path = paths.CLEAN) -> "Dataset":
        table = read_parquet(folder / _TABLE)
        with np.load(folder / _SPLITS) as arrays:
            assignment, spans = arrays["assignment"], arrays.get("spans")
            groups, times = arrays.get("groups"), arrays.get("times")
        count, names = int(assignment.max()) + 1, folder / _GROUPS
        return cls(
            table=table,
            test=read_parquet(folder / _TEST) if (folder / _TEST).exists() else table.iloc[:0],
            folds=Folds(assignment, count, spans, None if spans is None else groups),
            groups=groups,
            times=times,
            group_names=read_parquet(names).iloc[:, 0] if names.exists() else None,
            **vars(records.read(folder / _ABOUT, _About)),
        )
