"""The command line. Only the chosen command is loaded, which keeps --help quick."""

import argparse
import re
import sys
from importlib import import_module

from nearline import __version__
from nearline.errors import run_and_exit

# Each is a module of this folder, with `add_options(parser)` and `run(arguments)`.
COMMANDS = {
    "init": "make a project for a table, or for iris",
    "compare": "say which experiment to keep, and how sure that is",
    "gate": "fail if a model got worse than at a git revision",
    "predict": "apply a fitted model to new rows",
    "upgrade": "move a project to this version of nearline",
    "solve": "solve A x = b in exact fractions, and show the working",
}


def main() -> None:
    words = sys.argv[1:]
    parser = argparse.ArgumentParser(
        prog="nearline", description="Compare regression models under DVC, and keep them good."
    )
    parser.add_argument("--version", action="version", version=f"nearline {__version__}")
    commands = parser.add_subparsers(dest="command", required=True)
    for name, summary in COMMANDS.items():
        options = commands.add_parser(name, help=summary, description=summary)
        if words[:1] == [name]:
            module = import_module(f"nearline.commands.{name}")
            module.add_options(options)
            options.set_defaults(run=module.run)
    if words[:1] == ["solve"]:
        # A leading space stops argparse from taking a matrix such as "-1;2" for an option.
        words = [f" {word}" if re.match(r"-[\d.]", word) else word for word in words]
    arguments = parser.parse_args(words)
    run_and_exit(lambda: arguments.run(arguments))
