"""Numbers and tables as people read them."""

import math
import textwrap
from collections.abc import Iterable, Sequence


def number(value: float | None, digits: int = 4) -> str:
    """Significant digits, without an exponent at everyday sizes. Undefined is empty."""
    if value is None or not math.isfinite(value):
        return ""
    return f"{value:,.0f}" if 10**digits <= abs(value) < 1e10 else f"{value:.{digits}g}"


def p_value(value: float | None) -> str:
    return "<1e-300" if value == 0 else number(value, 3)


def wrapped(sentences: Iterable[str]) -> str:
    return "\n".join(textwrap.fill(one, 100, subsequent_indent="  ") for one in sentences)


def text_table(rows: Sequence[Sequence[str]], text_columns: int = 1) -> str:
    """Align a table: the first `text_columns` to the left, the others to the right."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join(
        "  ".join(
            cell.ljust(width) if position < text_columns else cell.rjust(width)
            for position, (cell, width) in enumerate(zip(row, widths, strict=True))
        ).rstrip()
        for row in rows
    )
