"""A typed table as the matrix of numbers and level codes that an encoding describes."""

from functools import reduce
from typing import NoReturn

import numpy as np
import pandas as pd

from nearline.arrays import Array
from nearline.errors import NearlineError
from nearline.limits import MAX_CELLS, MAX_MAGNITUDE, require_within
from nearline.maths.matrix import UNSEEN, Category, Matrix
from nearline.models.encoding.encoding import Encoding, levels_of
from nearline.models.encoding.filling import numbers_in, recode
from nearline.models.encoding.functions import FUNCTIONS
from nearline.models.encoding.terms import MISSING, Part, Variable


def design_matrix(encoding: Encoding, table: pd.DataFrame) -> Matrix:
    codes = {part.variable: codes_of(part, table) for part in encoding.categories}
    return matrix_with_codes(encoding, table, codes)


def codes_of(part: Part, table: pd.DataFrame) -> Array:
    return recode(*levels_of(table, part.variable), part.levels or [])


def matrix_with_codes(
    encoding: Encoding, table: pd.DataFrame, codes: dict[Variable, Array]
) -> Matrix:
    def category(part: Part, start: int = 0) -> Category:
        shares = np.array(part.shares)
        mix = shares if encoding.average_unseen else np.zeros_like(shares)
        return Category(codes[part.variable], mix, part.reference, start)

    filled = encoding.filling.apply(table)
    column_at = {name: at for at, name in enumerate(encoding.filling.numbers)}

    def columns(part: Part) -> Array:
        name = part.variable.column
        if part.levels:
            return category(part).indicators(slice(None))
        if part.variable.function == MISSING:
            return np.isnan(numbers_in(table, [name])).astype(np.float64)
        return _applied(part.variable, filled[:, column_at[name]])[:, None]

    written = [(term, span) for term, span in encoding.spans if not term.is_category]
    positions = np.array([at for _, span in written for at in range(span.start, span.stop)], int)
    if len(written) == len(column_at) and all(term.is_plain_number for term, _ in written):
        numbers = filled  # often the caller's own array, without a copy
    else:
        require_cells(len(table), len(positions))
        numbers, start = np.empty((len(table), len(positions)), order="F"), 0
        for term, _ in written:
            numbers[:, start : start + term.width] = reduce(_products, map(columns, term.parts))
            start += term.width
    categories = [
        category(term.parts[0], span.start) for term, span in encoding.spans if term.is_category
    ]
    return Matrix(numbers, positions, categories)


def require_cells(n_rows: int, n_columns: int) -> None:
    require_within(
        n_rows * n_columns,
        MAX_CELLS,
        "rows times encoded columns",
        "Leave out features or terms with many levels, or use fewer rows.",
    )


def unseen_rows(encoding: Encoding, table: pd.DataFrame) -> dict[Variable, Array]:
    """For each category that has any, a mask of the rows whose level training never saw."""
    masks = {one.variable: codes_of(one, table) == UNSEEN for one in encoding.categories}
    return {variable: mask for variable, mask in masks.items() if mask.any()}


def _applied(variable: Variable, values: Array) -> Array:
    if function := FUNCTIONS.get(variable.function):
        if (outside := function.is_outside(values)).any():
            raise NearlineError(
                f"the term {variable} needs values {function.domain}, but {variable.column!r} "
                f"holds {values[outside][0]:g}. Remove the term, or correct or shift the column."
            )
        values = function.apply(values)
    with np.errstate(over="ignore"):
        return np.asarray(values**variable.power)


def _products(left: Array, right: Array) -> Array:
    with np.errstate(all="ignore"):
        return np.asarray((left[:, :, None] * right[:, None, :]).reshape(len(left), -1))


def require_finite(matrix: Matrix, encoding: Encoding, table: pd.DataFrame) -> None:
    low, high = matrix.numbers.min(initial=0), matrix.numbers.max(initial=0)
    if not -MAX_MAGNITUDE <= low <= high <= MAX_MAGNITUDE:
        refuse_values(encoding, table)


def refuse_values(encoding: Encoding, table: pd.DataFrame) -> NoReturn:
    """Find the column behind a result that is not finite."""
    filling = encoding.filling
    for name, values in zip(filling.numbers, numbers_in(table, filling.numbers).T, strict=True):
        if np.isinf(values).any():
            raise NearlineError(f"the column {name!r} has infinite values. Remove those rows.")
        if np.isnan(values).any() and name not in filling.medians:
            raise NearlineError(
                f"the column {name!r} has missing values (NaN). Remove those rows, "
                'or fit with missing="regression".'
            )
    raise NearlineError(
        f"a feature, power or product is beyond {MAX_MAGNITUDE:g}, too large to square. "
        "Change its unit, or lower the degree."
    )
