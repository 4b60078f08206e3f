import numpy as np
import pytest
from scipy.linalg import block_diag
from scipy.optimize import minimize
from scipy.special import log_softmax

from nearline.maths.hybrid.design import Design, with_columns
from nearline.maths.hybrid.equations import Penalty
from nearline.maths.hybrid.fits import ClassFit, NumberFit
from nearline.maths.matrix import Category, Matrix

SHAPES = {
    "written": (400, 3, True),
    "coded": (400, 70, True),
    "in blocks": (400, 70, False),
    "wide": (30, 70, True),
}


@pytest.fixture(params=SHAPES)
def design_and_dense(request, rng, monkeypatch):
    n, levels, keep = SHAPES[request.param]
    monkeypatch.setattr("nearline.maths.gram.MAX_BLOCK_ROWS", 128)
    numbers, codes = np.c_[np.ones(n), rng.normal(size=n)], rng.integers(levels, size=n)
    source = Matrix(
        numbers, np.arange(2), [Category(codes, np.bincount(codes, minlength=levels) / n, None, 2)]
    )
    design = Design(
        source, lambda rows: with_columns(rows.compact(), rows.numbers[:, 1:] ** 2), keep
    )
    return design, np.column_stack([numbers, np.eye(levels)[codes], numbers[:, 1] ** 2])


def test_a_number_fit_is_ridge_regression(design_and_dense, rng):
    design, x = design_and_dense
    y, diagonal = rng.normal(size=(len(x), 1)), rng.uniform(1, 9, x.shape[1] - 2)
    corner = np.array([[3.0, 1.0], [1.0, 2.0]])
    penalty = block_diag(np.diag(diagonal), corner)
    fit = NumberFit(design, y)
    freedom = fit.improve(Penalty(diagonal, corner))
    solver = np.linalg.solve(x.T @ x + penalty, x.T)
    assert fit.coefficients == pytest.approx(solver @ y, abs=1e-8)
    assert freedom == pytest.approx(np.diag(solver @ x)[:-2], abs=1e-7)
    squares = np.sum((y - x @ solver @ y) ** 2)
    assert fit.noise == pytest.approx(squares / (len(x) - freedom.sum()))


@pytest.mark.parametrize("n_classes", [2, 3])
def test_a_class_fit_reaches_the_penalised_likelihoods_peak(design_and_dense, rng, n_classes):
    design, x = design_and_dense
    classes = (np.outer(x[:, 1], range(n_classes)) + rng.gumbel(size=(len(x), n_classes))).argmax(1)
    targets, outputs = np.eye(n_classes)[classes], 1 if n_classes == 2 else n_classes

    def loss(flat):
        coefficients = flat.reshape(-1, outputs)
        logs = log_softmax(np.pad(x @ coefficients, ((0, 0), (n_classes - outputs, 0))), axis=1)
        slope = x.T @ (np.exp(logs) - targets)[:, -outputs:] + 30 * coefficients
        return 15 * flat @ flat - np.sum(targets * logs), slope.ravel()

    # A start this far off makes a full Newton step overshoot.
    fit = ClassFit(design, targets[:, -outputs:], rng.normal(0, 3, (x.shape[1], outputs)))
    for _ in range(15):
        fit.improve(Penalty(np.full(x.shape[1], 30.0)))
    best = minimize(loss, np.zeros(fit.coefficients.size), jac=True)
    assert fit.coefficients.ravel() == pytest.approx(best.x, abs=1e-4)
