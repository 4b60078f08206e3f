"""Refusing results that the workspace's settings, code and table did not give."""

import hashlib
from pathlib import Path

from nearline.errors import NearlineError, listing
from nearline.experiments.runs import LOCK
from nearline.project import dvc_files
from nearline.system.git import dvc_repository


def refuse_frozen_stages() -> None:
    if frozen := dvc_files.frozen_stages(Path("dvc.yaml").read_text("utf-8")):
        raise NearlineError(
            f"DVC never reports a frozen stage as stale. Run `dvc unfreeze {' '.join(frozen)}`."
        )


def require_fresh() -> None:
    with dvc_repository() as repository:
        # An import is judged as pinned, wherever its source has moved to.
        stale = repository.status(check_updates=False)
    if not stale:
        return
    message = f"`dvc status` finds stale results: {listing(stale)}."
    if converted := _with_other_line_ends():
        raise NearlineError(
            f"{message} Only the line ends of {listing(converted)} have changed, but DVC hashes "
            "bytes. Convert them back, as git's core.autocrlf or an editor may have changed "
            "them, or run `dvc repro`."
        )
    raise NearlineError(f"{message} Run `dvc repro` first, or use --reproduce.")


def _with_other_line_ends() -> list[str]:
    lock = LOCK.read_text("utf-8")
    recorded = dvc_files.output_hashes(lock) | dvc_files.dependency_hashes(lock)
    return [path for path, md5 in recorded.items() if _differs_in_line_ends(Path(path), md5)]


def _differs_in_line_ends(path: Path, recorded_md5: str) -> bool:
    if not path.is_file():
        return False
    as_is, unix, windows = (hashlib.md5(usedforsecurity=False) for _ in range(3))
    with path.open("rb") as file:
        while block := b"".join(file.readlines(2**20)):
            as_is.update(block)
            unix.update(plain := block.replace(b"\r\n", b"\n"))
            windows.update(plain.replace(b"\n", b"\r\n"))
    converted = {unix.hexdigest(), windows.hexdigest()} - {as_is.hexdigest()}
    return recorded_md5 in converted
