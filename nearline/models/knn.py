"""k-nearest neighbours."""

from dataclasses import dataclass
from typing import Annotated, Any, Literal

import numpy as np
from msgspec import Meta

from nearline.arrays import Array
from nearline.errors import NearlineError
from nearline.frame import Sample
from nearline.maths.neighbours import averaging
from nearline.maths.neighbours.index import Index
from nearline.maths.neighbours.search import Metric
from nearline.models.base import Model
from nearline.models.design import Design
from nearline.models.scaling import Scaling
from nearline.models.tuning import best_setting
from nearline.results.model import Description, Tuning
from nearline.settings.options import Count, Flag
from nearline.splits.folds import tuning_splits


@dataclass
class Neighbours:
    scaling: Scaling
    index: Index
    k: int
    tuning: Tuning | None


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
    linear = False

    @property
    def k_(self) -> int:
        return self.fitted.state.k

    def predict_proba(self, X: Any) -> Array:
        """Each class's share of the vote, in the order of `classes_`."""
        if self.fitted.classes is None:
            raise NearlineError("predict_proba needs a class target. Use predict.")
        return self.predict_frame(self._frame(X)).values

    def _learn(
        self, design: Design, targets: Array, sample: Sample, predictions_only: bool
    ) -> Neighbours:
        if self.k != "auto" and self.k > design.n_rows:
            raise NearlineError(
                f"{self.prefix}k is {self.k}, but there are only {design.n_rows} training rows"
                f"{' in a fold' if predictions_only else ''}. Lower it, or set it to auto."
            )
        scaling, points = Scaling.learn(design, self.scale)
        moved = (scaling.centre / scaling.scale)[scaling.varies]
        offset = float(np.linalg.norm(moved, 1 if self.metric == "manhattan" else 2))
        index, owner = Index.build(points, targets, self.metric, offset)
        if self.k != "auto" or design.n_rows == 1:
            return Neighbours(scaling, index, 1 if self.k == "auto" else self.k, None)

        splits = tuning_splits(sample.groups, sample.times)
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
        return Neighbours(scaling, index, int(tuning.chosen), tuning)

    def _estimate(self, design: Design) -> tuple[Array, Array | None]:
        state = self.fitted.state
        return averaging.predict(state.index, state.scaling.apply(design), state.k, self.weights)

    def describe(self, sample: Sample) -> Description:
        k, tuning = self.k_, self.fitted.state.tuning
        how = f"chosen by {tuning.method} from 1 to {len(tuning.values)}" if tuning else "as set"
        description = Description({"k": k}, statements=[f"k is {k}, {how}."], tuning=tuning)
        if tuning and k == len(tuning.values):
            description.cautions.append(
                f"The best k, {k}, is the largest tried. "
                + (
                    "Raise max_k to see whether more neighbours do better."
                    if k == self.max_k
                    else f"The rows available cap max_k ({self.max_k}) there."
                )
            )
        return description
