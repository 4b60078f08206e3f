"""Reading dvc.yaml, dvc.lock and .dvc files. Each function takes a text, from any revision."""

from collections.abc import Callable
from typing import Any

import yaml

from nearline.errors import NearlineError

Stage = dict[str, Any]
_LOADER = yaml.CSafeLoader if yaml.__with_libyaml__ else yaml.SafeLoader


def parse(text: str, source: str) -> dict[str, Any]:
    """The whole file. `source` names it in an error."""
    try:
        document = yaml.load(text, _LOADER) or {}
    except yaml.YAMLError as error:
        raise NearlineError(
            f"{source} is not valid YAML, as after a merge conflict. Correct it: {error}"
        ) from None
    if not isinstance(document, dict):
        raise NearlineError(f"{source} is not one of DVC's files. Restore it from git.")
    return document


def stages(text: str, source: str) -> dict[str, Stage]:
    """The stages of dvc.yaml or dvc.lock, by name."""
    found: dict[str, Stage] = parse(text, source).get("stages") or {}
    return found


def frozen_stages(pipeline: str) -> list[str]:
    """The stages of dvc.yaml that DVC neither reruns nor reports as stale."""
    return [
        name
        for name, stage in stages(pipeline, "dvc.yaml").items()
        if stage.get("do", stage).get("frozen")  # a `foreach` stage is defined under `do`
    ]


def output_hashes(lock: str) -> dict[str, str]:
    """The MD5 that dvc.lock records for each output, by its path. A folder's ends in `.dir`."""
    return _hashes(lock, "outs")


def dependency_hashes(lock: str) -> dict[str, str]:
    """The same for each dependency, code included."""
    return _hashes(lock, "deps")


def without_stages(lock: str, is_removed: Callable[[str], bool]) -> str:
    """dvc.lock without some stages. Cutting out their lines keeps DVC's layout of the others."""
    document = yaml.compose(lock, _LOADER)
    if document is None:
        return lock
    kept = lock.splitlines(keepends=True)
    sections = {key.value: value for key, value in document.value}
    for name, stage in reversed(sections["stages"].value):
        if is_removed(name.value):
            del kept[name.start_mark.line : stage.end_mark.line]
    return "".join(kept)


def _hashes(lock: str, section: str) -> dict[str, str]:
    return {
        entry["path"]: str(entry["md5"])
        for stage in stages(lock, "dvc.lock").values()
        for entry in stage.get(section, [])
        if "md5" in entry
    }
