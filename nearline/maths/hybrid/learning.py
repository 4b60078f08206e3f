"""Fitting a hybrid: the curves, then a distance, the landmarks and the nearest rows."""

from dataclasses import replace

import numpy as np

from nearline.arrays import Array
from nearline.maths.hybrid.axes import candidate_axes
from nearline.maths.hybrid.basis import Basis
from nearline.maths.hybrid.curves import fit_curves
from nearline.maths.hybrid.design import Design
from nearline.maths.hybrid.distance import learn_likeness
from nearline.maths.hybrid.equations import Penalty
from nearline.maths.hybrid.fits import ClassFit, Fit, NumberFit
from nearline.maths.hybrid.landmarks import Landmarks
from nearline.maths.hybrid.leftovers import MAX_POINTS, Leftovers
from nearline.maths.hybrid.model import Blend, Correction
from nearline.maths.hybrid.repeats import Repeats
from nearline.maths.hybrid.rows import SAMPLE, Rows


def learn(rows: Rows) -> Blend:
    targets, centre, scale = rows.targets, 0.0, 1.0
    if not rows.has_classes:
        centre, scale = float(targets.mean()), float(targets.std()) or 1.0
        targets = (targets - centre) / scale
    elif targets.shape[1] == 2:
        targets = targets[:, 1:]

    fit, basis, penalty = _curves(rows, targets, [])
    repeats = Repeats.learn(rows.matrix.numbers[SAMPLE], fit.residuals(SAMPLE)[0])
    if repeats.numbers:
        rows = replace(rows, matrix=repeats.beside(rows.matrix))
        fit, basis, penalty = _curves(rows, targets, repeats.numbers)

    mean_effects = basis.sum_by_feature(fit.design.means() * fit.coefficients)
    correction = _correction(fit, basis, penalty, rows)
    return Blend(
        repeats, basis, fit.coefficients, mean_effects, correction, rows.has_classes, centre, scale
    )


def _curves(rows: Rows, targets: Array, repeated: list[int]) -> tuple[Fit, Basis, Penalty]:
    basis = Basis.learn(rows.matrix, rows.matrix.block(SAMPLE), repeated)
    fit = (ClassFit if rows.has_classes else NumberFit)(Design(rows.matrix, basis.expand), targets)
    return fit, basis, fit_curves(fit, basis, rows)


def _correction(curves: Fit, basis: Basis, penalty: Penalty, rows: Rows) -> Correction | None:
    sample = basis.expand(rows.matrix.block(SAMPLE))
    residuals, weights = curves.residuals(SAMPLE)
    axes, families = candidate_axes(basis, sample, curves.coefficients)
    points = sample.times(axes)
    clusters = [one[SAMPLE] for one in rows.clusters]
    unexplained = _without_shrinkage(residuals, weights, sample.times(curves.coefficients))
    stretch, signal = learn_likeness(points, families, unexplained, weights, clusters)
    landmarks = Landmarks.choose(
        axes * stretch, points * stretch, residuals, signal * weights.mean(), rows.matrix.n_rows
    )
    if not len(landmarks.points):
        return None
    fit = landmarks.fit(curves, basis, penalty, signal, rows)

    kept = slice(0, MAX_POINTS)
    points = curves.design.times(landmarks.axes, kept)
    leftovers = Leftovers.learn(points, *fit.residuals(kept), rows.splits)
    return Correction(landmarks, fit.coefficients, leftovers)


def _without_shrinkage(residuals: Array, weights: Array, links: Array) -> Array:
    """A penalised fit's residuals rise with its links, even on noise. That is no signal."""
    centred = links - np.sum(weights * links, axis=0) / weights.sum(axis=0)
    spread = np.sum(weights * centred**2, axis=0)
    slope = np.sum(residuals * centred, axis=0) / np.where(spread > 0, spread, 1)
    return np.asarray(residuals - weights * slope * centred)
