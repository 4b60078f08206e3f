"""A judgement as text, Markdown or JSON."""

import re
from dataclasses import asdict

from nearline.gate.judge import Check, Judgement, is_relative
from nearline.system.files import json_text
from nearline.words.formats import number, text_table


def as_json(judgement: Judgement) -> str:
    return json_text({"result": "pass" if judgement.passed else "fail", **asdict(judgement)})


def as_text(judgement: Judgement) -> str:
    table = text_table(_table(judgement), text_columns=7) if judgement.checks else ""
    sections = [_headline(judgement), table, "\n".join(_details(judgement))]
    return "\n\n".join(filter(None, sections))


def as_markdown(judgement: Judgement) -> str:
    sections = [f"### {_headline(judgement)}"]
    if judgement.checks:
        header, *rows = ([_escaped(cell) for cell in row] for row in _table(judgement))
        lines = [header, ["---"] * len(header), *rows]
        sections.append("\n".join(f"| {' | '.join(line)} |" for line in lines))
    if details := "\n".join(_details(judgement)):
        sections.append(fenced(details))
    return "\n\n".join(sections)


def fenced(text: str) -> str:
    """A code block, in which names are never markup, links or mentions."""
    fence = _backticks_around(text, at_least=3)
    return f"{fence}text\n{text}\n{fence}"


def _backticks_around(text: str, at_least: int) -> str:
    return "`" * max(at_least, max(map(len, re.findall("`+", text)), default=0) + 1)


def _escaped(cell: str) -> str:
    cell = " ".join(cell.split()).replace("|", "\\|")
    if re.fullmatch(
        r"[^\W_]+(_[^\W_]+)*|[-+\d.,%e ]*(to [-+\d.%]+)?|[a-z:\d ]+[\d.%]*[a-z ]*", cell
    ):
        return cell
    ticks = _backticks_around(cell, at_least=1)
    return f"{ticks} {cell} {ticks}"


def _headline(judgement: Judgement) -> str:
    against = f" against {judgement.base[:10]}" if judgement.base else ""
    return f"Gate {'passed' if judgement.passed else 'failed'}{against}"


def _table(judgement: Judgement) -> list[list[str]]:
    def value(given: float | str | None) -> str:
        return given if isinstance(given, str) else number(given)

    def change(check: Check, size: float | None) -> str:
        return (
            "" if size is None else f"{size:+.1%}" if is_relative(check.metric) else f"{size:+.4f}"
        )

    return [
        ["model", "metric", "old", "new", "change", "95% interval", "result"],
        *(
            [
                check.model,
                check.metric,
                value(check.old),
                value(check.new),
                change(check, check.change),
                " to ".join(change(check, end) for end in check.interval or ()),
                f"{check.result}: {check.reason}" if check.reason else check.result,
            ]
            for check in judgement.checks
        ),
    ]


def _details(judgement: Judgement) -> list[str]:
    lines = []
    if judgement.changes:
        lines += ["Changed:", *(f"  {change}" for change in judgement.changes)]
    if mismatches := judgement.mismatches:
        lines += ["The stored metrics do not reproduce. Run `dvc repro --force` and commit them:"]
        lines += [f"  {mismatch}" for mismatch in mismatches[:6]]
        lines += [f"  and {len(mismatches) - 6} more"] if len(mismatches) > 6 else []
    lines += judgement.notes
    if any(check.result == "fail" for check in judgement.checks):
        lines.append('If this is intended, run `python -m nearline gate --accept "reason"`.')
    return lines
