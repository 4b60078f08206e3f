"""Reading a project's files from commits or from the workspace, without a checkout."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from nearline.errors import NearlineError
from nearline.system.git import git, read_blobs

SHORT_HASH = 10


@dataclass(frozen=True)
class Place:
    """A folder of a commit, or else the workspace."""

    commit: str | None = None
    folder: str = "./"  # git takes "./" for the current folder, and any other from the top

    def __str__(self) -> str:
        return f"at {self.commit[:SHORT_HASH]}" if self.commit else "in the workspace"

    def read(self, path: Path) -> str | None:
        return read_files([self], [path])[self].get(path)


WORKSPACE = Place()


def require_project() -> None:
    if not Path("dvc.yaml").exists() or git("rev-parse", "--show-toplevel") is None:
        raise NearlineError(
            "this is not the top of a project under git. Go to the folder that holds dvc.yaml."
        )


def read_files(places: Iterable[Place], paths: Sequence[Path]) -> dict[Place, dict[Path, str]]:
    """The text of those of `paths` that each place has."""
    found: dict[Place, dict[Path, str]] = {place: {} for place in places}
    if WORKSPACE in found:
        found[WORKSPACE] = {path: _text(path.read_bytes()) for path in paths if path.is_file()}
    wanted = [(place, path) for place in found if place.commit for path in paths]
    names = [f"{place.commit}:{place.folder}{path.as_posix()}" for place, path in wanted]
    for (place, path), content in zip(wanted, read_blobs(names) if names else [], strict=True):
        if content is not None:
            found[place][path] = _text(content)
    return found


def _text(content: bytes) -> str:
    return content.decode(errors="replace")
