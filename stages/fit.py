"""Fit one entry of `models`, on all rows and on every fold."""

from nearline.models import archive
from nearline.models.kinds import SavedModel, configure
from nearline.project.stage import entry_name, run_stage
from nearline.results import paths
from nearline.results.dataset import Dataset
from nearline.settings.params import Params
from nearline.validation.assess import assess


def main(params: Params) -> None:
    name = entry_name(params.models)
    model = configure(name, params.models[name])
    dataset = archive.load(paths.DATASET, Dataset)
    result = assess(model, dataset.sample, dataset.folds)
    archive.save(paths.model_file(name), SavedModel.of(model, dataset.reading))
    archive.save(paths.result_file(name), result)


if __name__ == "__main__":
    run_stage(main)
