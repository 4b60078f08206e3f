"""Predictions for training rows that the fit had not seen, and what is calibrated on them."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from nearline.arrays import Array
from nearline.errors import NearlineError
from nearline.maths.calibration import FEWEST_ROWS, Calibration, Transform, smearing
from nearline.maths.row_keys import row_keys
from nearline.maths.samples import some_rows
from nearline.models.encoding.filling import numbers_in
from nearline.models.fitted import Reach
from nearline.models.inputs import with_copies_grouped
from nearline.models.training import State, Training
from nearline.splits.folds import row_identities, shuffled_folds
from nearline.system.threads import single_threaded_blas

MAX_ROWS = 10_000  # these give a 2.5% tail to within 0.16 points
REFIT_FOLDS = 5


@dataclass
class Holdout:
    """Work that a fit puts off, with the rows that it needs."""

    refit: Callable[[Training], State]  # with the choices of the fit fixed
    state: State
    training: Training  # every row, or only those to predict
    needs_refits: bool  # judged on every row
    may_hold_copies: bool  # as a Python caller's rows may, which `clean` never saw

    @classmethod
    def of(cls, refit: Callable[[Training], State], state: State, training: Training) -> "Holdout":
        needs_refits = not training.has_classes and not state.can_hold_out(training)
        is_unjudged = training.sample.is_borrowed and training.groups is None
        return cls(refit, state, training, needs_refits, is_unjudged)

    def detached(self) -> "Holdout":
        """With its own copy of the rows that it needs, where a caller could change them."""
        if not self.training.sample.is_borrowed:
            return self
        n_rows = len(self.training.targets)
        # By position, since choosing by content would take longer than many a fit.
        rows = np.arange(n_rows) if self.needs_refits else some_rows(n_rows, MAX_ROWS)
        return replace(self, training=self.training.take(rows))

    def smear(self, transform: Transform) -> float:
        predicted, rows = self._predictions()
        return smearing(transform, predicted, self.training.targets[rows, 0]) if len(rows) else 0.0

    def reach(self, alpha: float) -> Reach:
        sample, names = self.training.sample, self.training.encoding.filling.numbers
        numbers = numbers_in(sample.table, names)
        ends = zip(names, np.fmin.reduce(numbers), np.fmax.reduce(numbers), strict=True)
        ranges = {name: (float(low), float(high)) for name, low, high in ends if not np.isnan(low)}
        if self.training.has_classes:
            return Reach(ranges)
        predicted, rows = self._predictions()
        if len(rows) < FEWEST_ROWS:
            return Reach(ranges)
        groups = None if self.training.groups is None else self.training.groups[rows]
        calibration = Calibration.learn(predicted, self.training.targets[rows, 0], groups, alpha)
        is_nonnegative = bool(sample.target.min() >= 0)
        return Reach(ranges, calibration, is_nonnegative, not self.training.is_independent)

    def _predictions(self) -> tuple[Array, Array]:
        """Held-out predictions, and the rows that have one."""
        if self.may_hold_copies:  # a row left out would be predicted from its own copy
            self.training = replace(self.training, sample=with_copies_grouped(self.training.sample))
            self.needs_refits |= self.training.groups is not None
            self.may_hold_copies = False
        training = self.training
        identities = row_identities(row_keys(training.matrix, training.targets))
        count = min(MAX_ROWS, len(identities))
        rows = np.sort(np.argpartition(identities, count - 1)[:count])
        with single_threaded_blas(), np.errstate(all="ignore"):
            if self.needs_refits:
                predicted = self._by_refits(rows, identities)
            else:
                predicted = self.state.held_out(training.take(rows))
        return predicted[np.isfinite(predicted)], rows[np.isfinite(predicted)]

    def _by_refits(self, rows: Array, identities: Array) -> Array:
        training, predicted = self.training, np.full(len(identities), np.nan)
        count = min(REFIT_FOLDS, len(identities))
        for train, test in training.inner_splits() or shuffled_folds(identities, count, 1, 0):
            if not len(test := np.intersect1d(test, rows)):
                continue
            with suppress(NearlineError):  # too few rows for this model, such as fewer than k
                state = self.refit(replace(training.take(train), predictions_only=True))
                predicted[test] = state.predict(training.matrix.take(test)).values[:, 0]
        return predicted[rows]
