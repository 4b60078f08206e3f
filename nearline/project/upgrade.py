"""Moving the project in the working folder to the running nearline."""

import difflib
import shutil
import tempfile
import tomllib
from dataclasses import dataclass, field
from pathlib import Path

from packaging.version import Version

from nearline import __version__
from nearline.errors import NearlineError, listing
from nearline.project import merging, pin, scaffold
from nearline.project.changes import undone_on_failure
from nearline.project.repository import subfolder_of, workflow_notes
from nearline.project.wheel import pack_running_nearline
from nearline.results import paths
from nearline.system.files import digest_of, write_bytes
from nearline.system.git import git

_COPIED_PACKAGE = Path("nearline")  # where 0.1.0 put its code
_ONCE_IN_GIT = (paths.COEFFICIENTS, paths.MODEL_FIGURES, paths.FIGURES)


@dataclass
class Upgrade:
    """What is to be done. A file whose content is None is removed."""

    old_version: str
    files: dict[Path, bytes | None] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    requests: list[str] = field(default_factory=list)  # changes that are left to the user


def upgrade_project() -> Upgrade:
    subfolder = subfolder_of(Path())
    upgrade, old = _retire_old_code(subfolder)
    with tempfile.TemporaryDirectory() as scratch:
        wheel = pack_running_nearline(Path(scratch))
        upgrade.files[Path(pin.VENDOR, wheel.name)] = wheel.read_bytes()
        new = scaffold.our_files(wheel, subfolder)
    for name in sorted(old | new):
        _plan_file(upgrade, Path(name), old.get(name), new.get(name))
    for name, text in scaffold.starter_files().items():
        if not Path(name).exists():
            upgrade.files[Path(name)] = text.encode()
    if old.get(scaffold.WORKFLOW) != new[scaffold.WORKFLOW]:
        upgrade.requests += workflow_notes(subfolder)

    upgrade.files = {path: new for path, new in upgrade.files.items() if new != _content(path)}
    with undone_on_failure(upgrade.files):
        for path, content in upgrade.files.items():
            if content is None:
                path.unlink()
            else:
                write_bytes(path, content)
        upgrade.notes += _take_private_results_out_of_git()
    upgrade.requests += _clear_copied_package()
    return upgrade


def _retire_old_code(subfolder: Path) -> tuple[Upgrade, dict[str, str]]:
    """An upgrade that removes the project's present nearline, and the files which that wrote."""
    if wheel := pin.project_wheel():
        version = pin.version_of(wheel)
        if Version(version) > Version(__version__):
            raise NearlineError(
                f"this project pins nearline {version}, and the older {__version__} is running. "
                "Run `make` and `. .venv/bin/activate` to use the pinned one."
            )
        return Upgrade(version, {wheel: None}), scaffold.our_files(wheel, subfolder)
    if (_COPIED_PACKAGE / "__init__.py").exists() and Path("dev.mk").exists():
        raise NearlineError("this is a checkout of nearline itself. Upgrade it with `git pull`.")
    if not ((_COPIED_PACKAGE / "__init__.py").exists() and Path("dvc.yaml").exists()):
        raise NearlineError(
            "this folder has no project made by `nearline init`, whose requirements.txt names "
            f"a wheel in {pin.VENDOR}/. Run `nearline upgrade` beside the project's dvc.yaml."
        )
    written = tomllib.loads(Path(__file__).with_name("written_by_0.1.0.toml").read_text("utf-8"))
    unedited = [
        Path(name)
        for name, digest in written["package"].items()
        if Path(name).is_file() and digest_of(Path(name)).startswith(digest)
    ]
    # No stage replaces these any more, and they would change the hash of models/.
    old_outputs = paths.MODELS.glob("*/result.npz")
    return Upgrade("0.1.0", dict.fromkeys([*unedited, *old_outputs])), written["files"]


def _plan_file(upgrade: Upgrade, path: Path, old: str | None, new: str | None) -> None:
    """`old` and `new` are our versions of the file, or None where we have none."""
    proposal = path.with_name(f"{path.name}.upgraded")
    if old == new:
        if path.exists() and proposal.exists():
            upgrade.requests.append(f"{proposal} has yet to take the place of {path}.")
        return
    theirs = _text(path)
    if theirs in (old, new):
        upgrade.files[path] = None if new is None else new.encode()
    elif new is None:
        upgrade.requests.append(f"You edited {path}, which nearline no longer uses. Remove it.")
    elif theirs is None:
        upgrade.files[proposal] = new.encode()
        upgrade.notes.append(f"You removed {path}. Its new version is {proposal}, if you want it.")
    elif path == pin.REQUIREMENTS:
        merged, overruled = merging.merge_requirements(theirs, old or "", new)
        upgrade.files[path] = merged.encode()
        if overruled:
            upgrade.notes.append(f"{path} keeps your pins in place of {listing(overruled)}.")
    elif path.as_posix() in scaffold.RULE_LISTS:
        upgrade.files[path] = merging.merge_lines(theirs, old or "", new).encode()
    elif (merged := merging.merge_edits(theirs, old or "", new)) != theirs:
        upgrade.files[proposal] = merged.encode()
        upgrade.requests.append(_change_to_make(path, theirs, proposal, merged))


def _change_to_make(path: Path, theirs: str, proposal: Path, merged: str) -> str:
    lines = [f"You edited {path}, so it is as you left it. It needs this change:"]
    lines += difflib.unified_diff(
        theirs.splitlines(), merged.splitlines(), str(path), str(proposal), lineterm=""
    )
    if "<<<<<<<" in merged:
        lines.append(f"Settle the lines between <<<<<<< and >>>>>>> in {proposal}, then run:")
    else:
        lines.append(f"{proposal} has your edits and this change. To take it, run:")
    return "\n".join([*lines, f"  mv {proposal} {path}"])


def _take_private_results_out_of_git() -> list[str]:
    tracked = [path.as_posix() for path in _ONCE_IN_GIT if git("ls-files", "--", str(path))]
    if not tracked:
        return []
    if git("rm", "-r", "--cached", "--force", "--", *tracked) is None:
        raise NearlineError(f"git could not untrack {listing(tracked)}. Check `git status`.")
    return [
        f"Took {listing(tracked)} out of git, since they can show names and rows of your table. "
        "Git's history still holds them. If that matters, rewrite it before you share it."
    ]


def _clear_copied_package() -> list[str]:
    """Remove what is left of the folder, unless the user has files in it."""
    files = [path for path in _COPIED_PACKAGE.rglob("*") if path.is_file()]
    if theirs := sorted(path for path in files if "__pycache__" not in path.parts):
        return [
            f"You edited or added {listing(theirs)}. The project now runs the wheel instead. Move "
            f"what you need into stages/, then remove the folder:\n  rm -r {_COPIED_PACKAGE}"
        ]
    shutil.rmtree(_COPIED_PACKAGE, ignore_errors=True)
    return []


def _content(path: Path) -> bytes | None:
    return path.read_bytes() if path.is_file() else None


def _text(path: Path) -> str | None:
    try:
        return path.read_text("utf-8") if path.is_file() else None
    except UnicodeDecodeError:
        raise NearlineError(f"{path} is not UTF-8. Save it as that, and try again.") from None
