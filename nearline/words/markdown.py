"""Markdown in which a user's names are never markup, links or mentions."""

import re
from collections.abc import Sequence


def markdown_table(rows: Sequence[Sequence[str]]) -> str:
    """The first row is the header."""
    header, *body = ([_cell(text) for text in row] for row in rows)
    lines = [header, ["---"] * len(header), *body]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def code_block(text: str) -> str:
    fence = _backticks_around(text, at_least=3)
    return f"{fence}text\n{text}\n{fence}"


def _cell(text: str) -> str:
    text = " ".join(text.split())
    has_emphasis_or_link = re.search(r"\b_|_\b|www\.", text)
    if re.fullmatch(r"[\w .,:%+-]*", text) and not has_emphasis_or_link:
        return text
    ticks = _backticks_around(text, at_least=1)
    return f"{ticks} {text} {ticks}".replace("|", "\\|")


def _backticks_around(text: str, at_least: int) -> str:
    longest_run = max(map(len, re.findall("`+", text)), default=0)
    return "`" * max(at_least, longest_run + 1)
