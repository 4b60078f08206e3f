"""The kinds of model, and making one from its settings or its saved file."""

from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path
from typing import Any

import msgspec

from nearline.errors import NearlineError, suggestion
from nearline.models import archive
from nearline.models.base import Fitted, Model
from nearline.results import paths
from nearline.settings.options import parse_options, parse_section
from nearline.settings.params import Reading
from nearline.system.files import digest_of

# Each kind is the name of a module in this folder, and of the class given here.
KINDS = {"ols": "OLS", "knn": "KNN", "ridge": "Ridge"}


def model_class(kind: object, key: str) -> type[Model[Any]]:
    if not isinstance(kind, str) or kind not in KINDS:
        problem = "is not set" if kind is None else f"is {kind!r}, which is no kind of model"
        raise NearlineError(f"{key} {problem}. {suggestion(str(kind), KINDS)}")
    found: type[Model[Any]] = getattr(import_module(f"nearline.models.{kind}"), KINDS[kind])
    return found


def configure(name: str, entry: Any) -> Model[Any]:
    """The unfitted model for one entry of `models`. A model named after a kind is of that kind."""
    key = f"models.{name}"
    settings = dict(parse_section(entry, key))
    kind = settings.pop("kind", name if name in KINDS else None)
    model = parse_options(model_class(kind, f"{key}.kind"), settings, key)
    model.prefix = f"{key}."
    return model


@dataclass
class SavedModel:
    kind: str
    settings: dict[str, Any]
    fitted: Fitted[Any]
    reading: Reading = field(default_factory=Reading)

    @classmethod
    def of(cls, model: Model[Any], reading: Reading) -> "SavedModel":
        return cls(model.kind, model.settings, model.fitted, reading)

    @classmethod
    def read(cls, name_or_path: str | Path) -> "SavedModel":
        path = Path(name_or_path)
        candidates = [paths.model_file(str(name_or_path)), path, path / "model.npz"]
        if candidates[0].is_file() and len(path.parts) == 1:
            _require_current(candidates[0])
        for candidate in candidates:
            if candidate.is_file() and (candidate is not path or path.suffix):
                return archive.load(candidate, cls)
        fitted = sorted(file.parent.name for file in paths.MODELS.glob("*/model.npz"))
        advice = suggestion(str(name_or_path), fitted) if fitted else "Run `dvc repro` first."
        raise NearlineError(f"there is no fitted model {str(name_or_path)!r}. {advice}")

    def restore(self) -> Model[Any]:
        model_type = model_class(self.kind, "the saved model's kind")
        model = parse_options(model_type, self.settings, "the saved model's settings")
        try:
            self.fitted.state = msgspec.convert(self.fitted.state, model_type.state_type)
        except msgspec.ValidationError as error:
            raise NearlineError(f"the saved model is damaged ({error}). Fit it again.") from None
        model.fitted = self.fitted
        return model


def _require_current(file: Path) -> None:
    """Git ignores the models, so they stay as they were when the commit changes."""
    lock = Path("dvc.lock")
    if lock.is_file() and digest_of(file, "md5").encode() not in lock.read_bytes():
        raise NearlineError(
            f"{file} is not the model that dvc.lock records, as happens after switching branches. "
            "Run `dvc checkout`, or else `dvc repro`."
        )


def load_model(name_or_path: str | Path) -> Model[Any]:
    """A model that the pipeline fitted, by its name in params.yaml or the path of its file."""
    return SavedModel.read(name_or_path).restore()
