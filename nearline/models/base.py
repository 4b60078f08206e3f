"""What every kind of model shares: settings, encoding, target handling and the public methods."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field, fields
from typing import Annotated, Any, ClassVar, Generic, Literal, NamedTuple, Self, TypeVar

import numpy as np
from msgspec import Meta

from nearline.arrays import Array
from nearline.errors import NearlineError
from nearline.frame import Frame, Sample
from nearline.maths.statistics import top_classes
from nearline.models.design import Design
from nearline.models.encoding import Encoding
from nearline.models.inputs import as_table, has_names, require_aligned, to_frame, to_sample
from nearline.models.terms import DOMAINS, Variable, outside_domain
from nearline.names import Names
from nearline.results.model import Description
from nearline.settings.options import NameList, OptionalNameList, check_options
from nearline.settings.params import Task
from nearline.system.threads import single_threaded_blas

State = TypeVar("State")


@dataclass
class Fitted(Generic[State]):
    """All that a fit learned. This is what a saved model holds."""

    encoding: Encoding
    input_names: list[str]
    target_name: str
    classes: list[str] | None
    class_counts: list[int] | None
    state: State


class Prediction(NamedTuple):
    values: Array  # rows x targets, in the target's own units
    labels: Array | None  # positions in the classes


@dataclass(kw_only=True, eq=False)
class Model(ABC, Generic[State]):
    """An estimator. A subclass's fields are its settings, in Python and in params.yaml."""

    features: OptionalNameList = None
    terms: NameList = field(default_factory=list)
    target_transform: Annotated[
        Literal["log", "sqrt"] | None, Meta(description="log, sqrt or null")
    ] = None

    kind: ClassVar[str]
    state_type: ClassVar[type[Any]]
    linear: ClassVar[bool] = True  # an unseen level then gets the average effect
    contrasts: ClassVar[bool] = False  # whether categories leave out a reference level
    prefix = ""  # of its settings' keys in messages; `configure` sets it

    def __post_init__(self) -> None:
        for name, value in check_options(type(self), self.settings).items():
            setattr(self, name, value)
        self._fitted: Fitted[State] | None = None
        self._labels: Array | None = None
        self._by_position = False

    @abstractmethod
    def _learn(
        self, design: Design, targets: Array, sample: Sample, predictions_only: bool
    ) -> State:
        """Fit a matrix of targets."""

    @abstractmethod
    def _estimate(self, design: Design) -> tuple[Array, Array | None]:
        """Predicted targets, and optionally a mask of the classes that may win each row."""

    @abstractmethod
    def describe(self, sample: Sample) -> Description:
        """What there is to report about the fit to these training rows."""

    def interval(
        self, frame: Frame, of: Literal["confidence", "prediction"]
    ) -> tuple[Array, float] | None:
        """Rows x (low, high) and the level of confidence, for a model that can give them."""
        return None

    def fit(
        self,
        X: Any,
        y: Any,
        *,
        groups: Any = None,
        times: Any = None,
        task: Task = "auto",
        missing: Literal["error", "median"] = "error",
    ) -> Self:
        """Fit to an array or DataFrame. Text or boolean `y` means classification.

        `groups` and `times` mark dependent rows, as split.group and split.time do.
        """
        self.__post_init__()  # settings may have been changed since
        require_aligned(X := as_table(X), y=y, groups=groups, times=times)
        sample, labels = to_sample(to_frame(X), y, groups, times, task, missing)
        sample.require_usable_target()
        self.fit_sample(sample)
        self._labels, self._by_position = labels, not has_names(X)
        return self

    def predict(self, X: Any) -> Array:
        """One number or class for each row. A DataFrame's columns are matched by name."""
        values, labels = self.predict_frame(self._frame(X))
        return values[:, 0] if labels is None else self.classes_[labels]

    @property
    def classes_(self) -> Array:
        if self.fitted.classes is None:
            raise AttributeError("classes_ exists only for a class target")
        return np.array(self.fitted.classes) if self._labels is None else self._labels

    @property
    def response(self) -> str:
        """What is fitted: the target, or a function of it."""
        return str(Variable(self.fitted.target_name, self.target_transform or ""))

    @property
    def settings(self) -> dict[str, Any]:
        return {setting.name: getattr(self, setting.name) for setting in fields(self)}

    @property
    def fitted(self) -> Fitted[State]:
        if self._fitted is None:
            raise NotFittedError("the model is not fitted yet. Call fit(X, y) first.")
        return self._fitted

    @fitted.setter
    def fitted(self, fitted: Fitted[State]) -> None:
        self._fitted = fitted

    def fit_sample(self, sample: Sample, *, predictions_only: bool = False) -> Self:
        encoding = Encoding.learn(
            sample,
            self.features,
            self.terms,
            contrasts=self.contrasts,
            intercept=getattr(self, "intercept", True),
            prefix=self.prefix,
        )
        targets = self._transformed(sample)
        with single_threaded_blas():
            design = Design(encoding, sample.frame, average_unseen=self.linear)
            state = self._learn(design, targets, sample, predictions_only)
        counts = None if sample.classes is None else targets.sum(axis=0).astype(int).tolist()
        self.fitted = Fitted(
            encoding, sample.frame.names, sample.target_name, sample.classes, counts, state
        )
        return self

    def predict_frame(self, frame: Frame) -> Prediction:
        design = self._design(frame)
        with single_threaded_blas(), np.errstate(all="ignore"):
            values, leading = self._estimate(design)
        if not np.isfinite(values).all():
            design.refuse_values()
        if self.fitted.class_counts is None:
            return Prediction(self._untransformed(values), None)
        if leading is None:
            leading = top_classes(values)
        # A tie that remains goes to the commoner class, and then to the first name.
        return Prediction(values, np.where(leading, self.fitted.class_counts, -1).argmax(axis=1))

    def _design(self, frame: Frame) -> Design:
        return Design(self.fitted.encoding, frame, average_unseen=self.linear)

    def _frame(self, X: Any) -> Frame:
        inputs = self.fitted.input_names
        is_row = hasattr(X, "to_frame") and inputs[0] in getattr(X, "index", ())
        X = X.to_frame().T.infer_objects() if is_row else as_table(X)
        own = [str(name) for name in getattr(X, "columns", [])]
        if self._by_position:
            # Columns labelled 0, 1, 2 say where they belong, in whatever order they come.
            is_shuffled = has_names(X) and set(X.columns) == set(range(len(inputs)))
            return to_frame(X[sorted(X.columns)] if is_shuffled else X, inputs)
        if not has_names(X) and set(own) != set(inputs):
            return to_frame(X, inputs)
        names = Names(own)
        wanted = {
            names.require(name, "predict", "X"): name for name in self.fitted.encoding.columns
        }
        originals = dict(zip(own, X.columns, strict=True))
        chosen = X if own == [*wanted] else X[[originals[name] for name in wanted]]
        return to_frame(chosen, [*wanted.values()])

    def _transformed(self, sample: Sample) -> Array:
        function, targets = self.target_transform, sample.targets()
        if function is None:
            return targets
        key = f"{self.prefix}target_transform is {function!r}"
        if sample.classes is not None:
            raise NearlineError(f"{key}, but the target holds classes. Set it to null.")
        if outside_domain(function, targets).any():
            raise NearlineError(
                f"{key}, which needs values {DOMAINS[function]}, but {sample.target_name!r} holds "
                f"{targets.min():g}. Set it to null, or correct or shift the target."
            )
        return np.asarray(getattr(np, function)(targets))

    def _untransformed(self, values: Array) -> Array:
        if self.target_transform == "log":
            with np.errstate(over="ignore"):
                return np.asarray(np.exp(values))
        return np.maximum(values, 0) ** 2 if self.target_transform else values


class NotFittedError(NearlineError, AttributeError):
    """Also an AttributeError, so that hasattr(model, "coef_") works."""
