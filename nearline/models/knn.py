"""k-nearest neighbours."""

from dataclasses import dataclass, replace
from typing import Annotated, Any, Literal, Self

import numpy as np
from msgspec import Meta

from nearline.errors import NearlineError
from nearline.maths.matrix import Matrix
from nearline.maths.neighbours import averaging
from nearline.maths.neighbours.index import Index
from nearline.maths.neighbours.search import Metric
from nearline.models.base import Model
from nearline.models.encoding import Formula
from nearline.models.scaling import Scaling
from nearline.models.training import Description, Estimate, State, Training
from nearline.models.tuning import best_setting
from nearline.results.model import Tuning
from nearline.settings.options import Count, Flag


@dataclass
class Neighbours(State):
    scaling: Scaling
    index: Index
    k: int
    tuning: Tuning | None
    weights: averaging.Weights

    def predict(self, matrix: Matrix) -> Estimate:
        points = self.scaling.apply(matrix)
        return Estimate(*averaging.predict(self.index, points, self.k, self.weights))


@dataclass(eq=False)
class KNN(Model[Neighbours]):
    """Exact k-nearest neighbours, whose predictions do not depend on the order of the rows."""

    k: Annotated[Count | Literal["auto"], Meta(description="auto or a whole number from 1")] = (
        "auto"
    )
    max_k: Annotated[Count, Meta(description="a whole number from 1")] = 30
    weights: Annotated[averaging.Weights, Meta(description="uniform or distance")] = "uniform"
    metric: Annotated[Metric, Meta(description="euclidean or manhattan")] = "euclidean"
    scale: Flag = True

    kind = "knn"
    state_type = Neighbours
    complexity = 3
    class_columns = "share"

    @property
    def k_(self) -> int:
        return self.fitted_.state.k

    @classmethod
    def state_from_format_1(cls, state: dict[str, Any], saved: dict[str, Any]) -> dict[str, Any]:
        return state | {"weights": saved["settings"]["weights"]}

    def _formula(self) -> Formula:
        return replace(super()._formula(), average_unseen=False)

    def _chooses_by_holding_out(self) -> bool:
        return self.k == "auto"

    def _as_chosen(self, state: Neighbours) -> Self:
        return replace(self, k=state.k)

    def _learn(self, training: Training) -> Neighbours:
        design, targets, sample = training.matrix, training.targets, training.sample
        if self.k != "auto" and self.k > design.n_rows:
            raise NearlineError(
                f"{self.prefix}k is {self.k}, but there are only {design.n_rows} training rows"
                f"{' in a fold' if training.predictions_only else ''}. Lower it, or set it to auto."
            )
        scaling, points = Scaling.learn(training, self.scale)
        moved = (scaling.centre / scaling.scale)[scaling.varies]
        offset = float(np.linalg.norm(moved, 1 if self.metric == "manhattan" else 2))
        index, owner = Index.build(points, targets, self.metric, offset)
        if self.k != "auto" or design.n_rows == 1:
            return Neighbours(scaling, index, 1 if self.k == "auto" else self.k, None, self.weights)

        splits = training.inner_splits()
        if splits is None:
            most = min(self.max_k, design.n_rows - 1)
            errors = averaging.leave_one_out_errors(index, owner, targets, most, self.weights)
        else:
            # The first splits in time can be short; they would cap k for all the others.
            most = min(self.max_k, max(len(train) for train, _ in splits))
            splits = [(train, test) for train, test in splits if len(train) >= most]
            errors = np.zeros(most)
            for train, test in splits:
                inner, _ = Index.build(points[train], targets[train], self.metric, offset)
                errors += averaging.squared_errors(
                    inner, points[test], targets[test], most, self.weights
                )
        tuning = best_setting("k", np.arange(1, most + 1), errors, sample, splits)
        return Neighbours(scaling, index, int(tuning.chosen), tuning, self.weights)

    def describe(self, training: Training) -> Description:
        figures = {"k": self.k_, "max_k": self.fitted_.settings["max_k"]}
        return Description(figures, tuning=self.fitted_.state.tuning)
