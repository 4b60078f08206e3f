"""Running a project's own `add_features`, for `clean` and `predict` alike."""

import traceback
from collections.abc import Callable
from pathlib import Path
from typing import TypeAlias

import pandas as pd

from nearline.errors import NearlineError, listing
from nearline.tables.schema import BLANK

AddFeatures: TypeAlias = Callable[[pd.DataFrame], pd.DataFrame]


def derive(table: pd.DataFrame, add_features: AddFeatures) -> tuple[pd.DataFrame, list[str]]:
    """The table that `add_features` makes, and the columns that it added or changed.

    Those are as it left them, for a schema to type. The others keep their types.
    """
    plain = _as_pandas_reads_it(table)
    made = _call(add_features, plain.copy(deep=False))
    made = _in_the_order_of(plain, made)
    names = [name for name in made if name not in plain or not made[name].equals(plain[name])]
    untouched = [name for name in table.select_dtypes("category") if name in made]
    for name in set(untouched) - set(names):
        made[name] = table[name]
    return made, names


def made_from_target(
    table: pd.DataFrame, target: str, add_features: AddFeatures, derived: pd.DataFrame
) -> list[str]:
    """The `derived` columns that follow their own row's target. A lag of it is fair."""
    known = table[target][table[target].notna() & (table[target] != BLANK)]
    complete = known[derived.notna().all(axis=1)]
    if known.empty:
        return []
    line = (known if complete.empty else complete).sort_values().index[0]
    altered = table.copy()
    altered.loc[line, target] = known.sort_values().iloc[-1]

    def moved_in(given: pd.DataFrame) -> list[str]:
        again, _ = derive(given, add_features)
        names = derived.columns.intersection(again.columns)
        return [name for name in names if str(again.at[line, name]) != str(derived.at[line, name])]

    suspects = moved_in(altered)
    random = moved_in(table) if suspects else []
    return [name for name in suspects if name not in random]


def _as_pandas_reads_it(table: pd.DataFrame) -> pd.DataFrame:
    """Categories become text or flags, with blanks missing, as they are in `pd.read_csv`."""
    plain = table.copy(deep=False)
    for name, column in table.select_dtypes("category").items():
        is_blank = column == BLANK
        if set(column.cat.categories) - {BLANK} in ({"false", "true"}, {"false"}, {"true"}):
            flags = column == "true"
            plain[name] = flags.astype("boolean").mask(is_blank) if is_blank.any() else flags
        else:
            plain[name] = column.astype(str).mask(is_blank)
    return plain


def _call(add_features: AddFeatures, table: pd.DataFrame) -> pd.DataFrame:
    try:
        made = add_features(table)
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)[1:]
        where = f" at line {frames[0].lineno} of {Path(frames[0].filename).name}" if frames else ""
        raise NearlineError(
            f"add_features failed{where} with {type(error).__name__}: {error}. Correct it there; "
            f"the table it gets has the columns {listing(table.columns)}."
        ) from error
    if not isinstance(made, pd.DataFrame):
        raise NearlineError(
            f"add_features returned {type(made).__name__}. End it with `return table`."
        )
    made = made.rename(columns=str)
    if made.columns.has_duplicates:
        twice = listing(made.columns[made.columns.duplicated()].unique())
        raise NearlineError(f"add_features made several columns named {twice}. Rename them.")
    return made


def _in_the_order_of(given: pd.DataFrame, made: pd.DataFrame) -> pd.DataFrame:
    """Undo a sort, or a merge's new index. Any other change of the rows is refused."""
    if made.index.equals(given.index):
        return made
    if len(made) == len(given):
        if made.index.is_unique and made.index.isin(given.index).all():
            return made.loc[given.index]
        shared = given.columns.intersection(made.columns)
        renumbered = made.set_axis(given.index)
        if len(shared) and renumbered[shared].equals(given[shared]):
            return renumbered
    raise NearlineError(
        f"add_features got {len(given):,} rows and returned {len(made):,} with another index. "
        "It must keep every row and the index: use join rather than merge, and remove unwanted "
        "rows from the file."
    )
