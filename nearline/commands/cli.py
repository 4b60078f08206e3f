"""Parsing the command line. Commands load only when run, which keeps --help quick."""

import argparse
import re
import sys
from importlib import import_module

from nearline import __version__
from nearline.core.errors import run_and_exit


def main() -> None:
    # A leading space stops argparse from taking a matrix such as "-1;2" for an option.
    words = [f" {word}" if re.match(r"-[\d.]", word) else word for word in sys.argv[1:]]
    arguments = _parser().parse_args(words if words[:1] == ["solve"] else sys.argv[1:])
    run_and_exit(lambda: import_module(f"nearline.commands.{arguments.command}").run(arguments))


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="nearline", description="Compare regression models under DVC, and keep them good."
    )
    parser.add_argument("--version", action="version", version=f"nearline {__version__}")
    commands = parser.add_subparsers(dest="command", required=True)

    def command(name: str, summary: str, epilog: str | None = None) -> argparse.ArgumentParser:
        return commands.add_parser(name, help=summary, description=summary, epilog=epilog)

    init = command("init", "make a self-contained project for a table, or for iris")
    init.add_argument("folder", metavar="DIR")
    init.add_argument("--data", metavar="FILE_OR_URL", help="the table")
    init.add_argument("--target", metavar="COLUMN", help="the column to predict")
    settings = _reading_options(init)
    for name in ("features", "exclude", "categorical"):
        settings.add_argument(f"--{name}", nargs="+", metavar="COLUMN")
    settings.add_argument("--task", choices=("regression", "classification"))

    gate = command(
        "gate",
        "fail if a model got worse than at a git revision",
        "Exit status: 0 pass, 1 regression, 2 cannot judge.",
    )
    gate.add_argument("base", nargs="?", metavar="BASE", help="default: the merge base with main")
    gate.add_argument("--reproduce", action="store_true", help="recompute and check all results")
    gate.add_argument("--accept", metavar="REASON", help="record this regression as intended")
    formats = gate.add_mutually_exclusive_group()
    formats.add_argument("--markdown", action="store_true", help="output for a pull request")
    formats.add_argument("--json", action="store_true", help="output for programs")

    predict = command("predict", "apply a fitted model to new rows")
    predict.add_argument("model", metavar="MODEL", help="its name in params.yaml, or its file")
    predict.add_argument("file", metavar="FILE", help="the new rows")
    predict.add_argument("-o", "--out", metavar="OUT", help="a CSV file; default: standard output")
    _reading_options(predict)

    solve = command("solve", "solve A x = b in exact fractions, and show the working")
    solve.add_argument("matrix", metavar="A", help='a file, or rows such as "1 2; 3 4"')
    solve.add_argument("vector", metavar="B", help='a file, or values such as "5 6"')
    solve.add_argument("--json", action="store_true", help="output for programs")
    return parser


def _reading_options(parser: argparse.ArgumentParser) -> argparse._ArgumentGroup:
    group = parser.add_argument_group("rarely needed, as under `data` in params.yaml")
    group.add_argument("--columns", nargs="+", metavar="NAME", help="for a file with no header")
    group.add_argument("--missing-values", nargs="+", metavar="CODE")
    group.add_argument("--separator")
    group.add_argument("--decimal", metavar="MARK", help='"." or ","')
    group.add_argument("--encoding")
    group.add_argument("--sheet")
    group.add_argument("--day-first", action=argparse.BooleanOptionalAction)
    return group
