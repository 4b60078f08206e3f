"""nearline upgrade"""

import contextlib
from argparse import ArgumentParser, Namespace

from nearline import __version__
from nearline.errors import counted
from nearline.project.upgrade import upgrade_project


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument("folder", metavar="DIR", nargs="?", default=".", help="the project")


def run(arguments: Namespace) -> None:
    with contextlib.chdir(arguments.folder):
        upgrade = upgrade_project()
    if upgrade.files:
        removed = sum(content is None for content in upgrade.files.values())
        old = "another build" if upgrade.old_version == __version__ else upgrade.old_version
        print(
            f"Moved the project to nearline {__version__}, from {old}: "
            f"wrote {counted(len(upgrade.files) - removed, 'file')} and removed {removed}."
        )
    else:
        print(f"The project already pins this nearline, {__version__}.")
    for paragraph in (*upgrade.notes, *upgrade.requests):
        print(f"\n{paragraph}")
    if upgrade.files:
        when = "After that" if upgrade.requests else "Next"
        print(f"\n{when}, in the project's folder:\n  make\n  git add --all . && git commit")
