"""Creating a project: its files, its table and, in a new repository, its first commit."""

import os
import tempfile
from pathlib import Path

from nearline.errors import NearlineError, listing
from nearline.project import scaffold
from nearline.project.changes import undone_on_failure
from nearline.project.first_table import Table
from nearline.project.merging import merge_lines
from nearline.project.pin import VENDOR
from nearline.project.repository import enclosing_repository, subfolder_of, workflow_notes
from nearline.project.wheel import pack_running_nearline
from nearline.system.files import write_bytes
from nearline.system.git import dvc, git

# Stages would replace these outputs, and a folder `nearline` would be imported as the package.
_OUTPUTS = ("data/clean", "models", "metrics", "plots/figures", "plots/series", "plots/report.html")
_RESERVED = ("dvc.yaml", "dvc.lock", *_OUTPUTS, "nearline")
# A repository often has its own of these, and a project runs as well with those.
_ANY_WILL_DO = ("README.md", "data/README.md", ".dvc/config")
_MADE_BY_TOOLS = (".git", ".dvc/cache", ".dvc/tmp")


def require_room(folder: Path) -> None:
    if folder.exists() and not folder.is_dir():
        raise NearlineError(f"{folder} is a file. Choose a new or empty folder.")
    _refuse_to_overwrite(folder, [name for name in _RESERVED if os.path.lexists(folder / name)])


def create_project(folder: Path, params: str, table: Table | None = None) -> list[str]:
    """Make all of it or nothing. Returns what the user should know."""
    require_room(folder)
    is_new_repository, subfolder = enclosing_repository(folder) is None, subfolder_of(folder)
    files = _project_files(subfolder) | {"params.yaml": params.encode()}
    if table:
        files[".gitignore"] += table.rule_to_ignore_original(folder).encode()

    present = [name for name in files if _holds_something_else(folder / name, files[name])]
    kept = [name for name in present if name in _ANY_WILL_DO and not is_new_repository]
    extended = [name for name in present if name in scaffold.RULE_LISTS and not is_new_repository]
    taken = [name for name in present if name not in (*kept, *extended)]
    _refuse_to_overwrite(folder, taken + (table.obstacles(folder) if table else []))
    files = {name: content for name, content in files.items() if name not in kept}
    files |= {name: _with_our_rules(folder / name, files[name].decode()) for name in extended}

    made = [*_MADE_BY_TOOLS, *([table.path, table.pointer] if table else [])]
    with undone_on_failure([folder / name for name in files], [folder / name for name in made]):
        _write(folder, files, table, is_new_repository)

    notes = [f"Left your {listing(kept)} in place of the project's own."] if kept else []
    if extended:
        notes.append(f"Added the project's rules to your {listing(extended)}.")
    if hidden := git("check-ignore", "--", *files, cwd=folder):
        notes.append(
            f"Your repository ignores {listing(hidden.splitlines())}, which a clone needs. "
            "Commit them with `git add --force`."
        )
    return notes + workflow_notes(subfolder)


def _project_files(subfolder: Path) -> dict[str, bytes]:
    with tempfile.TemporaryDirectory() as scratch:
        wheel = pack_running_nearline(Path(scratch))
        texts = scaffold.starter_files() | scaffold.our_files(wheel, subfolder)
        files = {name: text.encode() for name, text in texts.items()}
        return files | {f"{VENDOR}/{wheel.name}": wheel.read_bytes()}


def _holds_something_else(path: Path, content: bytes) -> bool:
    """The same content is no obstacle: an init that was killed may have left it."""
    return os.path.lexists(path) and not (path.is_file() and path.read_bytes() == content)


def _refuse_to_overwrite(folder: Path, taken: list[str]) -> None:
    if taken:
        raise NearlineError(
            f"{folder} already has {listing(taken, 4)}, and init overwrites nothing. "
            "Choose a new or empty folder, which may be a subfolder of this one."
        )


def _with_our_rules(path: Path, ours: str) -> bytes:
    theirs = path.read_bytes().decode(errors="surrogateescape")
    if path.name == ".gitattributes":  # the last rule wins, and ours is only a default
        theirs = ours + theirs
    return merge_lines(theirs, ours, ours).encode(errors="surrogateescape")


def _write(folder: Path, files: dict[str, bytes], table: Table | None, is_new: bool) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    if is_new:
        _git("init", "--initial-branch=main", folder=folder)
    for name in files.keys() - {"dvc.yaml"}:
        write_bytes(folder / name, files[name])
    tracked = list(files)
    if table:
        table.copy_into(folder)
        if table.download is None:
            dvc("add", table.path, cwd=folder)
            tracked.append(table.pointer)
    write_bytes(folder / "dvc.yaml", files["dvc.yaml"])  # last, as it marks a whole project
    if is_new:  # in the user's own repository, staging and committing are up to them
        _git("add", "--force", "--", *tracked, folder=folder)  # past any global ignore rules
        git("commit", "--message", "Start a nearline project", cwd=folder)  # may want a name


def _git(*arguments: str, folder: Path) -> None:
    if git(*arguments, cwd=folder) is None:
        raise NearlineError(
            f"`git {arguments[0]}` failed in {folder}. It needs git 2.28 or later, and disk space."
        )
