"""nearline predict"""

import sys
from argparse import ArgumentParser, Namespace
from dataclasses import replace
from pathlib import Path

from nearline.commands.reading_options import add_reading_options, given_settings, naming_options
from nearline.errors import NearlineError, counted
from nearline.models.kinds import SavedModel
from nearline.prediction.batch import predict_table
from nearline.prediction.output import write_table
from nearline.settings.options import check_options
from nearline.settings.params import ReadSettings
from nearline.system.files import atomic_write
from nearline.system.progress import working
from nearline.tables.read import read_table


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL", help="its name in params.yaml, or its file")
    parser.add_argument("file", metavar="FILE", help="the new rows")
    parser.add_argument("-o", "--out", metavar="OUT", help="a CSV file; default: standard output")
    add_reading_options(parser)


def run(arguments: Namespace) -> None:
    source, out = Path(arguments.file), arguments.out and Path(arguments.out)
    if out and out.exists() and source.exists() and out.samefile(source):
        raise NearlineError(f"-o {out} would overwrite the input. Choose another file.")
    if (
        out
        and out.exists()
        and (Path(f"{out}.dvc").exists() or out.resolve().parent == Path("data/raw").resolve())
    ):
        raise NearlineError(f"-o {out} would overwrite a tracked table. Choose another file.")
    if out and out.suffix.lower() in (".xlsx", ".parquet", ".gz", ".npz"):
        raise NearlineError(f"-o {out}: predictions are written as CSV. Use the ending .csv.")
    saved = SavedModel.read(arguments.model)
    model = saved.restore()
    with naming_options(arguments), working("predicting"):
        given = check_options(ReadSettings, given_settings(arguments), "data.")
        settings = replace(saved.reading, **{"decimal": "auto", "day_first": None, **given})
        # Every column stays text, so that the output repeats the input as it was spelt.
        table = read_table(source, settings, model.fitted.encoding.columns, lambda _: True)
        if len(table.decimal) != 1 and saved.reading.decimal != "auto":
            table.decimal = saved.reading.decimal
        table.day_first = saved.reading.day_first
        batch = predict_table(model, table, settings)
        if out:
            with atomic_write(out) as file:
                write_table(file, batch, table)
    if not out:
        write_table(sys.stdout.buffer, batch, table)
    counts = [
        f"Predicted {model.fitted.target_name} for {len(table.lines) - batch.refused:,} "
        f"of {counted(len(table.lines), 'row')}",
        f"{batch.unseen:,} with an unseen category",
        f"{batch.refused:,} left empty",
        *([f"{batch.imputed:,} with a median for a missing value"] if batch.imputed else []),
    ]
    print(*table.notes, f"{'; '.join(counts)}.", file=sys.stderr)
