"""Your derived columns. `clean` and `nearline predict` both apply this function."""

import pandas as pd


def add_features(table: pd.DataFrame) -> pd.DataFrame:
    """Add or change columns, and keep the rows and the target as they are.

    Compute each row from its own cells. A mean over the table would leak between folds, and
    would be another number for the rows given to `predict`.
    """
    # table["price_per_room"] = table["asking_price"] / table["rooms"]
    # table["age"] = table["sold"].dt.year - table["built"]
    return table
