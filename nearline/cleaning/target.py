"""The target: whether it holds numbers or classes, and which rows have none."""

import numpy as np
import pandas as pd

from nearline.arrays import Array
from nearline.errors import NearlineError
from nearline.settings.params import TaskSetting
from nearline.tables.schema import BLANK
from nearline.tables.selection import is_mostly_distinct
from nearline.tables.values.missing import NULL_WORDS


def as_target(column: pd.Series, task: TaskSetting) -> pd.Series:
    """Numbers or classes, with NaN in a row that has none."""
    if column.dtype.kind == "M":
        raise NearlineError(f"data.target: {column.name!r} holds dates. Choose numbers or classes.")
    if column.dtype != "category":
        return column

    # NA is a missing class, except among other two-letter codes, where it is Namibia.
    levels = list(column.cat.categories)
    named = set(levels) - {BLANK, "NA", *NULL_WORDS}
    among_codes = all(len(level) == 2 and level.isupper() for level in named)
    classes = column.cat.set_categories(
        [level for level in levels if level in named or (level == "NA" and among_codes)]
    )
    if task == "auto" and is_mostly_distinct(len(named), classes.count()):
        raise NearlineError(
            f"data.target: {column.name!r} holds {len(named):,} different texts, such as "
            f"{min(named)!r}, which look like neither numbers nor classes. Make them plain "
            "numbers, or set data.task to classification."
        )
    if task != "regression":
        return classes
    if not named <= {"true", "false"}:
        raise NearlineError(
            f"data.task is regression, but the target {column.name!r} holds text such as "
            f"{min(named)!r}. Set it to auto, or choose a numeric target."
        )
    return (column == "true").astype(np.float64).where(column.isin(named))


def target_values(target: pd.Series) -> tuple[Array, list[str] | None]:
    """The numbers, or else each row's position in the list of classes, and that list."""
    if target.dtype == "category":
        return target.array.codes.astype(np.intp), target.array.categories.tolist()
    return target.to_numpy(), None
