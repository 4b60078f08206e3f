"""Saving a fitted model, and finding and loading one."""

import zipfile
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import msgspec

from nearline.errors import NearlineError, suggestion
from nearline.models.base import Model
from nearline.models.fitted import Fitted, Reach
from nearline.models.intake import Intake
from nearline.models.registry import model_class
from nearline.models.saving.archive import read_archive, write_archive
from nearline.project.dvc_files import output_hashes
from nearline.results import paths
from nearline.system.files import digest_of

FORMAT_VERSION = 2


@dataclass
class SavedModel:
    kind: str
    fitted: Fitted[Any]
    intake: Intake
    reach: Reach


def save_model(model: Model[Any], path: Path) -> None:
    fitted, intake = model.fitted_, model.intake_
    if intake.labels is not None and intake.labels.dtype == object:
        intake = replace(intake, labels=intake.labels.astype(str))
    fitted = replace(fitted, state=fitted.state.packed())
    write_archive(path, FORMAT_VERSION, SavedModel(model.kind, fitted, intake, model.reach_))


def load_model(name_or_path: str | Path, *, trust: bool = False) -> Model[Any]:
    """A fitted model, by its name in params.yaml or the path of its file.

    `trust` consents to scikit-learn types that could run code as they load. The files that the
    project's dvc.lock records need no consent.
    """
    path = find_model(name_or_path)
    try:
        saved = _read(path)
        model_type = model_class(saved.kind, "the saved model's kind")
        state = msgspec.convert(saved.fitted.state, model_type.state_type)
        model = model_type(**saved.fitted.settings)
    except NearlineError:
        raise
    except (zipfile.BadZipFile, KeyError, TypeError, ValueError, msgspec.MsgspecError) as error:
        raise NearlineError(
            f"{path} is damaged or is another kind of file ({error}). "
            "Run `dvc repro --force` to make it again."
        ) from None
    saved.fitted.state = state.unpacked(lambda: trust or _is_in_lock(path))
    model.restore(saved.fitted, saved.reach)
    model.intake_ = saved.intake
    return model


def _read(path: Path) -> SavedModel:
    version, content = read_archive(path)
    if version > FORMAT_VERSION:
        raise NearlineError(
            f"{path} has format version {version}, and this nearline reads up to "
            f"{FORMAT_VERSION}. Upgrade nearline."
        )
    if version == 1:
        from nearline.models.saving.format_1 import from_format_1

        content = from_format_1(content)
    return msgspec.convert(content, SavedModel)


def find_model(name_or_path: str | Path) -> Path:
    path, in_project = Path(name_or_path), paths.model_file(str(name_or_path))
    if len(path.parts) == 1 and in_project.is_file():
        # Git ignores the models, so they stay as they were when the commit changes.
        if Path("dvc.lock").is_file() and not _is_in_lock(in_project):
            raise NearlineError(
                f"{in_project} is not the model that dvc.lock records, as happens after switching "
                "branches. Run `dvc checkout`, or else `dvc repro`."
            )
        return in_project
    for candidate in (path, path / "model.npz"):
        if candidate.is_file():
            return candidate
    fitted = sorted(file.parent.name for file in paths.MODELS.glob("*/model.npz"))
    advice = suggestion(str(name_or_path), fitted) if fitted else "Run `dvc repro` first."
    raise NearlineError(f"there is no fitted model {str(name_or_path)!r}. {advice}")


def _is_in_lock(path: Path) -> bool:
    lock = Path("dvc.lock")
    recorded = output_hashes(lock.read_text("utf-8")) if lock.is_file() else {}
    return digest_of(path, "md5") in recorded.values()
