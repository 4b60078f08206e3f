"""params.yaml: its sections, their defaults and their checks."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, Literal

from msgspec import Meta

from nearline.errors import NearlineError, suggestion
from nearline.names import Names
from nearline.settings.options import (
    TEXT,
    Count,
    Name,
    NameList,
    OptionalName,
    OptionalNameList,
    Positive,
    parse_options,
    parse_section,
)

SECTIONS = ("downloads", "data", "clean", "split", "models", "gate")
BASELINE = "baseline"
Task = Literal["regression", "classification"]
TaskSetting = Literal["auto", Task]


@dataclass
class DownloadSettings:
    url: Annotated[str, Meta(pattern="(?i)^https?://", description="an http or https URL")]
    path: Name
    sha256: Annotated[
        Annotated[str, Meta(pattern="^[0-9a-fA-F]{64}$")] | None,
        Meta(description="64 hexadecimal digits, or null", extra=TEXT),
    ] = None
    timeout: Annotated[Positive, Meta(description="a positive number of seconds")] = 15.0
    retries: Annotated[int, Meta(ge=0, le=10, description="a whole number from 0 to 10")] = 2


@dataclass(kw_only=True)
class ReadSettings:
    """The part of `data` that says how a file is read."""

    columns: OptionalNameList = None
    skip_lines: Annotated[list[Count], Meta(description="a list of line numbers, from 1")] = field(
        default_factory=list
    )
    missing_values: Annotated[
        list[str] | dict[str, list[str]],
        Meta(description="a list such as [-200], or lists by column: {depth: [-9.99]}", extra=TEXT),
    ] = field(default_factory=list)
    separator: Annotated[
        Annotated[str, Meta(pattern="^(auto|whitespace|tab|[ -!#-~\t])$")],
        Meta(description="auto, whitespace, tab or one character"),
    ] = "auto"
    decimal: Annotated[Literal["auto", ".", ","], Meta(description='auto, "." or ","')] = "auto"
    encoding: OptionalName = None
    sheet: OptionalName = None
    day_first: Annotated[bool | None, Meta(description="true, false or null")] = None

    def missing_codes(self, columns: Names) -> dict[str, list[str]]:
        """The user's codes for each of a table's columns."""
        if isinstance(self.missing_values, list):
            return defaultdict(self.missing_values.copy)
        named = {
            columns.require(name, "data.missing_values"): codes
            for name, codes in self.missing_values.items()
        }
        return defaultdict(list, named)


@dataclass(kw_only=True)
class DataSettings(ReadSettings):
    path: Name
    target: Name = "sepal_width"
    task: Annotated[TaskSetting, Meta(description="auto, regression or classification")] = "auto"
    features: OptionalNameList = None
    exclude: NameList = field(default_factory=list)
    categorical: NameList = field(default_factory=list)
    numeric: NameList = field(default_factory=list)
    metric: Name = "auto"


@dataclass
class CleanSettings:
    missing: Annotated[
        Literal["auto", "drop", "median", "regression"],
        Meta(description="auto, drop, median or regression"),
    ] = "auto"
    duplicates: Annotated[
        Literal["keep", "together", "independent", "drop"],
        Meta(description="keep, together, independent or drop"),
    ] = "keep"


@dataclass
class SplitSettings:
    folds: Annotated[int, Meta(ge=2, le=1000, description="a whole number from 2 to 1000")] = 5
    repeats: Annotated[
        Annotated[int, Meta(ge=1, le=100)] | Literal["auto"],
        Meta(description="auto or a whole number from 1 to 100"),
    ] = "auto"
    seed: Annotated[int, Meta(ge=0, le=2**63 - 1, description="a whole number from 0")] = 0
    group: OptionalName = None
    time: OptionalName = None
    id: OptionalName = None
    test: Annotated[float, Meta(ge=0, lt=1, description="a share from 0 to below 1")] = 0.0


class Params:
    """A parsed params.yaml. A section is checked when a stage asks for it."""

    def __init__(self, text: str | bytes) -> None:
        # DVC's own parser: PyYAML reads 1e-05, `no` and 010 differently.
        from ruamel.yaml import YAML
        from ruamel.yaml.error import YAMLError

        try:
            self.raw = parse_section(YAML(typ="safe").load(text), "params.yaml")
        except YAMLError as error:
            raise NearlineError(f"params.yaml is not valid YAML; correct it: {error}") from None
        for key in self.raw:
            if key not in SECTIONS:
                raise NearlineError(
                    f"{key} is not a section of params.yaml. {suggestion(key, SECTIONS)}"
                )

    @classmethod
    def load(cls) -> "Params":
        return cls(Path("params.yaml").read_bytes())

    @property
    def data(self) -> DataSettings:
        return parse_options(DataSettings, self.raw.get("data"), "data")

    @property
    def clean(self) -> CleanSettings:
        return parse_options(CleanSettings, self.raw.get("clean"), "clean")

    @property
    def split(self) -> SplitSettings:
        return parse_options(SplitSettings, self.raw.get("split"), "split")

    @property
    def downloads(self) -> dict[str, DownloadSettings]:
        return {
            name: parse_options(DownloadSettings, entry, f"downloads.{name}")
            for name, entry in self._named("downloads").items()
        }

    @property
    def models(self) -> dict[str, Any]:
        """Each model's entry, unchecked: its kind declares its settings."""
        entries = self._named("models")
        if not entries:
            raise NearlineError("models is empty. Add one, such as `ols: {kind: ols}`.")
        if BASELINE in map(str.lower, entries):
            raise NearlineError(f"models.{BASELINE}: this name is taken. Choose another.")
        return entries

    def _named(self, section: str) -> dict[str, Any]:
        entries = parse_section(self.raw.get(section), section)
        lowered = [name.lower() for name in entries]
        for name in entries:
            if not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]{0,63}", name):
                raise NearlineError(
                    f"{section}: {name!r} is not a plain name. Use up to 64 letters, digits "
                    "and underscores, starting with a letter."
                )
            if lowered.count(name.lower()) > 1:  # their files would collide on macOS and Windows
                raise NearlineError(
                    f"{section}: {name!r} differs from another name only in case. Rename one."
                )
        return entries
