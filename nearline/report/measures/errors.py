"""Where the held-out errors lie."""

import pandas as pd

from nearline.report.measures.association import by_association
from nearline.report.measures.rows import is_category

_FEWEST_ROWS = 5  # for a level's mean error to say anything
_MOST_COLUMNS = 4


def error_sizes(held_out: pd.DataFrame) -> pd.Series:
    """Each row's absolute error, or for classes 1 where it is wrong."""
    actual, predicted = held_out["actual"], held_out["prediction"]
    return (
        (actual != predicted).astype(float) if is_category(actual) else (predicted - actual).abs()
    )


def errors_by_level(
    held_out: pd.DataFrame, features: pd.DataFrame, groups: pd.Series | None
) -> dict[str, pd.DataFrame]:
    """For the groups, and the categories whose levels differ most: rows, error and bias."""
    categories = features.select_dtypes("category").reindex(held_out.index)
    if groups is None and categories.empty:
        return {}
    errors = pd.DataFrame({"error": error_sizes(held_out)})
    if not is_category(held_out["actual"]):
        errors["bias"] = held_out["prediction"] - held_out["actual"]
    # By rank, or one wild error in a rare level would choose its column.
    uneven = by_association(categories, errors["error"].rank())[:_MOST_COLUMNS]
    columns = [] if groups is None else [groups.reindex(held_out.index)]

    tables = {}
    for column in [*columns, *(categories[name] for name in uneven)]:
        levels = errors.groupby(column, observed=True)
        table = levels.mean().assign(rows=levels.size())
        table = table[table["rows"] >= _FEWEST_ROWS]
        if len(table) > 1:
            tables[str(column.name)] = table.sort_values("error", ascending=False, kind="stable")
    return tables
