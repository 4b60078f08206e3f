"""What the gate concludes. These records are its JSON."""

import math
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from nearline.findings.record import Finding

# What moved a score, in the order in which the gate tells them apart.
Part: TypeAlias = Literal["upgrade", "code", "data", "folds", "change", "same rows"]
ALL_MODELS = "all"
_SAME_ON_ANY_MACHINE = 1e-8


@dataclass
class Check:
    model: str
    metric: str
    old: float | str | None
    new: float | str | None
    result: Literal["pass", "fail", "accepted", "new"]
    reason: str = ""
    change: float | None = None  # a share of the old score, if the metric is relative
    interval: tuple[float, float] | None = None  # of the change, at 95%
    part: Part = "change"


@dataclass
class Judgement:
    base: str | None
    like_for_like: bool = False  # whether the change was judged on the same rows and folds
    checks: list[Check] = field(default_factory=list)
    changes: list[str] = field(default_factory=list)
    mismatches: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    obstacle: str | None = None  # what stopped a refit; it may quote a cell

    @property
    def failures(self) -> list[Check]:
        return [check for check in self.checks if check.result == "fail"]

    @property
    def passed(self) -> bool:
        return not self.mismatches and not self.failures


def same_number(first: object, second: object) -> bool:
    if isinstance(first, float) and isinstance(second, float):
        return math.isclose(first, second, rel_tol=_SAME_ON_ANY_MACHINE)
    return first == second
