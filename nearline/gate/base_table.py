"""Getting the base's table from wherever it still is, without touching the workspace."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from nearline.errors import NearlineError
from nearline.experiments.runs import Run
from nearline.system.files import digest_of
from nearline.system.git import dvc_repository


def fetch_table(old: Run, new: Run, scratch: Path) -> Path:
    path, sha256 = Path(old.params.data.path), old.scores.data.sha256
    if sha256 == new.scores.data.sha256:
        return Path(new.params.data.path)
    if path.exists() and digest_of(path) == sha256:
        return path
    copy = scratch / path.name
    for fetch in (_from_dvc, _from_url):
        with suppress(Exception):  # each kind of remote has errors of its own
            fetch(old, path, copy)
        if copy.exists() and digest_of(copy) == sha256:
            return copy
    raise NearlineError(
        "the code and the table both changed. To tell them apart, the new code must run on the "
        f"base's table, but no cache or remote here gives {path} as it was {old.place}. Make two "
        "commits, one for the table and one for the code, and gate them one at a time. Or "
        "`dvc push` the base's table from a clone that has it."
    )


def _from_dvc(old: Run, path: Path, copy: Path) -> None:
    """DVC looks in git, in its cache and on the remote."""
    with dvc_repository() as repository, repository.switch(old.place.commit):
        repository.dvcfs.get(path.as_posix(), str(copy), recursive=True)


def _from_url(old: Run, path: Path, copy: Path) -> None:
    from nearline.download.fetch import fetch

    for name, download in old.params.downloads.items():
        if Path(download.path) == path:
            fetch(replace(download, path=str(copy)), f"downloads.{name}")
