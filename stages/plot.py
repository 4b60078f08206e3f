"""Draw the figures and write the report."""

from nearline.core import archive
from nearline.core.settings import Params
from nearline.core.stage import run_stage
from nearline.report.build import Run, write_report
from nearline.results import paths, tracked
from nearline.results.dataset import Dataset
from nearline.results.model import ModelResult
from nearline.results.tables import outcome_text


def main(params: Params) -> str:
    run = Run(
        archive.load(paths.DATASET, Dataset),
        tracked.read(paths.DATA_SUMMARY, tracked.DataSummary),
        {name: archive.load(paths.result_file(name), ModelResult) for name in params.models},
        tracked.read(paths.METRICS, tracked.Metrics),
        tracked.read(paths.COMPARISON, tracked.Comparison),
        {section: params.raw.get(section) for section in ("data", "clean", "split", "models")},
    )
    write_report(run)
    cautions = {name: result.description.cautions for name, result in run.results.items()}
    return f"\n{outcome_text(run.metrics, run.comparison, cautions)}\n\nReport: {paths.REPORT}"


if __name__ == "__main__":
    run_stage(main)
