"""Regressions that were intended, each recorded with its numbers and its reason."""

from dataclasses import dataclass, field
from pathlib import Path

from nearline.errors import NearlineError
from nearline.gate.judgement import Check, Judgement, same_number
from nearline.results.records import FORMAT_VERSION, decode
from nearline.system.files import write_json

ACCEPTED = Path("gate-accepted.json")


@dataclass
class Accepted:
    model: str
    metric: str
    old: float | str | None
    new: float | str | None
    reason: str

    def covers(self, check: Check) -> bool:
        same_check = (self.model, self.metric) == (check.model, check.metric)
        return same_check and same_number(self.old, check.old) and same_number(self.new, check.new)


@dataclass
class Record:
    accepted: list[Accepted] = field(default_factory=list)
    format_version: int = FORMAT_VERSION


def apply_accepted(judgement: Judgement, reason: str | None) -> None:
    """Excuse the failures on record. With a reason, first put the others on record."""
    if reason is not None and not reason.strip():
        raise NearlineError("--accept needs a reason. Say why the regression is intended.")
    record = Record()
    if ACCEPTED.exists():
        record = decode(
            ACCEPTED.read_bytes(), Record, ACCEPTED, "Restore it from git or delete it."
        )
    failures = judgement.failures
    fresh = [check for check in failures if not any(one.covers(check) for one in record.accepted)]
    if reason is not None:
        if judgement.mismatches:
            judgement.notes.append("Nothing was accepted: the stored results must reproduce first.")
        elif not fresh:
            judgement.notes.append("There is no regression to accept.")
        else:
            record.accepted += (Accepted(c.model, c.metric, c.old, c.new, reason) for c in fresh)
            write_json(ACCEPTED, record)
            judgement.notes.append(f"Recorded in {ACCEPTED}. Commit it with the change.")
    for check in failures:
        if entry := next((one for one in record.accepted if one.covers(check)), None):
            check.result = "accepted"
            if (note := f"Accepted because: {entry.reason}") not in judgement.notes:
                judgement.notes.append(note)
