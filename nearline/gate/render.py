"""A judgement as text, Markdown or JSON."""

from dataclasses import asdict

from nearline.experiments.places import SHORT_HASH
from nearline.gate.judgement import Check, Judgement
from nearline.system.files import json_text
from nearline.validation.metrics import METRICS
from nearline.words.formats import number, text_table
from nearline.words.markdown import code_block, markdown_table
from nearline.words.verdict import finding_text

_HEADER = ["part", "model", "metric", "old", "new", "change", "95% interval", "result"]
_MISMATCHES_SHOWN = 6


def as_json(judgement: Judgement) -> str:
    return json_text({"result": "pass" if judgement.passed else "fail", **asdict(judgement)})


def as_text(judgement: Judgement) -> str:
    rows = _rows(judgement)
    table = text_table([_HEADER, *rows], text_columns=len(_HEADER)) if rows else ""
    obstacle = judgement.obstacle and f"The refit stopped with: {judgement.obstacle}"
    return "\n\n".join(filter(None, [_headline(judgement), table, _details(judgement), obstacle]))


def as_markdown(judgement: Judgement) -> str:
    sections = [f"### {_headline(judgement)}"]
    if rows := _rows(judgement):
        sections.append(markdown_table([_HEADER, *rows]))
    if details := _details(judgement):
        sections.append(code_block(details))
    return "\n\n".join(sections)


def error_as_markdown(error: Exception) -> str:
    """Only the first line: a stage's own complaint follows it, and may quote a cell."""
    first, *others = str(error).splitlines()
    pointer = "\n\nThe log has the rest." if others else ""
    return f"### Gate cannot judge\n\n{code_block(first)}{pointer}"


def _headline(judgement: Judgement) -> str:
    against = f" against {judgement.base[:SHORT_HASH]}" if judgement.base else ""
    return f"Gate {'passed' if judgement.passed else 'failed'}{against}"


def _rows(judgement: Judgement) -> list[list[str]]:
    return [_row(check) for check in judgement.checks if not _is_unmoved(check)]


def _is_unmoved(check: Check) -> bool:
    return check.result == "pass" and check.change == 0


def _unmoved_scores(checks: list[Check]) -> list[str]:
    """What the table leaves out."""
    unmoved = [_is_unmoved(check) for check in checks]
    if not any(unmoved):
        return []
    return ["No score moved." if all(unmoved) else "Scores that did not move are left out."]


def _row(check: Check) -> list[str]:
    def value(given: float | str | None) -> str:
        return given if isinstance(given, str) else number(given)

    def change(size: float | None) -> str:
        if size is None:
            return ""
        return f"{size:+z.1%}" if METRICS[check.metric].relative else f"{size:+z.4f}"

    return [
        check.part,
        check.model,
        check.metric,
        value(check.old),
        value(check.new),
        change(check.change),
        " to ".join(map(change, check.interval or ())),
        f"{check.result}: {check.reason}" if check.reason else check.result,
    ]


def _details(judgement: Judgement) -> str:
    mismatches = judgement.mismatches[:_MISMATCHES_SHOWN]
    if more := len(judgement.mismatches) - len(mismatches):
        mismatches.append(f"and {more} more")
    lists = {
        "Changed:": judgement.changes,
        "Findings:": [finding_text(one) for one in judgement.findings if one.severity != "note"],
        "The stored metrics do not reproduce. Run `dvc repro --force` and commit them:": mismatches,
    }
    lines = _unmoved_scores(judgement.checks)
    for heading, items in lists.items():
        if items:
            lines += [heading, *(f"  {item}" for item in items)]
    lines += judgement.notes
    if judgement.failures:
        lines.append('If this is intended, run `nearline gate --accept "reason"`.')
    return "\n".join(lines)
