"""A hybrid of least squares and neighbours."""

from dataclasses import dataclass, replace

import numpy as np

from nearline.arrays import Array
from nearline.maths.classes import with_every_class
from nearline.maths.hybrid.learning import learn
from nearline.maths.hybrid.model import Blend
from nearline.maths.matrix import Matrix
from nearline.models.base import Model
from nearline.models.kinds.hybrid_rows import rows_of, scrambled
from nearline.models.training import Description, Output, Parts, State, Training
from nearline.splits.folds import shuffled_folds
from nearline.system.threads import single_threaded_blas

# With this many rows for each coefficient, a training row's error is within 2% of a new row's.
ROWS_PER_COEFFICIENT = 50
# To see what the neighbours add, the model is refitted until enough rows have been held out.
TRIAL_FOLDS, TRIAL_TESTS, MAX_TRIAL_ROWS = 5, 500, 20_000


@dataclass
class Blended(State):
    blend: Blend

    def predict(self, matrix: Matrix) -> Output:
        return Output(self.blend.predict(matrix))

    def can_hold_out(self, training: Training) -> bool:
        correction = self.blend.correction
        count = len(correction.coefficients if correction else self.blend.curves)
        return training.is_independent and len(training.targets) >= ROWS_PER_COEFFICIENT * count

    def held_out(self, rows: Training) -> Array:
        return self.blend.links(rows.matrix, skip=1)[:, 0]

    def parts(self, matrix: Matrix) -> Parts:
        base, effects = self.blend.base, self.blend.effects(matrix)
        rest = self.blend.links(matrix) - base - effects.sum(axis=1)
        if self.blend.has_classes:
            base, effects, rest = map(with_every_class, (base, effects, rest))
        return Parts(base, effects, {"neighbours": rest})


@dataclass(eq=False)
class Hybrid(Model[Blended]):
    """A curve for each feature, corrected by the rows nearby. It has nothing to tune."""

    kind = "hybrid"
    state_type = Blended
    complexity = 4
    folds_at_once = 2

    def _chooses_by_holding_out(self) -> bool:
        return True

    def _learn(self, training: Training) -> Blended:
        return Blended(learn(rows_of(training)))

    def describe(self, training: Training) -> Description:
        """The RMSE on held-out rows, of the curves alone and with the neighbours."""
        some = training.take(scrambled(training)[0][:MAX_TRIAL_ROWS])
        positions = np.arange(len(some.targets), dtype=np.uint64)
        splits = some.inner_splits() or list(shuffled_folds(positions, TRIAL_FOLDS, 1, 0))
        errors: list[Array] = []
        with single_threaded_blas():
            for train, test in reversed(splits):  # in time, the last has the most to train on
                if len(train) and sum(map(len, errors)) < TRIAL_TESTS:
                    blend, held_out = learn(rows_of(some.take(train))), some.take(test)
                    models = replace(blend, correction=None), blend
                    misses = [one.predict(held_out.matrix) - held_out.targets for one in models]
                    errors.append(np.stack(misses, axis=-1))
        curves, both = np.sqrt(np.mean(np.concatenate(errors) ** 2, axis=(0, 1))).tolist()
        return Description({"curves_rmse": curves, "blend_rmse": both})
