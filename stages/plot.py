"""Draw the figures and write the report."""

from nearline.models import archive
from nearline.project.stage import run_stage
from nearline.report.build import Run, write_report
from nearline.results import paths, records
from nearline.results.dataset import Dataset
from nearline.results.model import ModelResult
from nearline.settings.params import Params
from nearline.words.tables import outcome_text


def main(params: Params) -> str:
    run = Run(
        archive.load(paths.DATASET, Dataset),
        records.read(paths.DATA_SUMMARY, records.DataSummary),
        {name: archive.load(paths.result_file(name), ModelResult) for name in params.models},
        records.read(paths.METRICS, records.Metrics),
        records.read(paths.COMPARISON, records.Comparison),
        {section: params.raw.get(section) for section in ("data", "clean", "split", "models")},
    )
    write_report(run)
    cautions = {name: result.description.cautions for name, result in run.results.items()}
    return f"\n{outcome_text(run.metrics, run.comparison, cautions)}\n\nReport: {paths.REPORT}"


if __name__ == "__main__":
    run_stage(main)
