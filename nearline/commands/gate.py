"""nearline gate"""

from argparse import ArgumentParser, Namespace

from nearline.errors import NearlineError
from nearline.gate import render
from nearline.gate.run import run_gate
from nearline.system.files import json_text


def add_options(parser: ArgumentParser) -> None:
    parser.epilog = "Exit status: 0 pass, 1 regression, 2 cannot judge."
    parser.add_argument("base", nargs="?", metavar="BASE", help="default: the merge base with main")
    parser.add_argument("--reproduce", action="store_true", help="recompute and check all results")
    parser.add_argument("--accept", metavar="REASON", help="record this regression as intended")
    formats = parser.add_mutually_exclusive_group()
    formats.add_argument("--markdown", action="store_true", help="output for a pull request")
    formats.add_argument("--json", action="store_true", help="output for programs")


def run(arguments: Namespace) -> int:
    try:
        judgement = run_gate(arguments.base, reproduce=arguments.reproduce, accept=arguments.accept)
    except (NearlineError, OSError) as error:
        if arguments.json:
            print(json_text({"result": "cannot judge", "error": str(error)}))
        elif arguments.markdown:
            print(render.error_as_markdown(error))
        raise NearlineError(f"cannot judge: {error}") from None
    show = render.as_json if arguments.json else render.as_text
    print(render.as_markdown(judgement) if arguments.markdown else show(judgement))
    return 0 if judgement.passed else 1
