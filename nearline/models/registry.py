"""The kinds of model, and making one from its settings."""

from pkgutil import resolve_name
from typing import Any

from nearline.errors import NearlineError, suggestion
from nearline.models.base import Model
from nearline.settings.options import parse_options, parse_section

# By name, so that a stage loads only the kind that it fits.
KINDS = {
    "ols": "nearline.models.kinds.ols:OLS",
    "ridge": "nearline.models.kinds.ridge:Ridge",
    "logistic": "nearline.models.kinds.logistic:Logistic",
    "knn": "nearline.models.kinds.knn:KNN",
    "hybrid": "nearline.models.kinds.hybrid:Hybrid",
    "sklearn": "nearline.models.kinds.external:External",
}


def model_class(kind: object, key: str) -> type[Model[Any]]:
    if not isinstance(kind, str) or kind not in KINDS:
        problem = "is not set" if kind is None else f"is {kind!r}, which is no kind of model"
        raise NearlineError(f"{key} {problem}. {suggestion(str(kind), KINDS)}")
    found: type[Model[Any]] = resolve_name(KINDS[kind])
    return found


def configure(name: str, entry: Any) -> Model[Any]:
    """The unfitted model for one entry of `models`. A model named after a kind is of that kind."""
    key = f"models.{name}"
    settings = dict(parse_section(entry, key))
    kind = settings.pop("kind", name if name in KINDS else None)
    if "task" in settings:
        raise NearlineError(f"{key}.task: all models share one task. Set data.task instead.")
    model = parse_options(model_class(kind, f"{key}.kind"), settings, key)
    model.prefix = f"{key}."
    return model
