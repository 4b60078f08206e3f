"""Least squares in exact fractions, by the normal equations: the oracle for accuracy."""

import math
from fractions import Fraction

import numpy as np


def as_integers(column):
    """A column of fractions as integers over one denominator, which keeps long sums quick."""
    denominator = math.lcm(*(value.denominator for value in column))
    return np.array([int(value * denominator) for value in column], object), denominator


def exact_fit(X, y, intercept=True, degree=1):
    """Coefficients and standard errors, in nearline's order of terms."""
    raw = [[Fraction(value) for value in column] for column in np.asarray(X, float).T.tolist()]
    powers = [[value**power for value in one] for one in raw for power in range(2, degree + 1)]
    ones = [[Fraction(1)] * len(y)] * intercept
    columns = [as_integers(one) for one in (*ones, *raw, *powers, [*map(Fraction, y.tolist())])]
    gram = [[Fraction(a @ b, da * db) for b, db in columns] for a, da in columns]
    p = len(gram) - 1
    rows = [gram[i] + [Fraction(i == j) for j in range(p)] for i in range(p)]
    for i in range(p):
        rows[i] = [value / rows[i][i] for value in rows[i]]
        for other in set(range(p)) - {i}:
            rows[other] = [
                a - rows[other][i] * b for a, b in zip(rows[other], rows[i], strict=True)
            ]
    beta = [row[p] for row in rows]
    residual = gram[p][p] - sum(b * g for b, g in zip(beta, gram[p], strict=False))
    errors = [math.sqrt(residual / (len(y) - p) * rows[i][p + 1 + i]) for i in range(p)]
    return np.array([float(b) for b in beta]), np.array(errors)


def digits(found, expected):
    """Correct digits in the worst entry; absolute where the expected value is 0."""
    found, expected = np.atleast_1d(found), np.atleast_1d(np.asarray(expected, float))
    error = np.abs(found - expected) / np.where(expected == 0, 1, np.abs(expected))
    return -np.log10(np.maximum(error.max(initial=0), 1e-17))


def all_coefficients(model):
    return np.append([model.intercept_] * model.intercept, model.coef_)
