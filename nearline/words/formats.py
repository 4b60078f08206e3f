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
    wrapper = textwrap.TextWrapper(
        100, subsequent_indent="  ", break_on_hyphens=False, break_long_words=False
    )
    return "\n".join(map(wrapper.fill, sentences))


def text_table(rows: Sequence[Sequence[str]], text_columns: int = 1) -> str:
    """Align a table: the first `text_columns` to the left, the others to the right."""
    from tabulate import tabulate  # slow to import, and most stages print no table

    sides = ["left" if at < text_columns else "right" for at in range(len(rows[0]))]
    return tabulate(rows, tablefmt="plain", colalign=sides, disable_numparse=True)
