"""The settings that name columns, matched to the table's own spelling."""

from dataclasses import dataclass, field

from nearline.errors import NearlineError
from nearline.names import Names
from nearline.settings.params import DataSettings, SplitSettings


@dataclass
class Roles:
    target: str
    features: list[str] | None
    exclude: list[str]
    categorical: list[str]
    numeric: list[str]
    group: str | None
    time: str | None
    id: str | None
    index: list[str] = field(default_factory=list)  # what the file marks as a pandas index

    @classmethod
    def resolve(cls, names: Names, data: DataSettings, split: SplitSettings) -> "Roles":
        """`features` and `exclude` may name columns that are yet to be derived."""

        def found(listed: list[str]) -> list[str]:
            return list(dict.fromkeys(names.find(name) or name for name in listed))

        def required(name: str | None, key: str) -> str | None:
            return None if name is None else names.require(name, key)

        roles = cls(
            target=names.require(data.target, "data.target"),
            features=None if data.features is None else found(data.features),
            exclude=found(data.exclude),
            categorical=[names.require(name, "data.categorical") for name in data.categorical],
            numeric=[names.require(name, "data.numeric") for name in data.numeric],
            group=required(split.group, "split.group"),
            time=required(split.time, "split.time"),
            id=required(split.id, "split.id"),
        )
        roles._refuse_conflicts()
        return roles

    def _refuse_conflicts(self) -> None:
        for key, listed in (
            ("data.features", self.features or []),
            ("data.exclude", self.exclude),
            ("split.group", [self.group]),
            ("split.time", [self.time]),
            ("split.id", [self.id]),
        ):
            if self.target in listed:
                raise NearlineError(f"{key} names the target {self.target!r}. Remove it there.")
        for keys, both in (
            ("data.features and data.exclude", set(self.features or []) & set(self.exclude)),
            ("data.categorical and data.numeric", set(self.categorical) & set(self.numeric)),
        ):
            if both:
                raise NearlineError(f"{min(both)!r} is in {keys}. Remove it from one.")
