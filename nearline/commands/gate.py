"""nearline gate"""

from argparse import Namespace

from nearline.core.errors import NearlineError
from nearline.core.files import json_text
from nearline.gate import render
from nearline.gate.run import run_gate


def run(arguments: Namespace) -> int:
    try:
        judgement = run_gate(arguments.base, reproduce=arguments.reproduce, accept=arguments.accept)
    except (NearlineError, OSError) as error:
        if arguments.json:
            print(json_text({"result": "cannot judge", "error": str(error)}))
        elif arguments.markdown:
            print(f"### Gate cannot judge\n\n{render.fenced(str(error))}")
        raise NearlineError(f"cannot judge: {error}") from None
    show = render.as_json if arguments.json else render.as_text
    print(render.as_markdown(judgement) if arguments.markdown else show(judgement))
    return 0 if judgement.passed else 1
