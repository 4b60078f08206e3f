"""Creating a project around a table."""

import os
import re
import shutil
import tempfile
from dataclasses import replace
from pathlib import Path
from urllib.parse import unquote, urlsplit

from nearline.download.fetch import fetch
from nearline.download.transfer import public_url
from nearline.errors import NearlineError, listing
from nearline.project.scaffold import project_files
from nearline.results.records import DataSummary
from nearline.settings.params import (
    CleanSettings,
    DataSettings,
    DownloadSettings,
    Params,
    SplitSettings,
)
from nearline.system.files import digest_of, write_bytes
from nearline.system.git import dvc, git


def create_iris_project(folder: Path) -> None:
    files = project_files(None, None)
    if "iris" not in Params(files["params.yaml"]).downloads:
        raise NearlineError(
            "this copy of nearline is set to another table. Give --data and --target."
        )
    _write(folder, files, None)


def create_project(folder: Path, data: DataSettings) -> DataSummary:
    """`data.path` is a file or a URL. The table is checked before anything is written."""
    from nearline.cleaning.clean import clean_table

    is_url = data.path.lower().startswith(("http://", "https://"))
    name = Path(unquote(urlsplit(public_url(data.path)).path) if is_url else data.path).name
    # DVC and git give a meaning to several characters that a file's name may hold.
    name = "".join(letter if letter.isalnum() or letter in "._-" else "_" for letter in name)
    inside = f"data/raw/{name.strip('.') or 'table'}"
    _refuse_collisions(folder, [*project_files(None, None), f"{inside}.dvc"])
    with tempfile.TemporaryDirectory() as scratch:
        table, download = Path(data.path), None
        if is_url:
            table = Path(scratch, Path(inside).name)
            fetch(DownloadSettings(data.path, str(table)), "downloads.table")
            # Any other URL may hold a secret, so git never sees it.
            if public_url(data.path) == data.path:
                download = DownloadSettings(data.path, inside, digest_of(table))
        _, summary = clean_table(replace(data, path=str(table)), CleanSettings(), SplitSettings())
        files = project_files(replace(data, path=inside, target=summary.target), download)
        if not ((folder / inside).exists() and (folder / inside).samefile(table)):
            _refuse_collisions(folder, [inside])
            (folder / inside).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(table, folder / inside)
        # The original must stay out of git too.
        if table.resolve().is_relative_to(folder.resolve()):
            relative = table.resolve().relative_to(folder.resolve()).as_posix()
            pattern = re.sub(r"[\\*?\[ ]", r"\\\g<0>", relative)
            files[".gitignore"] += f"/{pattern}\n".encode()
    _write(folder, files, None if download else inside)
    return summary


def _refuse_collisions(folder: Path, names: list[str]) -> None:
    if folder.exists() and not folder.is_dir():
        raise NearlineError(f"{folder} is a file. Choose a new or empty folder.")
    # Stages replace these, and Python would mix the two folders' modules.
    later = ["dvc.lock", "metrics", "models", "plots", "data/clean", "nearline", "stages"]
    taken = [name for name in (*later, *names) if os.path.lexists(folder / name)]
    if taken:
        raise NearlineError(
            f"{folder} already has {listing(taken, 4)}, and init overwrites nothing. "
            "Choose a new or empty folder."
        )


def _write(folder: Path, files: dict[str, bytes], table_to_add: str | None) -> None:
    _refuse_collisions(folder, list(files))
    folder.mkdir(parents=True, exist_ok=True)
    is_new = not (folder / ".git").exists()
    if is_new and git("init", "--initial-branch=main", cwd=folder) is None:
        raise NearlineError(f"`git init` failed in {folder}. It needs git 2.28 or later.")
    for name, content in files.items():
        write_bytes(folder / name, content)
    if table_to_add:
        dvc("add", table_to_add, cwd=folder)
    if is_new:  # in the user's own repository, staging and committing are up to them
        git("add", "--", *files, *([f"{table_to_add}.dvc"] if table_to_add else []), cwd=folder)
        git("commit", "--message", "Start a nearline project", cwd=folder)
