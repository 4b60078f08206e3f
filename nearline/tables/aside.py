"""Rows that are plainly no data are set aside. One that could be either stops the run."""

import re
from collections.abc import Collection

import numpy as np
import pandas as pd
import pyarrow as pa

from nearline.arrays import Array
from nearline.errors import NearlineError
from nearline.tables.cells import COMMENT, HEADER, LABELS, NOTE, SAMPLE_ROWS, UNNAMED, Cells
from nearline.tables.roles import Roles
from nearline.tables.values.dates import are_dates
from nearline.tables.values.decimals import is_number
from nearline.tables.values.missing import MISSING_WORDS
from nearline.tables.values.texts import Spellings, is_text, matches, spell

_MAX_LABEL_ROWS = 5
_MAX_NOTES = 50
# A number or duration, whatever its sign, currency or unit: 12kg is one, and m2 is not.
_LIKE_A_NUMBER = r"^[^\pL\pN]*\d[\d.,:' ]*\S{0,8}$"
_WORD = r"[^\W\d]{3}"
_NO_UNIT = ("", "-", "--")
_SPREADSHEET_ERROR = r"^#(N/A|NA|[A-Z/0]+[!?])$"


def set_aside_headings(cells: Cells, levels: Collection[str] = ()) -> None:
    """Repeats of the header, comments, and labels or units under the header.

    One of `levels`, which training knew, shows that its row is data.
    """
    header = ["" if name.startswith(UNNAMED) else name for name in cells.table.columns]
    cells.drop(_lines_holding(cells.table, header), HEADER)
    if cells.table.empty:
        raise NearlineError(f"{cells.path}: the file has a header but no rows. Save it again.")
    cells.drop(_comments(cells.table, levels), COMMENT)
    for _ in range(_MAX_LABEL_ROWS):
        if not _starts_with_labels(cells, levels):
            break
        cells.drop(_lines_holding(cells.table, list(_texts(cells.table, 0).values())), LABELS)


def set_aside_notes(cells: Cells, target: str) -> None:
    """The last rows, as long as they hold only words that their columns have nowhere else."""
    table = cells.table
    tail = table.index[-_MAX_NOTES:]
    after_gaps = tail[1:][np.diff(tail) > 1]
    notes = []
    for line in reversed(tail[1:]):
        is_set_off = len(after_gaps) > 0 and line >= after_gaps[0]
        if not _is_note(table, table.index.get_loc(line), target, is_set_off):
            break
        notes.append(line)
    cells.drop(notes, NOTE)


def refuse_doubtful_rows(cells: Cells, roles: Roles) -> None:
    table, first = cells.table, cells.table.columns[0]
    if first not in roles.categorical and len(hashed := _hashed_lines(table)):
        raise NearlineError(
            f"{cells.locate(first, table.index.get_loc(hashed[0]))}, so the row could be "
            f"commented out. If so, add {hashed[:_MAX_NOTES].tolist()} to data.skip_lines. If it "
            f"is data, list {first!r} in data.categorical."
        )
    alone = 0
    while alone < min(_MAX_LABEL_ROWS, len(table) - 1) and _stands_alone(table, alone):
        alone += 1
    if alone and roles.target not in roles.categorical:
        lines = list(range(table.index[0], table.index[alone]))
        raise NearlineError(
            f"{cells.path}, line {lines[0]}: none of its cells occurs again in its column, so it "
            f"could hold labels, as surveys put under the header. If so, add {lines} to "
            f"data.skip_lines. If it is data, list {roles.target!r} in data.categorical."
        )


def _comments(table: pd.DataFrame, levels: Collection[str]) -> list[int]:
    """Rows that start with # and go on with nothing, or with no number where others have one."""
    hashed = _hashed_lines(table)
    if hashed.empty:
        return []
    others = table.drop(hashed)
    valued = [name for name, column in others.items() if _holds_values(column)]
    rows = table.loc[hashed].map(spell)
    words = rows[valued].map(lambda text: text.strip() not in MISSING_WORDS).any(axis=1)
    numbers = rows[valued].map(is_number).any(axis=1)
    is_bare = rows.iloc[:, 1:].map(str.strip).eq("").all(axis=1) & (table.shape[1] > 1)
    is_level = rows.iloc[:, 0].str.strip().isin(levels)
    return list(hashed[(is_bare | (words & ~numbers)) & ~is_level])


