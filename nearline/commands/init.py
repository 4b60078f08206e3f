"""nearline init"""

import shlex
from argparse import ArgumentParser, Namespace
from dataclasses import replace
from pathlib import Path

from nearline.commands.reading_options import add_reading_options, given_settings, naming_options
from nearline.errors import NearlineError
from nearline.project.create import create_project, require_room
from nearline.project.first_params import params_for_iris, params_for_table
from nearline.project.first_table import obtain
from nearline.settings.options import parse_options
from nearline.settings.params import DataSettings
from nearline.system.git import git
from nearline.system.progress import working


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument("folder", metavar="DIR")
    parser.add_argument("--data", metavar="FILE_OR_URL", help="the table")
    parser.add_argument("--target", metavar="COLUMN", help="the column to predict")
    settings = add_reading_options(parser)
    for name in ("features", "exclude", "categorical", "numeric"):
        settings.add_argument(f"--{name}", nargs="+", metavar="COLUMN")
    settings.add_argument("--task", choices=("regression", "classification"))


def run(arguments: Namespace) -> None:
    folder, given = Path(arguments.folder).resolve(), given_settings(arguments)
    require_room(folder)  # before a table is read, which can take long
    if arguments.data is None and not given:
        notes = create_project(folder, params_for_iris())
    elif arguments.data is None or arguments.target is None:
        raise NearlineError(
            "a table needs both --data and --target. Give both, or neither for iris."
        )
    else:
        with naming_options(arguments):
            data = parse_options(DataSettings, {**given, "path": arguments.data}, "data")
            notes = _create_around_table(folder, data)

    if git("cat-file", "-e", "HEAD:./dvc.yaml", cwd=folder) is None:
        notes.append(
            "The project is not committed yet, which experiments need. In its folder, run:\n"
            "  git add --all . && git commit"
        )
    for note in notes:
        print(note)
    print(f"\nMade a project in {arguments.folder}. Next:\n  cd {shlex.quote(arguments.folder)}")
    print("  make    # or `dvc repro`, where this nearline is installed")


def _create_around_table(folder: Path, data: DataSettings) -> list[str]:
    """`data.path` is a file or a URL. The table is tried out before anything is written."""
    from nearline.project.first_settings import choose_settings  # iris needs no pandas

    with obtain(data.path) as table, working("checking the table"):
        settings = choose_settings(replace(data, path=str(table.original)))
        params = params_for_table(settings, table.path, table.download)
        return settings.notes + create_project(folder, params, table)
