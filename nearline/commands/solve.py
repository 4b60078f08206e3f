"""nearline solve"""

import json
import math
import os
import re
import sys
from argparse import ArgumentParser, Namespace
from fractions import Fraction
from pathlib import Path
from typing import TYPE_CHECKING, Any

from nearline.errors import NearlineError, counted
from nearline.limits import require_within
from nearline.words.formats import text_table

if TYPE_CHECKING:
    from nearline.maths.elimination import Elimination

MAX_SIZE = 20
MAX_DENOMINATOR_DIGITS = 60
_ENTRY = r"[+-]?(\d{1,20}/\d{1,20}|(\d{1,20}\.?\d{0,20}|\.\d{1,20})([eE][+-]?0?[0-2]?\d)?)"
_TOO_LARGE = "Exact fractions grow quickly; use nearline.OLS for a larger problem."


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument("matrix", metavar="A", help='a file, or rows such as "1 2; 3 4"')
    parser.add_argument("vector", metavar="B", help='a file, or values such as "5 6"')
    parser.add_argument("--json", action="store_true", help="output for programs")


def run(arguments: Namespace) -> None:
    sys.set_int_max_str_digits(0)  # the limits below bound the fractions
    a, b = _parse(arguments.matrix, "A"), _parse(arguments.vector, "b")
    values = [value for row in b for value in row]
    if len(values) != len(a) or min(len(b), len(b[0])) > 1:
        raise NearlineError(
            f"A has {counted(len(a), 'row')}, but b is {len(b)} by {len(b[0])}. "
            "Give one value for each row."
        )
    from nearline.maths.elimination import eliminate

    result = eliminate(a, values)
    print(json.dumps(_as_json(result)) if arguments.json else _as_text(result))


def _parse(argument: str, name: str) -> list[list[Fraction]]:
    """Rows end at a semicolon or a line; entries are parted by spaces or commas."""
    text = argument.strip()
    if os.path.isfile(text):
        require_within(Path(text).stat().st_size, 10**5, f"bytes in {text}", _TOO_LARGE)
        text = Path(text).read_text("utf-8-sig", errors="replace")
    text = re.sub(r"[\[\]]", "", re.sub(r"\]\s*,?\s*\[", ";", text.replace("\N{MINUS SIGN}", "-")))
    lines = [line.strip() for line in text.splitlines() if line.strip()]
    if len(lines) > 1 and any(";" in line.rstrip(";") for line in lines):
        raise NearlineError(
            f"{name} has both line breaks and semicolons. Part the entries of a row with spaces."
        )
    rows = [row.strip() for line in lines for row in line.split(";") if row.strip()]
    if not rows:
        raise NearlineError(f'{name} is empty. Write it like "1 2; 3 4", or name a file.')
    entries = [
        [cell.strip() for cell in row.removesuffix(",").split(",")] if "," in row else row.split()
        for row in rows
    ]
    require_within(
        max(len(entries), len(entries[0])), MAX_SIZE, f"rows or columns of {name}", _TOO_LARGE
    )
    for position, row in enumerate(entries, 1):
        for cell in row:
            if not re.fullmatch(_ENTRY, cell) or re.search(r"/0+$", cell):
                raise NearlineError(
                    f"{name}, row {position}: {cell[:40]!r} is no file or number like 2, -0.5, "
                    "1e-3 or 1/3 (up to 20 digits, exponents up to 29). Correct it."
                )
        if len(row) != len(entries[0]):
            raise NearlineError(
                f"{name}: row {position} has {len(row)} entries, and row 1 has {len(entries[0])}. "
                "Make them equal."
            )
    matrix = [[Fraction(cell) for cell in row] for row in entries]
    # Unlike denominators multiply up, and the time grows faster still.
    digits = len(str(math.lcm(*(value.denominator for row in matrix for value in row))))
    require_within(
        digits, MAX_DENOMINATOR_DIGITS, f"digits of {name}'s common denominator", _TOO_LARGE
    )
    return matrix


def _strings(vector: Any) -> list[str]:
    return [str(value) for value in vector]


def _as_json(result: "Elimination") -> dict[str, Any]:
    return {
        "case": result.case,
        "rank": len(result.pivots),
        "echelon": [_strings(row) for row in result.echelon.tolist()],
        "reduced_b": _strings(result.reduced_b),
        "row_exchanges": [[first + 1, second + 1] for first, second in result.exchanges],
        "pivots": _strings(result.pivots),
        "pivot_columns": [column + 1 for column in result.pivot_columns],
        "column_space": [_strings(vector) for vector in result.column_space],
        "null_space": [_strings(vector) for vector in result.null_space],
        "left_null_space": [_strings(vector) for vector in result.conditions],
        "x": _strings(result.x),
        "projection": _strings(result.projection),
        "error": _strings(result.error),
    }


def _vector(vector: Any) -> str:
    return f"({', '.join(_strings(vector))})"


def _condition(vector: Any) -> str:
    """y'b = 0, solved for the last entry of b that it involves."""
    *others, (last, weight) = [(row, value) for row, value in enumerate(vector, 1) if value]
    terms = " + ".join(f"{-value / weight}*b{row}" for row, value in others) or "0"
    return f"b{last} = " + re.sub(r"(?<![\d/])1\*", "", terms).replace("+ -", "- ")


def _as_text(result: "Elimination") -> str:
    beside = zip(result.echelon.tolist(), result.reduced_b, strict=True)
    table = text_table([[" ", *_strings(row), "|", str(value)] for row, value in beside], 0)
    columns = ", ".join(str(column + 1) for column in result.pivot_columns)
    lines = [
        *(f"Exchanged rows {a + 1} and {b + 1} at a zero pivot." for a, b in result.exchanges),
        f"Echelon form [U | c]:\n{table}",
        f"Pivots: {', '.join(_strings(result.pivots))} (columns {columns})"
        if columns
        else "Pivots: none",
        f"Rank: {len(result.pivots)}",
        f"Basis of the column space: {', '.join(map(_vector, result.column_space)) or 'empty'}",
    ]
    if result.null_space:
        lines.append(f"Basis of the null space: {', '.join(map(_vector, result.null_space))}")
    if result.conditions:
        lines.append(f"Solvable exactly when {' and '.join(map(_condition, result.conditions))}")
    x = _vector(result.x)
    if result.case == "one":
        lines.append(f"One solution: x = {x}")
    elif result.case == "infinite":
        lines.append(
            f"Infinitely many solutions: x = {x}, the shortest, plus any null space vector"
        )
    else:
        lines += [
            "No solution: b is not in the column space.",
            f"Least squares, of minimum norm: x = {x}",
            f"Projection of b: p = {_vector(result.projection)}",
            f"Error: e = b - p = {_vector(result.error)}, with A^T e = 0",
        ]
    return "\n".join(lines)
