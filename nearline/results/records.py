"""The JSON files that git tracks. They hold scores, counts and the names of columns.

They never name a level, a class or a line. Fields with a default may be absent from the files of
an earlier version.
"""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, TypeAlias, TypeVar

import msgspec

from nearline.errors import NearlineError
from nearline.findings.record import Finding
from nearline.settings.params import BASELINE, Task

T = TypeVar("T")
FORMAT_VERSION = 2
RECOMPUTE = "Run `dvc repro --force` and commit the results."

Metrics: TypeAlias = dict[str, dict[str, dict[str, float]]]  # model; cv, train or test; metric
ByFold: TypeAlias = dict[str, list[float | None]]  # each metric in each fold; None if undefined
Outcome: TypeAlias = Literal["winner", "too_close", "no_better_than_baseline"]


@dataclass
class SplitSummary:
    folds: int
    repeats: int
    group: str | None
    time: str | None
    fingerprint: str
    id: str | None = None
    test: float = 0.0
    test_rows: int = 0
    copies: Literal["together", "independent"] | None = None  # how equal rows, if any, are split


@dataclass
class ColumnProfile:
    """Enough about a column as read to notice that its data changed."""

    kind: Literal["number", "category", "date"]
    blank: float  # a share of the rows
    levels: int | None = None  # of a category, or of a number that has too few for a mean
    mean: float | None = None
    spread: float | None = None  # the standard deviation
    count: int = 0  # of the values behind those two


@dataclass
class DataSummary:
    """metrics/data.json"""

    file: str
    sha256: str
    target: str
    task: Task
    rows_read: int
    rows_used: int  # with those kept aside
    features: list[str]
    dropped_rows: dict[str, int]
    dropped_columns: dict[str, str]
    imputed: dict[str, int]
    duplicate_rows: int
    notes: list[str]
    split: SplitSummary
    missing: Literal["error", "median", "regression"] = "median"  # how `imputed` cells are filled
    derived: list[str] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    cells_fingerprint: str | None = None  # every cell as read, in any order and file format
    rows_fingerprint: str | None = None  # the rows used, test rows too; by split.id if it is set
    target_fingerprint: str | None = None  # those rows with their targets
    columns: dict[str, ColumnProfile] = field(default_factory=dict)
    format_version: int = FORMAT_VERSION


@dataclass
class FoldScores:
    """metrics/folds.json"""

    train_rows: list[int]
    test_rows: list[int]
    target_variance: float  # over the scored rows
    scores: dict[str, ByFold]  # by model
    groups: int | None = None
    forward: bool = False  # whether the folds follow time
    has_classes: bool = False
    format_version: int = FORMAT_VERSION

    def __post_init__(self) -> None:
        if self.format_version == 1 and self.target_variance:  # which did not store R²
            for by_fold in self.scores.values():
                by_fold["r2"] = [
                    None if rmse is None else 1 - rmse**2 / self.target_variance
                    for rmse in by_fold.get("rmse", [])
                ]


@dataclass
class Ranked:
    model: str
    score: float
    ci_low: float
    ci_high: float


@dataclass
class Difference:
    """The lead of the best model over another, which is never negative, and its interval."""

    best: str
    other: str
    difference: float
    ci_low: float
    ci_high: float
    p: float
    clear: bool  # still significant after Bonferroni's correction over all pairs


@dataclass
class Comparison:
    """metrics/comparison.json"""

    outcome: Outcome
    winner: str | None
    verdict: str
    assumption: str
    warnings: list[str]  # the texts of the findings that can void the result
    metric: str
    ranking: list[Ranked]
    differences: list[Difference]
    recommended: str | None = None  # None if no model beats the baseline
    tied: list[str] = field(default_factory=list)  # the best, and those that it does not beat
    useful: list[str] = field(default_factory=list)  # the models that beat the baseline
    far_behind: list[str] = field(default_factory=list)  # tied, but with a far larger error
    findings: list[Finding] = field(default_factory=list)  # worst first, without details
    format_version: int = FORMAT_VERSION

    @property
    def featured(self) -> str:
        """The model that the verdict is about: the recommended one, or else the best."""
        return self.recommended or next(one.model for one in self.ranking if one.model != BASELINE)


@dataclass
class Findings:
    """metrics/findings.json, which has the details and so stays in the DVC cache."""

    findings: list[Finding]
    format_version: int = FORMAT_VERSION


def decode(content: bytes | str, schema: type[T], source: object, remedy: str = RECOMPUTE) -> T:
    """Parse a tracked file. JSON has no NaN or infinity, so a file with either is refused."""
    try:
        record = msgspec.json.decode(content, type=schema)
    except (msgspec.MsgspecError, UnicodeError) as error:
        raise NearlineError(f"{source} is corrupt ({error}). {remedy}") from None
    if getattr(record, "format_version", FORMAT_VERSION) > FORMAT_VERSION:
        raise NearlineError(f"{source} was written by a newer nearline. Upgrade to read it.")
    return record


def read(path: Path, schema: type[T]) -> T:
    return decode(path.read_bytes(), schema, path)
