"""k-nearest neighbours."""

from dataclasses import dataclass, replace
from typing import Annotated, Literal, Self

import numpy as np
from msgspec import Meta

from nearline.arrays import Array
from nearline.errors import NearlineError
from nearline.maths.matrix import Matrix
from nearline.maths.neighbours import averaging
from nearline.maths.neighbours.index import Index
from nearline.maths.neighbours.listing import nearest_labels
from nearline.maths.neighbours.neighbourhoods import Job
from nearline.maths.neighbours.points import Distance
from nearline.maths.neighbours.space import Space
from nearline.maths.neighbours.tuning import Trial, enough_group_splits
from nearline.models.base import Model
from nearline.models.encoding.terms import Formula
from nearline.models.kinds.tuning import best_setting
from nearline.models.training import Description, Output, State, Training
from nearline.results.model import Tuning
from nearline.settings.options import Count, Flag


@dataclass
class Neighbours(State):
    space: Space
    index: Index
    k: int
    weights: averaging.Weights
    tuning: Tuning | None
    # Each training row's point and line. A model that 0.1.0 saved has neither.
    owner: Array | None = None
    lines: Array | None = None

    def predict(self, matrix: Matrix) -> Output:
        job = Job(self.space.place(matrix), self.k)
        return Output(*averaging.predict(self.index, job, self.weights))

    def can_hold_out(self, training: Training) -> bool:
        return training.is_independent and training.matrix.n_rows > 1

    def held_out(self, rows: Training) -> Array:
        assert self.owner is not None
        points, k = self.owner[rows.positions], min(self.k, len(self.owner) - 1)
        job = Job(self.index.points.take(points), k, rows.targets, own_points=points)
        return averaging.predict(self.index, job, self.weights)[0][:, 0]

    def nearest_lines(self, matrix: Matrix) -> list[list[int]] | None:
        if self.owner is None or self.lines is None:
            return None
        job = Job(self.space.place(matrix), self.k)
        return list(nearest_labels(self.index, job, self.owner, self.lines).tolist())


@dataclass(eq=False)
class KNN(Model[Neighbours]):
    """Exact k-nearest neighbours, whose predictions do not depend on the order of the rows."""

    k: Annotated[Count | Literal["auto"], Meta(description="auto or a whole number from 1")] = (
        "auto"
    )
    max_k: Annotated[Count, Meta(description="a whole number from 1")] = 30
    weights: Annotated[averaging.Weights, Meta(description="uniform or distance")] = "uniform"
    metric: Annotated[Distance, Meta(description="euclidean or manhattan")] = "euclidean"
    scale: Flag = True

    kind = "knn"
    state_type = Neighbours
    complexity = 3
    class_columns = "share"

    @property
    def k_(self) -> int:
        return self.fitted_.state.k

    def _formula(self) -> Formula:
        return replace(super()._formula(), average_unseen=False)

    def _chooses_by_holding_out(self) -> bool:
        return self.k == "auto"

    def _as_chosen(self, state: Neighbours) -> Self:
        return replace(self, k=state.k)

    def _learn(self, training: Training) -> Neighbours:
        matrix, targets = training.matrix, training.targets
        if self.k != "auto" and self.k > matrix.n_rows:
            raise NearlineError(
                f"{self.prefix}k is {self.k}, but there are only {matrix.n_rows} training rows"
                f"{' in a fold' if training.predictions_only else ''}. Lower it, or set it to auto."
            )
        measured = np.array(
            [not term.is_indicator for term in training.encoding.number_terms], bool
        )
        space = Space.learn(matrix.numbers, measured, self.scale, self.metric)
        index, owner = Index.build(space.place(matrix), targets, self.metric, space.offset)
        if self.k != "auto":
            k, tuning = self.k, None
        elif matrix.n_rows == 1:
            k, tuning = 1, None
        else:
            tuning = self._tune(training, Trial(index, owner, matrix, targets, self.weights))
            k = int(tuning.chosen)
        return Neighbours(space, index, k, self.weights, tuning, owner, training.lines)

    def _tune(self, training: Training, trial: Trial) -> Tuning:
        splits = training.inner_splits()
        if splits is None:
            most = min(self.max_k, training.matrix.n_rows - 1)
            errors = trial.leaving_one_out(most)
        else:
            # The first splits in time can be short; they would cap k for all the others.
            most = min(self.max_k, max(len(train) for train, _ in splits))
            splits = [(train, test) for train, test in splits if len(train) >= most]
            if training.groups is not None and training.times is None:
                splits = enough_group_splits(splits, training.groups)
            errors = trial.on_splits(splits, most)
        return best_setting("k", np.arange(1, most + 1), errors, training.sample, splits)

    def describe(self, training: Training) -> Description:
        figures = {"k": self.k_, "max_k": self.fitted_.settings["max_k"]}
        return Description(figures, tuning=self.fitted_.state.tuning)
