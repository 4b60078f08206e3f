"""One finding, as the terminal, the JSON files, the report and the gate all show it."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Literal, TypeAlias, get_args

# Worst first. A void finding can make the scores meaningless.
Severity: TypeAlias = Literal["void", "caution", "note"]


@dataclass
class Finding:
    kind: str  # a short name for programs, such as "leak"
    severity: Severity
    text: str  # what was seen, what it does and what to do; it goes to git
    detail: str = ""  # any levels, classes and lines, which git never gets
    model: str | None = None
    column: str | None = None


def worst_first(findings: Iterable[Finding]) -> list[Finding]:
    """Findings of equal severity keep their order."""
    return sorted(findings, key=lambda finding: get_args(Severity).index(finding.severity))


def for_git(findings: Iterable[Finding]) -> list[Finding]:
    return [replace(finding, detail="") for finding in findings]
