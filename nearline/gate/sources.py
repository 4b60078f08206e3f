"""What a run was made from: its settings, its derived columns and its nearline."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from packaging.version import Version

from nearline.experiments.differences import changed_code
from nearline.experiments.runs import Run
from nearline.project.pin import REQUIREMENTS, VENDOR, pinned_wheel, version_of
from nearline.results.paths import FEATURES_SCRIPT
from nearline.results.records import DataSummary
from nearline.settings.params import CleanSettings, DataSettings, SplitSettings

_FILE_FORMAT = ("columns", "separator", "decimal", "encoding", "sheet", "day_first")
_BEFORE_PINS = "0.1.0"


@dataclass(frozen=True)
class Recipe:
    """All that decides some scores, apart from the code of nearline and of the stages."""

    data: DataSettings
    clean: CleanSettings
    split: SplitSettings
    features_script: str | None
    models: dict[str, Any]
    allowed: list[str] | None = None  # the only columns that may become features

    @classmethod
    def of(cls, run: Run) -> "Recipe":
        params, clean, data = run.params, run.params.clean, run.scores.data
        if clean.duplicates != "drop" and data.duplicate_rows:
            # The reading of equal rows that the run took, so that its folds recur.
            clean = replace(clean, duplicates=data.split.copies or "independent")
        return cls(params.data, clean, params.split, run.place.read(FEATURES_SCRIPT), params.models)

    def with_table(self, path: Path | str) -> "Recipe":
        return replace(self, data=replace(self.data, path=str(path)))

    def with_split(self, **settings: Any) -> "Recipe":
        return replace(self, split=replace(self.split, **settings))

    def with_data_of(self, run: Run, keys: tuple[str, ...]) -> "Recipe":
        theirs = {key: getattr(run.params.data, key) for key in keys}
        return replace(self, data=replace(self.data, **theirs))

    def on_table_of(self, new: Run, old: Run) -> "Recipe":
        """The settings that describe a file's format go with the file."""
        same_file = old.scores.data.sha256 == new.scores.data.sha256
        return self.with_data_of(new, ("path",) if same_file else ("path", *_FILE_FORMAT))

    def on_folds_of(self, other: "Recipe") -> "Recipe":
        drops_rows = "drop" in (self.clean.duplicates, other.clean.duplicates)
        duplicates = self.clean.duplicates if drops_rows else other.clean.duplicates
        return replace(self, split=other.split, clean=replace(self.clean, duplicates=duplicates))

    def keeping_split_columns(self, base: DataSummary, new: DataSummary) -> "Recipe":
        """A column that makes the folds stops being a feature, unless the new run lists it."""
        makes_folds = {new.split.group, new.split.time, new.split.id}
        kept = [name for name in base.features if name not in makes_folds or name in new.features]
        if makes_folds.isdisjoint(kept):
            return self
        return replace(self, data=replace(self.data, features=kept))


def upgrade_between(old: Run, new: Run) -> tuple[str, str] | None:
    """Both versions, if the pin moved and not backwards. Two builds can share a number."""
    if VENDOR not in changed_code(old, new) or (after := _pinned_version(new)) is None:
        return None
    before = _pinned_version(old) or _BEFORE_PINS
    return (before, after) if Version(after) >= Version(before) else None


def _pinned_version(run: Run) -> str | None:
    wheel = pinned_wheel(run.place.read(REQUIREMENTS) or "")
    return None if wheel is None else version_of(wheel)
