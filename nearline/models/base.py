"""What every kind of model shares: its settings, the steps of a fit, and the public methods."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Any, ClassVar, Generic, Literal, Self, get_args

import numpy as np
import pandas as pd
from msgspec import Meta

from nearline.arrays import Array
from nearline.errors import NearlineError, listing
from nearline.maths.classes import as_probabilities
from nearline.maths.statistics import explained_share
from nearline.models.conventions import Estimator, UnavailableError
from nearline.models.encoding.design import design_matrix, require_finite
from nearline.models.encoding.encoding import Encoding
from nearline.models.encoding.references import require_references
from nearline.models.encoding.terms import Formula
from nearline.models.fitted import Fitted, Interval, Learned, Reach
from nearline.models.holdout import Holdout
from nearline.models.inputs import to_sample, to_vector, with_copies_grouped
from nearline.models.intake import Intake
from nearline.models.sample import Missing, Sample
from nearline.models.training import Description, Training
from nearline.settings.options import NameList, OptionalNameList, check_options
from nearline.settings.params import TaskSetting
from nearline.system.threads import single_threaded_blas


@dataclass(kw_only=True, eq=False)
class Model(Estimator, ABC, Generic[Learned]):
    """A kind of model declares its settings as fields, and says in `_learn` how it is fitted."""

    features: OptionalNameList = None
    terms: NameList = ()  # type: ignore[assignment]  # scikit-learn allows no list as a default
    target_transform: Annotated[
        Literal["log", "sqrt"] | None, Meta(description="log, sqrt or null")
    ] = None
    back_transform: Annotated[Literal["mean", "median"], Meta(description="mean or median")] = (
        "mean"
    )

    kind: ClassVar[str]
    state_type: ClassVar[type[Any]]
    complexity: ClassVar[int]  # of models that cannot be told apart, the lowest is recommended
    class_columns: ClassVar[str] = "probability"  # what `nearline predict` calls a class's number
    finds_bad_numbers: ClassVar[bool] = False  # in the course of its fit, which saves a pass
    folds_at_once: ClassVar[int] = 1  # more, for a kind whose long fits leave cores idle

    prefix = ""  # of its settings' keys in messages
    _fitted = None

    @abstractmethod
    def _learn(self, training: Training) -> Learned: ...

    def describe(self, training: Training) -> Description:
        """The figures of the fit to these rows."""
        return Description()

    def _formula(self) -> Formula:
        return Formula(self.features, self.terms, self.prefix)

    def _chooses_by_holding_out(self) -> bool:
        """Copied rows would mislead such a choice, so `fit` then looks for them."""
        return False

    def _as_chosen(self, state: Learned) -> Self:
        """This model, with what its fit chose as fixed settings."""
        return self

    def fit(
        self,
        X: Any,
        y: Any,
        *,
        groups: Any = None,
        times: Any = None,
        task: TaskSetting = "auto",
        missing: Missing = "error",
    ) -> Self:
        """Fit to an array or DataFrame. Text or boolean `y` means classification.

        `groups` and `times` mark dependent rows, as split.group and split.time do.
        """
        checked = self._checked()
        intake, table = Intake.learn(X)
        task = checked.task if task == "auto" else task
        sample, intake.labels = to_sample(X, table, y, groups, times, task, missing)
        if checked._chooses_by_holding_out():
            sample = with_copies_grouped(sample)
        self.fit_sample(sample)
        self.intake_ = intake
        return self

    def fit_sample(self, sample: Sample, *, predictions_only: bool = False) -> Training:
        """Fit to typed rows, and return them as the model saw them."""
        checked = self._checked()
        formula = checked._formula()
        targets = sample.fitted_targets(checked.target_transform, self.prefix)
        with single_threaded_blas():
            encoding = Encoding.learn(sample, formula)
            if not predictions_only:
                require_references(encoding.categories, formula)
            matrix = design_matrix(encoding, sample.table)
            if not self.finds_bad_numbers:
                require_finite(matrix, encoding, sample.table)
            training = Training(sample, encoding, matrix, targets, predictions_only)
            state = checked._learn(training)

        counts = None if sample.classes is None else targets.sum(axis=0).astype(int).tolist()
        fitted = Fitted(
            checked.get_params(), encoding, sample.target_name, sample.classes, counts, state
        )
        holdout = Holdout.of(checked._as_chosen(state)._learn, state, training)
        if checked.target_transform and checked.back_transform == "mean":
            fitted.smear = holdout.smear(checked.target_transform)
        self.restore(fitted, holdout.detached())
        return training

    def restore(self, fitted: Fitted[Learned], reach: Reach | Holdout) -> None:
        self._fitted, self._reach = fitted, reach

    def _checked(self) -> Self:
        """An unfitted copy with valid settings, which later changes to this one cannot touch."""
        checked = replace(self, **check_options(type(self), self.get_params(), self.prefix))
        checked.prefix = self.prefix
        return checked

    def predict(self, X: Any, interval: Interval | None = None) -> Array:
        """One number or class for each row. A DataFrame's columns are matched by name.

        With `interval`, three columns: the prediction, and its lower and upper bound.
        """
        fitted = self.fitted_
        table = self._typed(X)
        values, labels = fitted.predict(table)
        if interval is None:
            return values[:, 0] if labels is None else self.classes_[labels]
        if interval not in get_args(Interval):
            raise NearlineError(
                f"interval is {interval!r}; expected {listing(get_args(Interval))}."
            )
        if labels is not None:
            raise NearlineError("intervals need a numeric target. Leave `interval` out.")
        if interval == "calibrated":
            return np.hstack([values, fitted.calibrated_bounds(table, self.reach_)])
        if (bounds := fitted.textbook_bounds(table, interval)) is None:
            raise NearlineError(
                f'{self.kind} has no {interval} formula. Use interval="calibrated".'
            )
        return np.hstack([values, bounds])

    def _typed(self, X: Any) -> pd.DataFrame:
        return self.intake_.typed(X, self.fitted_.encoding, type(self).__name__)

    @property
    def predict_proba(self) -> Callable[[Any], Array]:
        """Each class's probability, in the order of `classes_`.

        A property, because scikit-learn asks whether a model has this method.
        """
        is_numeric = self._fitted.classes is None if self._fitted else self.task == "regression"
        if is_numeric:
            raise UnavailableError("predict_proba needs a class target. Use predict.")

        def predict_proba(X: Any) -> Array:
            return as_probabilities(self.fitted_.predict(self._typed(X)).values)

        return predict_proba

    def score(self, X: Any, y: Any) -> float:
        """R², or for classes the accuracy."""
        predicted = self.predict(X)
        actual = to_vector(y, "y", X, len(predicted))
        if self.fitted_.classes is not None:
            return float(np.mean(predicted == actual))
        errors, variance = float(np.mean((predicted - actual) ** 2)), float(np.var(actual))
        return explained_share(errors, variance) if variance else float(errors == 0)

    def save(self, path: str | Path) -> None:
        """Write a file for `load_model` and `nearline predict`. It never holds a pickle."""
        from nearline.models.saving.files import save_model

        save_model(self, Path(path))

    def __sklearn_is_fitted__(self) -> bool:
        return self._fitted is not None

    @property
    def fitted_(self) -> Fitted[Learned]:
        if self._fitted is None:
            raise UnavailableError("the model is not fitted yet. Call fit(X, y) first.")
        return self._fitted

    @property
    def reach_(self) -> Reach:
        alpha = self.fitted_.alpha
        if isinstance(self._reach, Holdout):
            self._reach = self._reach.reach(alpha)
        return self._reach

    @property
    def classes_(self) -> Array:
        if self.fitted_.classes is None:
            raise UnavailableError("classes_ exists only for a class target.")
        labels = self.intake_.labels
        return np.array(self.fitted_.classes) if labels is None else labels

    @property
    def n_features_in_(self) -> int:
        return len(self.intake_.names)

    @property
    def feature_names_in_(self) -> Array:
        if self.intake_.by_position:
            raise UnavailableError("the model was fitted on columns without names.")
        return np.array(self.intake_.names, object)
