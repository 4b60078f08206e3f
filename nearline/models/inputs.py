"""Arrays and DataFrames from Python callers, as the frames that the models take."""

from typing import Any

import numpy as np

from nearline.arrays import Array
from nearline.errors import NearlineError
from nearline.frame import BLANK, Categories, Column, Dates, Frame, Sample, number_label


def as_table(X: Any) -> Any:
    """Whatever has named or typed columns becomes a DataFrame, so that it keeps them."""
    if hasattr(X, "to_pandas"):  # Arrow and Polars
        X = X.to_pandas()
    if isinstance(X, np.ndarray) and X.dtype.names:
        import pandas as pd

        return pd.DataFrame(X)
    return X.to_frame() if hasattr(X, "to_frame") else _unmasked(X)


def _unmasked(values: Any) -> Any:
    if not (isinstance(values, np.ndarray) and hasattr(values, "mask") and values.mask.any()):
        return values
    missing: Any = np.nan if values.dtype.kind in "fiu" else None
    return np.where(values.mask, missing, values)


def require_aligned(X: Any, **vectors: Any) -> None:
    """Rows are paired by position, which is a mistake if their labels say otherwise."""
    for name, vector in vectors.items():
        if not (hasattr(X, "iloc") and hasattr(vector, "iloc")):
            continue
        first, second = X.index, vector.index
        if first.nlevels != second.nlevels or first.equals(second):
            continue
        if first.isin(second).all() and second.isin(first).all():
            raise NearlineError(
                f"X and {name} have the same index in another order. Pass {name}.loc[X.index], "
                f"or {name}.to_numpy() to pair the rows by position."
            )


def has_names(table: Any) -> bool:
    return hasattr(table, "columns") and list(table.columns) != list(range(len(table.columns)))


def to_frame(table: Any, names: list[str] | None = None) -> Frame:
    """Columns take `names` by position if given, else their own, else x1, x2 and so on."""
    if not hasattr(table, "columns"):
        table = _as_matrix(table, names)
    n_rows, width = table.shape
    if names is None:
        own = table.columns if has_names(table) else (f"x{i + 1}" for i in range(width))
        names = [str(name) for name in own]
    if len(names) != width:
        raise NearlineError(
            f"X has {width} columns, and the model was fitted on {len(names)}. Pass the same ones."
        )
    if len(set(names)) < width:
        raise NearlineError("X has two columns of the same name. Rename one.")
    if not n_rows or not width:
        raise NearlineError(f"X is empty (shape {table.shape}). Pass at least one row and column.")

    is_array = isinstance(table, np.ndarray)
    dtypes = [table.dtype] if is_array else table.dtypes
    if all(isinstance(dtype, np.dtype) and dtype.kind in "fiu" for dtype in dtypes):
        positions = {name: position for position, name in enumerate(names)}
        return Frame(names, np.asarray(table, np.float64), positions, {}, {})
    columns = table.T if is_array else (table[name] for name in table.columns)
    return Frame.of(
        {name: _to_column(name, values) for name, values in zip(names, columns, strict=True)},
        n_rows,
    )


def _as_matrix(table: Any, names: list[str] | None) -> Array:
    try:
        matrix = np.asarray(table)
    except ValueError:
        raise NearlineError("the rows of X differ in length. Make them equal.") from None
    if matrix.dtype.kind == "U" and not isinstance(table, np.ndarray):
        matrix = np.array(table, object)  # a list that mixes numbers and text
    if matrix.ndim == 1 and (names is None or len(names) == 1):
        return matrix[:, None]
    if matrix.ndim != 2:
        raise NearlineError(f"X has shape {matrix.shape}. Pass a dense table of rows by columns.")
    return matrix


