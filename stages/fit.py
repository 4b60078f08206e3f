"""Fit one entry of `models`, on all rows and on every fold."""

from nearline.cleaning.dataset import Dataset
from nearline.models.registry import configure
from nearline.project.stage import entry_name, run_stage
from nearline.results import paths
from nearline.settings.params import Params
from nearline.system.files import write_json
from nearline.system.parquet import write_parquet
from nearline.validation.assess import assess


def main(params: Params) -> None:
    name = entry_name(params.models)
    model = configure(name, params.models[name])
    assessment = assess(model, Dataset.load())
    model.save(paths.model_file(name))
    write_json(paths.result_file(name), assessment.result)
    write_parquet(paths.terms_file(name), assessment.terms)
    write_parquet(paths.rows_file(name), assessment.rows)


if __name__ == "__main__":
    run_stage(main)
