"""Solving A x = b in exact fractions, with the working kept."""

from dataclasses import dataclass
from typing import Any, Literal

from sympy import QQ, Matrix
from sympy.polys.matrices import DomainMatrix


@dataclass
class Elimination:
    """Vectors and matrices of SymPy rationals; positions count from 0."""

    case: Literal["one", "infinite", "none"]
    echelon: Any
    reduced_b: Any
    exchanges: list[tuple[int, int]]
    pivot_columns: list[int]
    pivots: list[Any]
    column_space: list[Any]
    null_space: list[Any]
    conditions: list[Any]  # b is reachable exactly when it is orthogonal to all of these
    x: Any  # a solution, or else the least-squares x of minimum norm
    projection: Any
    error: Any


def eliminate(rows: list[list[Any]], values: list[Any]) -> Elimination:
    a, b = _exact(Matrix(rows)), _exact(Matrix(values))
    n_rows, n_columns = a.shape
    # SymPy's Matrix takes the first non-zero pivot and passes over a column without one.
    lower, echelon, exchanges = a.to_Matrix().LUdecomposition()
    reduced_b = lower.lower_triangular_solve(b.to_Matrix().permute(exchanges))
    reduced, pivot_columns = a.rref()
    rank = len(pivot_columns)

    # With A = C R of full rank, the pseudoinverse is R' (C' A R')^-1 C'.
    columns, row_space = a.extract(range(n_rows), pivot_columns), reduced[:rank, :].transpose()
    x = DomainMatrix.zeros((n_columns, 1), QQ).to_dense()
    if rank:
        across = columns.transpose()
        x = row_space * (across * a * row_space).lu_solve(across * b)
    projection = a * x
    error = (b - projection).to_Matrix()
    solvable = error.is_zero_matrix
    return Elimination(
        "none" if not solvable else "one" if rank == n_columns else "infinite",
        echelon,
        reduced_b,
        [(first, second) for first, second in exchanges],
        list(pivot_columns),
        [echelon[row, column] for row, column in enumerate(pivot_columns)],
        [a.to_Matrix()[:, column] for column in pivot_columns],
        _null_space(a),
        _null_space(a.transpose()),
        x.to_Matrix(),
        projection.to_Matrix(),
        error,
    )


def _exact(matrix: Any) -> Any:
    return DomainMatrix.from_Matrix(matrix).convert_to(QQ).to_dense()


def _null_space(matrix: Any) -> list[Any]:
    basis = matrix.nullspace(divide_last=True).to_Matrix()
    return [basis[row, :].T for row in range(basis.rows)]
