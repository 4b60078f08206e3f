"""Read and clean the table, and split it into folds."""

from pathlib import Path

from nearline.core import archive
from nearline.core.files import write_json
from nearline.core.settings import Params
from nearline.core.stage import run_stage
from nearline.project.hygiene import refuse_table_bound_for_git
from nearline.results import paths
from nearline.results.tables import cleaning_account
from nearline.tables.clean import clean_table


def main(params: Params) -> str:
    refuse_table_bound_for_git(Path(params.data.path))
    dataset, summary = clean_table(params.data, params.clean, params.split)
    archive.save(paths.DATASET, dataset)
    write_json(paths.DATA_SUMMARY, summary)
    return "\n".join(cleaning_account(summary))


if __name__ == "__main__":
    run_stage(main)
