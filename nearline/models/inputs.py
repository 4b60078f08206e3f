"""Arrays, lists and tables from Python callers, as DataFrames and vectors."""

from dataclasses import replace
from typing import Any, get_args

import numpy as np
import pandas as pd

from nearline.arrays import Array
from nearline.errors import NearlineError
from nearline.models.sample import Missing, Sample, require_usable_target
from nearline.settings.params import TaskSetting
from nearline.splits.copies import judge_copies


def as_table(X: Any, width: int | None = None) -> pd.DataFrame:
    """Whatever has named or typed columns keeps them. `width` is that of a fitted model."""
    if hasattr(X, "to_pandas"):  # Arrow and Polars
        X = X.to_pandas()
    if hasattr(X, "toarray"):
        raise NearlineError("X is sparse. Pass a dense table, with each category as one column.")
    if isinstance(X, pd.Series):
        return X.to_frame()
    if isinstance(X, pd.DataFrame) or (isinstance(X, np.ndarray) and X.dtype.names):
        return pd.DataFrame(X)
    try:
        matrix = _as_array(X)
    except ValueError:
        raise NearlineError("the rows of X differ in length. Make them equal.") from None
    if matrix.ndim != 2 and not (matrix.ndim == 1 and width in (None, 1)):
        raise NearlineError(f"X has shape {matrix.shape}. Reshape your data to rows by columns.")
    if matrix.dtype.kind == "c":
        raise NearlineError("Complex data not supported. Pass X as real numbers.")
    table = pd.DataFrame(matrix, copy=False)
    return table.infer_objects() if matrix.dtype == object else table


def _as_array(values: Any) -> Array:
    if np.ma.is_masked(values):
        blank: Any = np.nan if values.dtype.kind in "fiu" else None
        return np.asarray(np.where(values.mask, blank, values))
    array = np.asarray(values)
    if array.dtype.kind == "U" and isinstance(values, list | tuple):
        return np.array(values, object)  # or numbers and NaN among words would become words
    return array


def has_names(table: pd.DataFrame) -> bool:
    return list(table.columns) != list(range(table.shape[1]))


def named(table: pd.DataFrame, names: list[str] | None) -> pd.DataFrame:
    """Columns take `names` by position if given, else their own, else x1, x2 and so on."""
    n_rows, width = table.shape
    if not n_rows or not width:
        raise NearlineError(
            f"X is empty: 0 {'feature' if n_rows else 'row'}(s) (shape={table.shape}) while a "
            "minimum of 1 is required."
        )
    if names is None:
        own = table.columns if has_names(table) else (f"x{i + 1}" for i in range(width))
        names = [str(name) for name in own]
    if len(set(names)) < width:
        raise NearlineError("X has two columns of the same name. Rename one.")
    return table.set_axis(names, axis=1)


def to_vector(values: Any, name: str, X: Any, n_rows: int) -> Array:
    """One value for each row of X."""
    if values is None:
        raise NearlineError(f"the model requires {name} to be passed, but the target y is None.")
    _require_aligned(X, values, name)
    vector = _as_array(values)
    if vector.shape not in ((n_rows,), (n_rows, 1)):
        raise NearlineError(
            f"{name} has shape {vector.shape}. Pass one value for each of the {n_rows} rows of X."
        )
    vector = vector.reshape(n_rows)
    if vector.dtype != object:
        return vector
    if pd.isna(vector).any():
        raise NearlineError(f"{name} has missing values. Remove those rows.")
    if pd.api.types.infer_dtype(vector) == "decimal":
        return vector.astype(np.float64)
    return np.asarray(pd.Series(vector).infer_objects().to_numpy())


def _require_aligned(X: Any, vector: Any, name: str) -> None:
    """Rows are paired by position, which is a mistake if their labels say otherwise."""
    if not (hasattr(X, "iloc") and hasattr(vector, "iloc")):
        return
    first, second = X.index, vector.index
    if first.nlevels != second.nlevels or first.equals(second):
        return
    if first.isin(second).all() and second.isin(first).all():
        raise NearlineError(
            f"X and {name} have the same index in another order. Pass {name}.loc[X.index], "
            f"or {name}.to_numpy() to pair the rows by position."
        )


def to_sample(
    X: Any, table: pd.DataFrame, y: Any, groups: Any, times: Any, task: str, missing: Missing
) -> tuple[Sample, Array | None]:
    """The sample, and for a class target the caller's own labels. `table` is X, typed."""
    if task not in get_args(TaskSetting):
        raise NearlineError(f"task is {task!r}; expected auto, regression or classification.")
    if missing not in get_args(Missing):
        raise NearlineError(f"missing is {missing!r}; expected error, median or regression.")
    target, labels = _target(to_vector(y, "y", X, len(table)), y, task)
    sample = Sample(table, str(getattr(y, "name", None) or "y"), target, is_borrowed=True)
    sample.classes = None if labels is None else [level_name(label) for label in labels]
    sample.missing = missing
    if groups is not None:
        sample.groups = _ranks(to_vector(groups, "groups", X, len(table)), "groups")[0]
    if times is not None:
        sample.times = _ranks(_as_times(to_vector(times, "times", X, len(table))), "times")[0]
    require_usable_target(sample.target_name, sample.target, sample.classes)
    return sample, labels


def with_copies_grouped(sample: Sample) -> Sample:
    if sample.groups is not None:
        return sample
    target = pd.Series(sample.target, sample.table.index, np.float64)
    rows = pd.concat([sample.table, target], axis=1, ignore_index=True).rename(columns=str)
    return replace(sample, groups=judge_copies(rows))


def _target(vector: Array, y: Any, task: str) -> tuple[Array, Array | None]:
    if vector.dtype.kind in "mMc":
        raise NearlineError(f"y holds {vector.dtype} values. Convert them to numbers.")
    is_text = vector.dtype.kind not in "fiu" or str(getattr(y, "dtype", "")) == "category"
    if task == "regression" or (task == "auto" and not is_text):
        if vector.dtype.kind not in "fiub":
            raise NearlineError('y holds text. Pass numbers, or use task="classification".')
        return vector.astype(np.float64, copy=False), None
    codes, labels = _ranks(vector, "y")
    if labels.dtype.kind == "f" and not np.isfinite(labels).all():
        raise NearlineError("y has infinite values. Remove those rows.")
    if labels.dtype.kind == "f" and (labels % 1).any() and 2 * len(labels) > len(codes):
        raise NearlineError('y holds continuous numbers, not classes. Use task="regression".')
    return codes, labels


def level_name(label: Any) -> str:
    if isinstance(label, bool | np.bool_):
        return str(label).lower()
    return str(label).removesuffix(".0") if isinstance(label, float) else str(label)


def _as_times(values: Array) -> Array:
    if pd.api.types.infer_dtype(values) != "string":
        return values
    moments = pd.to_datetime(values, format="ISO8601", errors="coerce", utc=True)
    if moments.isna().any():
        raise NearlineError("times holds text. Convert it with pandas.to_datetime.")
    return np.asarray(moments.tz_localize(None))


def _ranks(values: Array, name: str) -> tuple[Array, Array]:
    """Each row's position among the distinct values, and those values in order."""
    if pd.api.types.infer_dtype(values).startswith("mixed") or pd.isna(values).any():
        raise NearlineError(f"{name} has missing values or mixes types. Use values of one type.")
    codes, labels = pd.factorize(values, sort=True)
    return codes, np.asarray(labels)
