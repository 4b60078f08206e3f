"""nearline init"""

import shlex
from argparse import Namespace
from pathlib import Path

from nearline.commands.settings import given_settings, naming_options
from nearline.core.errors import NearlineError
from nearline.core.git import git
from nearline.core.options import parse_options
from nearline.core.progress import working
from nearline.core.settings import DataSettings
from nearline.project.create import create_iris_project, create_project
from nearline.results.tables import cleaning_account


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
