"""nearline predict"""

import shutil
import sys
import tempfile
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from nearline.commands.reading_options import add_reading_options, given_settings, naming_options
from nearline.errors import NearlineError, counted
from nearline.models.saving.files import find_model, load_model
from nearline.prediction.batch import Batch, predict_rows
from nearline.prediction.destination import check_destination
from nearline.prediction.notes import Remark
from nearline.prediction.output import write_table
from nearline.system.files import user_output
from nearline.system.progress import working
from nearline.tables.new_rows import read_rows
from nearline.validation.metrics import METRICS
from nearline.words.formats import number

# Opening the device anew would empty a file that the shell appends to.
_STANDARD_OUTPUT = (None, "-", "/dev/stdout")


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL", help="its name in params.yaml, or its file")
    parser.add_argument("file", metavar="FILE", help="the new rows; - is standard input")
    parser.add_argument("-o", "--out", metavar="OUT", help="a CSV file; default: standard output")
    parser.add_argument("--explain", action="store_true", help="add each feature's part")
    parser.add_argument(
        "--trust", action="store_true", help="load a scikit-learn model that dvc.lock lacks"
    )
    add_reading_options(parser)


def run(arguments: Namespace) -> None:
    out = None if arguments.out in _STANDARD_OUTPUT else Path(arguments.out)
    if out:
        check_destination(out, [Path(arguments.file), find_model(arguments.model)])
    model = load_model(arguments.model, trust=arguments.trust)
    fitted, intake = model.fitted_, model.intake_
    with naming_options(arguments), working("predicting"), _as_file(arguments.file) as path:
        options, wanted = given_settings(arguments), intake.required(fitted.encoding)
        rows = read_rows(path, intake.schema, options, wanted)
        batch = predict_rows(model, rows, explained=arguments.explain)
        if out:
            with user_output(out) as file:
                write_table(file, rows.cells, batch.columns)
    if not out:
        write_table(sys.stdout.buffer, rows.cells, batch.columns)
    lines = [*rows.notes, _counts(batch, fitted.target_name)]
    if batch.scores:
        lines.append(_scores(batch, fitted.alpha))
    print(*lines, sep="\n", file=sys.stderr)


@contextmanager
def _as_file(name: str) -> Iterator[Path]:
    """Reading takes several passes, which a pipe cannot give."""
    if name != "-" and not Path(name).is_fifo():
        yield Path(name)
        return
    with tempfile.TemporaryDirectory() as scratch:
        copy = Path(scratch, "input")
        with open(0 if name == "-" else name, "rb") as source, copy.open("wb") as target:
            shutil.copyfileobj(source, target)
        try:
            yield copy
        except NearlineError as error:
            shown = "standard input" if name == "-" else name
            raise NearlineError(str(error).replace(str(copy), shown)) from None


def _counts(batch: Batch, target: str) -> str:
    usable = batch.notes.usable
    counts = [f"Predicted {target} for {usable.sum():,} of {counted(len(usable), 'row')}"]
    for remark, rows in batch.notes.rows.items():
        if rows.any() or remark in (Remark.UNSEEN, Remark.REFUSED):
            counts.append(f"{rows.sum():,} {remark.value}")
    return f"{'; '.join(counts)}."


def _scores(batch: Batch, alpha: float) -> str:
    scores = (f"{METRICS[name].label} {number(score)}" for name, score in batch.scores.items())
    text = f"On the {counted(batch.scored_rows, 'row')} with a known target: {', '.join(scores)}."
    if batch.coverage is None:
        return text
    return f"{text} The {100 - 100 * alpha:g}% intervals' coverage is {batch.coverage:.1%}."
