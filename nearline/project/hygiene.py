"""Keeping tables out of git, and removed stages out of the results."""

from collections.abc import Collection
from pathlib import Path

from nearline.errors import NearlineError
from nearline.project import dvc_files
from nearline.results import paths
from nearline.system.files import write_bytes
from nearline.system.git import git


def refuse_table_bound_for_git(path: Path) -> None:
    """`dvc exp run` commits a dependency that git neither tracks nor ignores."""
    if git("ls-files", "--others", "--exclude-standard", "--", f":(literal){path}"):
        raise NearlineError(
            f"data.path: git does not ignore {path}, so `dvc exp run` would commit your table. "
            f"Run `dvc add {path}` first."
        )


def prune_removed_stages(models: Collection[str], downloads: Collection[str]) -> None:
    """DVC keeps a removed stage's outputs and lock entry, which a clone cannot reproduce."""
    for folder in paths.MODELS.iterdir():
        if folder.is_dir() and folder.name not in models:
            for file in (paths.model_file, paths.result_file, paths.rows_file, paths.terms_file):
                file(folder.name).unlink(missing_ok=True)
            if not any(folder.iterdir()):
                folder.rmdir()

    def is_removed(stage: str) -> bool:
        group, _, entry = stage.partition("@")
        return (group == "fit" and entry not in models) or (
            group == "download" and entry not in downloads
        )

    lock = Path("dvc.lock")
    if lock.exists():
        text = lock.read_bytes().decode()
        if (pruned := dvc_files.without_stages(text, is_removed)) != text:
            write_bytes(lock, pruned.encode())
