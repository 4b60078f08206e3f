"""Draw the figures, write the report, and end the run with its answers."""

from nearline.project.stage import run_stage
from nearline.report.build import write_report
from nearline.report.run import Run
from nearline.results import paths
from nearline.settings.params import Params


def main(params: Params) -> str:
    return f"\n{write_report(Run.load(params))}\nReport: {paths.REPORT}"


if __name__ == "__main__":
    run_stage(main)