def _to_column(name: str, values: Any) -> Column:
    import pandas as pd

    series = pd.Series(values if isinstance(values, pd.Series) else np.asarray(values))
    kind = pd.api.types.infer_dtype(series)
    if kind in ("floating", "integer", "mixed-integer-float", "decimal", "empty"):
        return np.asarray(series.to_numpy(np.float64, na_value=np.nan))
    if kind in ("datetime64", "datetime", "date"):
        moments = pd.to_datetime(series)
        utc = pd.to_datetime(moments, utc=True)
        return Dates(
            *(one.dt.tz_localize(None).to_numpy("datetime64[us]") for one in (moments, utc))
        )
    if kind not in ("string", "boolean", "categorical"):
        raise NearlineError(
            f"the column {name!r} holds {kind} values. Make it all numbers, all text or all dates."
        )
    codes, labels = pd.factorize(series)
    return Categories.of(np.where(codes < 0, len(labels), codes), [*map(_label, labels), BLANK])


def _label(value: Any) -> str:
    if isinstance(value, bool | np.bool_):
        return str(value).lower()
    return number_label(value) if isinstance(value, float) else str(value) or BLANK


def _to_vector(values: Any, name: str, n_rows: int) -> Array:
    vector = np.asarray(_unmasked(values))
    if vector.dtype.kind == "U" and isinstance(values, list):
        vector = np.array(values, object)  # or a NaN among words would become the word "nan"
    if vector.shape not in ((n_rows,), (n_rows, 1)):
        raise NearlineError(
            f"{name} has shape {vector.shape}. Pass one value for each of the {n_rows} rows of X."
        )
    vector = vector.reshape(n_rows)
    if vector.dtype.kind == "O":
        import pandas as pd

        if pd.isna(vector).any():
            raise NearlineError(f"{name} has missing values. Remove those rows.")
        if pd.api.types.infer_dtype(vector) == "decimal":
            return vector.astype(np.float64)
        vector = pd.Series(vector).infer_objects().to_numpy()
    if name == "y" and vector.dtype.kind in "mMc":
        raise NearlineError(f"y holds {vector.dtype} values. Convert them to numbers.")
    return vector


def _ranks(values: Array, name: str) -> tuple[Array, Array]:
    """The distinct values in order, and each row's position among them."""
    import pandas as pd

    if pd.api.types.infer_dtype(values).startswith("mixed") or pd.isna(values).any():
        raise NearlineError(f"{name} has missing values or mixes types. Use values of one type.")
    if name == "times" and pd.api.types.infer_dtype(values) == "string":
        values = pd.to_datetime(values, format="ISO8601", errors="coerce", utc=True)
        if pd.isna(values).any():
            raise NearlineError("times holds text. Convert it with pandas.to_datetime.")
    codes, labels = pd.factorize(values, sort=True)
    return np.asarray(labels), codes


def to_sample(
    frame: Frame, y: Any, groups: Any, times: Any, task: str, missing: str
) -> tuple[Sample, Array | None]:
    """The sample, and for a class target the caller's own labels."""
    if task not in ("auto", "regression", "classification"):
        raise NearlineError(f"task is {task!r}; expected auto, regression or classification.")
    if missing not in ("error", "median"):
        raise NearlineError(f"missing is {missing!r}; expected error or median.")
    target, labels = _to_vector(y, "y", len(frame)), None
    is_text = target.dtype.kind not in "fiu" or str(getattr(y, "dtype", "")) == "category"
    if task == "classification" or (task == "auto" and is_text):
        labels, target = _ranks(target, "y")
    elif target.dtype.kind in "fiub":
        target = target.astype(np.float64, copy=False)
    else:
        raise NearlineError('y holds text. Pass numbers, or use task="classification".')
    groups, times = (
        None if values is None else _ranks(_to_vector(values, name, len(frame)), name)[1]
        for name, values in (("groups", groups), ("times", times))
    )
    classes = None if labels is None else [_label(label) for label in labels]
    name = str(getattr(y, "name", None) or "y")
    return Sample(frame, name, target, classes, groups, times, missing == "median"), labels
