"""Draw the figures and write the report."""

from nearline.project.stage import run_stage
from nearline.report.build import write_report
from nearline.report.run import load_run
from nearline.results import paths
from nearline.settings.params import Params
from nearline.words.tables import outcome_text


def main(params: Params) -> str:
    run = load_run(params)
    write_report(run)
    cautions = {name: result.description.cautions for name, result in run.results.items()}
    return f"\n{outcome_text(run.metrics, run.comparison, cautions)}\n\nReport: {paths.REPORT}"


if __name__ == "__main__":
    run_stage(main)
