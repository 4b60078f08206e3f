"""One finding, as the terminal, the JSON files, the report and the gate all show it."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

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
