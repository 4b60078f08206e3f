"""Rows that are plainly no data are set aside. One that could be either stops the run."""

import re

import numpy as np
import pandas as pd
import pyarrow as pa

from nearline.arrays import Array
from nearline.errors import NearlineError
from nearline.tables.cells import COMMENT, HEADER, LABELS, NOTE, SAMPLE_ROWS, UNNAMED, Cells
from nearline.tables.roles import Roles
from nearline.tables.values.dates import date_texts, is_date
from nearline.tables.values.decimals import is_number
from nearline.tables.values.missing import MISSING_WORDS
from nearline.tables.values.texts import Spellings, is_text, matches, spell

_MAX_LABEL_ROWS = 5
_MAX_NOTES = 50
# A number, duration or date, whatever its sign, currency or unit: 12kg is one, and m2 is not.
_LIKE_A_VALUE = r"^[^\pL\pN]*\d[\d.,:'/ -]*\S{0,8}$"
_NO_UNIT = ("", "-", "--")
_HASH = r"^\s*#"
_SPREADSHEET_ERROR = r"^#(N/A|NA|[A-Z/0]+[!?])$"


def set_aside_headings(cells: Cells) -> None:
    """Repeats of the header, comments, and labels or units under the header."""
    if not cells.has_layout:
        return
    header = ["" if name.startswith(UNNAMED) else name for name in cells.table.columns]
    cells.drop(_lines_like(cells.table, header), HEADER)
    hashed = _hashed_lines(cells.table)
    if len(hashed) and 2 * len(hashed) < len(cells.table):
        rest = cells.table.loc[hashed].map(spell)
        cells.drop(hashed[_are_comments(rest, cells.table.drop(hashed))], COMMENT)
    for _ in range(_MAX_LABEL_ROWS):
        if len(cells.table) < 2 or not _starts_with_labels(cells):
            break
        cells.drop(_lines_like(cells.table, _texts(cells.table, 0)), LABELS)


def _texts(table: pd.DataFrame, row: int) -> list[str]:
    return [spell(cell).strip() for cell in table.iloc[row].tolist()]


def _lines_like(table: pd.DataFrame, texts: list[str]) -> pd.Index:
    """The rows that hold just these texts, in any case and behind any byte order mark."""
    rows = np.arange(len(table))
    for text, (_, column) in zip(texts, table.items(), strict=True):
        column = column if len(rows) == len(table) else column.iloc[rows]
        if is_text(column):
            words = r"[\s\pZ]+".join(rf"\Q{word}\E" for word in text.replace("\\E", "").split())
            rows = rows[matches(pa.array(column), rf'(?i)^[\s\x{{feff}}"]*{words}[\s"]*$')]
        else:
            rows = rows[column.isna() if not text else column == pd.to_numeric(text, "coerce")]
        if not len(rows):
            break
    return table.index[rows]


def _hashed_lines(table: pd.DataFrame) -> pd.Index:
    first = table.iloc[:, 0]
    if not is_text(first):
        return table.index[:0]
    first = first[matches(pa.array(first), _HASH)]
    return first.index[~matches(pa.array(first), _SPREADSHEET_ERROR)]


def _are_comments(rows: pd.DataFrame, others: pd.DataFrame) -> list[bool]:
    """Behind a #, either nothing more, or words where the other rows have numbers."""
    valued = [name for name, column in others.items() if _holds_values(column)]
    return [
        not any(map(is_number, row[valued]))
        and (bool(valued) or not "".join(row.iloc[1:]).strip())
        and not re.fullmatch(r"#\w+", "".join(row).strip() if len(row) == 1 else "")
        for _, row in rows.iterrows()
    ]


def _holds_values(column: pd.Series) -> bool:
    """Whether the first rows are mostly numbers or dates."""
    if not is_text(column):
        return bool(column.notna().any())
    spellings = Spellings.of(column.iloc[:SAMPLE_ROWS], [])
    return spellings.most_are(_are_like_values(spellings))


