"""Getting the tables that a fresh clone lacks. The Makefile runs this before the pipeline."""

from pathlib import Path
from typing import Any

from nearline.errors import NearlineError, run_and_exit
from nearline.project import dvc_files
from nearline.system.git import dvc, git


def pull_missing_tables() -> None:
    """Fetch the version that each .dvc file pins. A table that is here is left alone."""
    for name in (git("ls-files", "-z", "--", "*.dvc") or "").split("\0"):
        pointer = Path(name)
        if pointer.is_file() and not all(path.exists() for path in _tables(pointer)):
            _pull(pointer)


def _pull(pointer: Path) -> None:
    sources = _read(pointer).get("deps", [])
    try:
        dvc("pull", str(pointer))  # this also knows the repository behind a `dvc import`
    except NearlineError:
        if any("repo" in source for source in sources):
            raise
        if sources:
            _fetch_from_url(pointer)
        elif dvc("remote", "list").strip():
            raise
        else:
            raise NearlineError(
                f"the table of {pointer} is not here, and the project has no DVC remote to fetch "
                f"it from. {_how_to_add_a_remote(pointer)}"
            ) from None


def _fetch_from_url(pointer: Path) -> None:
    """`dvc pull` does not ask the source of an `import-url`, and `dvc update` moves the pin."""
    original, pinned = pointer.read_bytes(), _tables(pointer)
    try:
        dvc("update", str(pointer))
        fetched = _tables(pointer)
    finally:
        pointer.write_bytes(original)
    if fetched != pinned:
        dvc("checkout", "--force", "--allow-missing", str(pointer))  # removes what was fetched
        raise NearlineError(
            f"the source of {pointer} has changed since it was imported, and no DVC remote has "
            f"the pinned table. To take the new one, run `dvc update {pointer}` and `dvc repro`. "
            f"Or keep the old one. {_how_to_add_a_remote(pointer)}"
        )


def _how_to_add_a_remote(pointer: Path) -> str:
    return (
        "In a clone that has the table, run:\n"
        "  dvc remote add --default storage URL_OR_FOLDER\n"
        f"  dvc push {pointer}\n"
        '  git commit -m "Add a DVC remote" .dvc/config'
    )


def _tables(pointer: Path) -> dict[Path, str | None]:
    """Where each output of a .dvc file belongs, with its MD5."""
    return {pointer.parent / out["path"]: out.get("md5") for out in _read(pointer).get("outs", [])}


def _read(pointer: Path) -> dict[str, Any]:
    return dvc_files.parse(pointer.read_text("utf-8"), str(pointer))


if __name__ == "__main__":
    run_and_exit(pull_missing_tables)
