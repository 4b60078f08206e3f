"""Compare the models, and write the scores that git tracks."""

from nearline.project.hygiene import prune_removed_stages
from nearline.project.stage import run_stage
from nearline.results import paths, records
from nearline.results.model import Groundwork, ModelResult
from nearline.settings.params import Params
from nearline.validation.evaluation import evaluate


def main(params: Params) -> None:
    prune_removed_stages(params.models, params.downloads)
    evaluate(
        records.read(paths.GROUNDWORK, Groundwork),
        {name: records.read(paths.result_file(name), ModelResult) for name in params.models},
        records.read(paths.DATA_SUMMARY, records.DataSummary),
        params.data.metric,
    )


if __name__ == "__main__":
    run_stage(main)
