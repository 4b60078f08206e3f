"""nearline compare"""

from argparse import ArgumentParser, Namespace

from nearline.experiments import render
from nearline.experiments.sweep import compare_revisions


def add_options(parser: ArgumentParser) -> None:
    parser.epilog = "The base is HEAD or, if a branch or commit leads a list of several, that one."
    parser.add_argument(
        "revisions",
        nargs="*",
        metavar="REV",
        help="experiments, branches or commits; default: the workspace and the experiments on HEAD",
    )
    formats = parser.add_mutually_exclusive_group()
    formats.add_argument("--markdown", action="store_true", help="output for a pull request")
    formats.add_argument("--json", action="store_true", help="output for programs")


def run(arguments: Namespace) -> None:
    sweep = compare_revisions(arguments.revisions)
    if arguments.json:
        print(render.as_json(sweep))
    elif arguments.markdown:
        print(render.as_markdown(sweep))
    else:
        print(render.as_text(sweep))
