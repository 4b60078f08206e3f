"""Bringing our changes into a file that the user has changed too."""

import re
import tempfile
from pathlib import Path

from packaging.utils import canonicalize_name

from nearline.system.git import git


def merge_lines(theirs: str, old: str, new: str) -> str:
    """Put our new lines in place of our old ones, or at the end, and keep all other lines."""
    lines, ours = theirs.splitlines(), {*old.splitlines(), *new.splitlines()} - {""}
    heading = old.partition("\n")[0]
    start = lines.index(heading) if heading and heading in lines else len(lines)
    before, after = (
        "\n".join(line for line in part if line not in ours).strip("\n")
        for part in (lines[:start], lines[start:])
    )
    return "\n\n".join(filter(None, [before, new.strip("\n"), after])) + "\n"


def merge_requirements(theirs: str, old: str, new: str) -> tuple[str, list[str]]:
    """The merged text, and those of our lines that gave way to a pin of the user's."""
    ours = {*old.splitlines(), *new.splitlines()}
    their_packages = {_package(line) for line in theirs.splitlines() if line not in ours} - {None}
    overruled = [line for line in new.splitlines() if _package(line) in their_packages]
    merged = merge_lines(theirs, old, new).splitlines()
    return "".join(f"{line}\n" for line in merged if line not in overruled), overruled


def merge_edits(theirs: str, old: str, new: str) -> str:
    """Git's three-way merge, with its conflict markers where both sides changed a line."""
    versions = {"yours": theirs, "old": old, "nearline": new}
    with tempfile.TemporaryDirectory() as scratch:
        for name, text in versions.items():
            Path(scratch, name).write_bytes(text.encode())
        git("merge-file", *versions, cwd=Path(scratch))  # into the first of them
        return Path(scratch, "yours").read_bytes().decode()


def _package(requirement: str) -> str | None:
    name = re.match(r"\w[\w.-]*", requirement)
    return canonicalize_name(name[0]) if name else None
