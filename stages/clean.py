"""Read and clean the table, and split it into folds."""

from pathlib import Path

from nearline.cleaning.clean import clean_table
from nearline.project.hygiene import refuse_table_bound_for_git
from nearline.project.stage import run_stage
from nearline.results import paths
from nearline.settings.params import Params
from nearline.system.files import write_json
from nearline.validation.baseline import lay_groundwork
from nearline.words.cleaning import cleaning_account
from stages.features import add_features


def main(params: Params) -> str:
    refuse_table_bound_for_git(Path(params.data.path))
    dataset, summary = clean_table(params.data, params.clean, params.split, add_features)
    dataset.save()
    write_json(paths.GROUNDWORK, lay_groundwork(dataset))
    write_json(paths.DATA_SUMMARY, summary)
    return "\n".join([*cleaning_account(summary), *dataset.details])


if __name__ == "__main__":
    run_stage(main)
