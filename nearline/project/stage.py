"""What the stage scripts have in common."""

import os
import sys
from collections.abc import Callable, Collection
from typing import NoReturn

from nearline.errors import NearlineError, run_and_exit, suggestion
from nearline.project.pin import require_pinned_nearline
from nearline.settings.params import Params
from nearline.system.progress import working


def run_stage(main: Callable[[Params], str | None]) -> NoReturn:
    """Run a stage on params.yaml, and print what it has to say."""

    def run() -> None:
        require_pinned_nearline()
        with working(os.environ.get("DVC_STAGE", "working")):
            message = main(Params.load())
        if message:
            print(message)

    run_and_exit(run)


def entry_name(entries: Collection[str]) -> str:
    """The entry that this run of a `foreach` stage is for.

    DVC would pass a name in `cmd` to the shell unquoted, so it comes from the environment.
    """
    name = sys.argv[1] if sys.argv[1:] else os.environ.get("DVC_STAGE", "").partition("@")[2]
    if name not in entries:
        raise NearlineError(f"name an entry of params.yaml to run. {suggestion(name, entries)}")
    return name
