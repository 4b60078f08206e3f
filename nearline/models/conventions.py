"""What scikit-learn's tools ask of an estimator, without importing scikit-learn."""

from dataclasses import dataclass, fields
from typing import Annotated, Any, Self

from msgspec import Meta

from nearline.errors import NearlineError, suggestion
from nearline.settings.params import TaskSetting


class UnavailableError(NearlineError, AttributeError):
    """Also an AttributeError, so that hasattr(model, "coef_") works."""


@dataclass(kw_only=True, eq=False)
class Estimator:
    """A subclass's fields are its settings. The constructor only stores them."""

    task: Annotated[TaskSetting, Meta(description="auto, regression or classification")] = "auto"

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {setting.name: getattr(self, setting.name) for setting in fields(self)}

    def set_params(self, **settings: Any) -> Self:
        """The new settings take effect at the next fit."""
        known = self.get_params()
        for name, value in settings.items():
            if name not in known:
                raise NearlineError(f"{name} is not a setting. {suggestion(name, known)}")
            setattr(self, name, value)
        return self

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import ClassifierTags, RegressorTags, Tags, TargetTags

        target = TargetTags(required=True)
        if self.task == "classification" or hasattr(self, "classes_"):
            return Tags("classifier", target, classifier_tags=ClassifierTags())
        return Tags("regressor", target, regressor_tags=RegressorTags())
