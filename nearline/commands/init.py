"""nearline init"""

import shlex
from argparse import ArgumentParser, Namespace
from pathlib import Path

from nearline.commands.reading_options import add_reading_options, given_settings, naming_options
from nearline.errors import NearlineError
from nearline.project.create import create_iris_project, create_project
from nearline.settings.options import parse_options
from nearline.settings.params import DataSettings
from nearline.system.git import git
from nearline.system.progress import working
from nearline.words.tables import cleaning_account


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument("folder", metavar="DIR")
    parser.add_argument("--data", metavar="FILE_OR_URL", help="the table")
    parser.add_argument("--target", metavar="COLUMN", help="the column to predict")
    settings = add_reading_options(parser)
    for name in ("features", "exclude", "categorical", "numeric"):
        settings.add_argument(f"--{name}", nargs="+", metavar="COLUMN")
    settings.add_argument("--task", choices=("regression", "classification"))


def run(arguments: Namespace) -> None:
    folder, settings = Path(arguments.folder), given_settings(arguments)
    if arguments.data is None and not settings:
        create_iris_project(folder)
    elif arguments.data is None or arguments.target is None:
        raise NearlineError(
            "a table needs both --data and --target. Give both, or neither for iris."
        )
    else:
        with naming_options(arguments), working("checking the table"):
            data = parse_options(DataSettings, {**settings, "path": arguments.data}, "data")
            summary = create_project(folder, data)
        print(*cleaning_account(summary), *summary.split.warnings, "", sep="\n")
    print(f"Made a project in {folder}. Next:\n  cd {shlex.quote(str(folder))}\n  dvc repro")
    if git("cat-file", "-e", "HEAD:./dvc.yaml", cwd=folder) is None:
        print("It is not committed yet, which experiments need. Git may want your name and email:")
        print("  git add --all && git commit")
