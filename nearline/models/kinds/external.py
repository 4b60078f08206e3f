"""Any estimator in scikit-learn's style, on the same encoding and folds as nearline's own."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass, replace
from importlib.util import find_spec
from pkgutil import resolve_name
from typing import Annotated, Any

import numpy as np
from msgspec import Meta

from nearline.arrays import Array
from nearline.errors import NearlineError, listing
from nearline.maths.classes import as_targets
from nearline.maths.matrix import Matrix
from nearline.models.base import Model
from nearline.models.encoding.design import require_cells
from nearline.models.training import Description, Output, State, Training
from nearline.settings.options import Name

SEED = 0
_CHECKED_ROWS = 100


@dataclass
class Wrapped(State):
    n_classes: int  # 0 for a numeric target
    estimator: Any = None  # in memory
    stored: Array | None = None  # the bytes that skops wrote; None if it cannot

    def predict(self, matrix: Matrix) -> Output:
        if self.estimator is None:
            raise NearlineError(
                "this estimator could not be saved without a pickle, so the file cannot predict. "
                "Choose another, or fit it yourself on data/clean/table.parquet."
            )
        features = _dense(matrix)
        if not self.n_classes:
            return Output(np.asarray(self.estimator.predict(features), float).reshape(-1, 1))
        if not hasattr(self.estimator, "predict_proba"):
            return Output(as_targets(np.ravel(self.estimator.predict(features)), self.n_classes))
        values = np.zeros((matrix.n_rows, self.n_classes))  # a fold may lack a class
        values[:, self.estimator.classes_] = self.estimator.predict_proba(features)
        return Output(values)

    def packed(self) -> "Wrapped":
        return replace(self, estimator=None)

    def unpacked(self, is_trusted: Callable[[], bool]) -> "Wrapped":
        if self.stored is None:
            return self
        _require_extra()
        from nearline.models.kinds import skops_files

        risky = skops_files.untrusted_types(self.stored.tobytes())
        if risky and not is_trusted():
            raise NearlineError(
                f"this model holds types that could run code as they load ({listing(risky, 4)}), "
                "and it is not a file that this project's dvc.lock records. If you trust its "
                "source, pass --trust, or trust=True to load_model."
            )
        return replace(self, estimator=skops_files.load(self.stored.tobytes()))


@dataclass(kw_only=True, eq=False)
class External(Model[Wrapped]):
    estimator: Name
    params: Annotated[dict[str, Any] | None, Meta(description="a mapping, or null")] = None

    kind = "sklearn"
    state_type = Wrapped
    complexity = 5

    def _learn(self, training: Training) -> Wrapped:
        estimator, features = self._build(training.has_classes), _dense(training.matrix)
        target = training.sample.target if training.has_classes else training.targets[:, 0]
        try:
            estimator.fit(features, target)
        except Exception as error:  # another library's, of any type
            raise NearlineError(
                f"{self.prefix}estimator cannot be fitted: {error} Check {self.prefix}params."
            ) from None
        state = Wrapped(training.sample.n_classes, estimator)
        if not training.predictions_only:
            from nearline.models.kinds import skops_files

            stored = skops_files.dump(estimator, features[:_CHECKED_ROWS])
            state.stored = None if stored is None else np.frombuffer(stored, np.uint8)
        return state

    def describe(self, training: Training) -> Description:
        is_saved = self.fitted_.state.stored is not None
        return Description({"estimator": self.fitted_.settings["estimator"], "saved": is_saved})

    def _build(self, has_classes: bool) -> Any:
        _require_extra()
        from sklearn.base import is_classifier

        key, estimator_type = f"{self.prefix}estimator", self._estimator_type()
        params = dict(self.params or {})
        takes_seed = "random_state" in inspect.signature(estimator_type).parameters
        if takes_seed and params.get("random_state") is None:
            params["random_state"] = SEED
        try:
            estimator = estimator_type(**params)
        except TypeError as error:
            raise NearlineError(f"{self.prefix}params: {error}. Correct the names.") from None
        if hasattr(estimator, "__sklearn_tags__") and is_classifier(estimator) != has_classes:
            holds, needed = ("classes", "classifier") if has_classes else ("numbers", "regressor")
            raise NearlineError(f"{key}: the target holds {holds}. Choose a {needed}.")
        return estimator

    def _estimator_type(self) -> type[Any]:
        key, example = f"{self.prefix}estimator", "sklearn.ensemble.RandomForestRegressor"
        try:
            found = resolve_name(self.estimator)
        except (ImportError, AttributeError, ValueError) as error:
            raise NearlineError(
                f"{key}: {self.estimator!r} cannot be imported ({error}). Install its package, or "
                f"give a path such as {example}."
            ) from None
        methods = ("fit", "predict", "get_params")
        if not isinstance(found, type) or not all(hasattr(found, name) for name in methods):
            raise NearlineError(
                f"{key}: {self.estimator!r} is no estimator class, with {listing(methods)}. "
                f"Give a path such as {example}."
            )
        return found


def _require_extra() -> None:
    if not (find_spec("sklearn") and find_spec("skops")):
        raise NearlineError(
            "`kind: sklearn` needs scikit-learn and skops. Add both to requirements.txt and run "
            "`make`, or run `pip install scikit-learn skops`."
        )


def _dense(matrix: Matrix) -> Array:
    require_cells(matrix.n_rows, matrix.n_columns)
    return matrix.dense()