def _are_like_values(spellings: Spellings) -> Array:
    return matches(spellings.texts, _LIKE_A_VALUE) | is_date(date_texts(spellings))


def _starts_with_labels(cells: Cells) -> bool:
    """Whether no numeric or date column parses in the first row, and one holds a word."""
    table = cells.table
    first = pd.Series(_texts(table, 0), table.columns, "str")
    if table.shape[1] == 1 or any(
        is_number(text) and _holds_values(table[name].iloc[1:]) for name, text in first.items()
    ):
        return False
    given = first[~first.isin(_NO_UNIT)]
    in_values = given[[_holds_values(table[name].iloc[1:]) for name in given.index]]
    spellings = Spellings.of(in_values, [])
    if not spellings.filled.all() or is_date(date_texts(spellings)).any():
        return False
    # Where tables were joined, the labels come again with each header.
    copies = len(_lines_like(table, list(first))) if HEADER in cells.set_aside else 1
    return not _are_like_values(spellings).all() and all(
        _count(table[name], text) <= copies for name, text in given.items()
    )


def _count(column: pd.Series, text: str) -> int:
    return int((column.str.strip() == text).sum()) if is_text(column) else 0


def set_aside_notes(cells: Cells, target: str) -> None:
    """The last rows, where each holds one cell of words that its column has nowhere above."""
    table = cells.table
    end = len(table)
    while end > max(1, len(table) - _MAX_NOTES):
        if not _is_note(table.iloc[:end], target):
            break
        end -= 1
    cells.drop(table.index[end:], NOTE)


def _is_note(table: pd.DataFrame, target: str) -> bool:
    last = zip(table.columns, _texts(table, -1), strict=True)
    filled = {name: text for name, text in last if text not in MISSING_WORDS}
    if len(filled) != 1:
        return False
    ((name, text),) = filled.items()
    if not re.search(r"[^\W\d]{3}", text) or _count(table[name], text) != 1:
        return False
    if name != target:
        return True
    # An answer can be words too, so here it takes more.
    is_set_off = table.index[-1] - table.index[-2] > 1 and name == table.columns[0]
    return ": " in text or (len(text.split()) > 2 and (is_set_off or _holds_values(table[name])))


def refuse_doubtful_rows(cells: Cells, roles: Roles) -> None:
    table = cells.table
    first, hashed = table.columns[0], _hashed_lines(table)
    if len(hashed) and 2 * len(hashed) < len(table) and first not in roles.categorical:
        raise NearlineError(
            f"{cells.locate(first, table.index.get_loc(hashed[0]))}, so the row could be "
            f"commented out. If so, set data.skip_lines to {hashed[:_MAX_NOTES].tolist()}. If it "
            f"is data, list {first!r} in data.categorical."
        )
    unique = 0
    while unique < min(_MAX_LABEL_ROWS, len(table) - 1) and _stands_alone(table, unique):
        unique += 1
    if unique and roles.target not in roles.categorical:
        lines = list(range(table.index[0], table.index[unique]))
        raise NearlineError(
            f"{cells.path}, line {lines[0]}: none of its cells occurs again in its column, so it "
            f"could hold labels, as surveys put under the header. If so, set data.skip_lines to "
            f"{lines}. If it is data, list {roles.target!r} in data.categorical."
        )


def _stands_alone(table: pd.DataFrame, row: int) -> bool:
    """Whether a row is all texts that occur nowhere else, though its columns' other cells do."""
    given = {name: text for name, text in zip(table, _texts(table, row), strict=True) if text}
    if len(given) < 2 or not all(is_text(table[name]) for name in given):
        return False
    if any(
        _holds_values(table[name]) or _count(table[name], text) > 1 for name, text in given.items()
    ):
        return False
    return any(2 * table[name].nunique() <= len(table) for name in given)
