"""Compare the models, and write the scores that git tracks."""

from nearline.core import archive
from nearline.core.settings import Params
from nearline.core.stage import run_stage
from nearline.project.hygiene import prune_removed_stages
from nearline.results import paths, tracked
from nearline.results.dataset import Dataset
from nearline.results.model import ModelResult
from nearline.validation.evaluation import evaluate


def main(params: Params) -> str:
    prune_removed_stages(params.models, params.downloads)
    comparison = evaluate(
        archive.load(paths.DATASET, Dataset),
        {name: archive.load(paths.result_file(name), ModelResult) for name in params.models},
        tracked.read(paths.DATA_SUMMARY, tracked.DataSummary).split,
    )
    return comparison.verdict


if __name__ == "__main__":
    run_stage(main)