def _hashed_lines(table: pd.DataFrame) -> pd.Index:
    """Empty if # is how the column is written: most cells are like #fff, and none is like fff."""
    first = table.iloc[:, 0]
    if not is_text(first):
        return table.index[:0]
    hashed = first[matches(pa.array(first), r"^\s*#")]
    hashed = hashed[~matches(pa.array(hashed), _SPREADSHEET_ERROR)]
    tags = hashed[matches(pa.array(hashed), r"^\s*#\S")]
    is_style = 2 * len(tags) >= len(table) and not first.isin(tags.str.lstrip("# ")).any()
    return table.index[:0] if is_style else hashed.index


def _starts_with_labels(cells: Cells, levels: Collection[str]) -> bool:
    """Whether the first row has words in numeric or date columns, and no sign of being data."""
    table = cells.table
    if min(table.shape) < 2:
        return False
    first = _texts(table, 0)
    given = {name: text for name, text in first.items() if text not in _NO_UNIT}
    # Where tables were joined, the labels come again with each header.
    copies = len(_lines_holding(table, list(first.values()))) if HEADER in cells.set_aside else 1
    in_values = []
    for name, text in given.items():
        if _holds_values(table[name].iloc[1:]):
            if is_number(text) or text in MISSING_WORDS:
                return False
            in_values.append(text)
        if text in levels or _count(table[name], text) > copies:
            return False
    spellings = Spellings.of(pd.Series(in_values, dtype="str"), [])
    return not (are_dates(spellings).any() or _are_like_values(spellings).all())


def _stands_alone(table: pd.DataFrame, row: int) -> bool:
    """Whether a row is all words that occur nowhere else, although other rows' do."""
    given = {name: text for name, text in _texts(table, row).items() if text}
    for name, text in given.items():
        if _count(table[name], text) != 1 or _holds_values(table[name]):
            return False
    return len(given) > 1 and any(2 * table[name].nunique() <= len(table) for name in given)


def _is_note(table: pd.DataFrame, row: int, target: str, is_set_off: bool) -> bool:
    """Below an empty line, a note may take two cells, and need not have a word."""
    filled = {name: text for name, text in _texts(table, row).items() if text not in MISSING_WORDS}
    most_cells = 2 if is_set_off else 1
    if not 0 < len(filled) <= most_cells:
        return False
    if any(is_number(text) or _count(table[name], text) != 1 for name, text in filled.items()):
        return False
    if target not in filled:
        return is_set_off or bool(re.search(_WORD, "".join(filled.values())))
    # An answer can be words too, so in the target it takes more.
    text = filled[target]
    if _holds_values(table[target]):
        return bool(re.search(_WORD, text)) and (is_set_off or ": " in text or text.count(" ") > 1)
    return list(filled) == [table.columns[0]] and ": " in text


def _texts(table: pd.DataFrame, row: int) -> dict[str, str]:
    return {name: spell(cell).strip() for name, cell in table.iloc[row].items()}


def _count(column: pd.Series, text: str) -> int:
    return int((column.str.strip() == text).sum()) if is_text(column) else 0


def _holds_values(column: pd.Series) -> bool:
    """Whether the first rows are mostly numbers or dates."""
    if not is_text(column):
        return True
    spellings = Spellings.of(column.iloc[:SAMPLE_ROWS], [])
    return spellings.most_are(_are_like_values(spellings))


def _are_like_values(spellings: Spellings) -> Array:
    return np.asarray(matches(spellings.texts, _LIKE_A_NUMBER) | are_dates(spellings))


def _lines_holding(table: pd.DataFrame, texts: list[str]) -> pd.Index:
    """The rows of just these texts, in any letter case."""
    rows = np.arange(len(table))
    for name, text in zip(table.columns, texts, strict=True):
        column = table[name] if len(rows) == len(table) else table[name].iloc[rows]
        if is_text(column):
            words = r"[\s\pZ]+".join(map(re.escape, text.split()))
            rows = rows[matches(pa.array(column), rf'(?i)^[\s"\x{{feff}}]*(# )?{words}[\s"]*$')]
        else:
            rows = rows[column == pd.to_numeric(text, "coerce") if text else column.isna()]
        if not len(rows):
            break
    return table.index[rows]
