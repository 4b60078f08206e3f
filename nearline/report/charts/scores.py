"""The models' scores, and the best one's lead."""

import numpy as np

from nearline.report.drawing.chart import Chart, intervals, vertical
from nearline.report.drawing.colours import GREY
from nearline.report.drawing.scales import Axis
from nearline.report.run import Run
from nearline.settings.params import BASELINE
from nearline.validation.metrics import METRICS


def score_charts(run: Run) -> list[Chart]:
    metric = METRICS[run.comparison.metric]
    direction = "higher" if metric.higher_is_better else "lower"
    colours = {name: model.colour for name, model in run.models.items()} | {BASELINE: GREY}
    scores = {one.model: (one.score, one.ci_low, one.ci_high) for one in run.comparison.ranking}
    leads = {
        one.other: (one.difference, one.ci_low, one.ci_high) for one in run.comparison.differences
    }

    def chart(
        title: str, label: str, note: str, values: dict[str, tuple[float, float, float]], at: float
    ) -> Chart:
        marks = intervals(np.array(list(values.values())), [colours[name] for name in values])
        return Chart(title, Axis(label), Axis(names=list(values)), [vertical(at), *marks], note)

    return [
        chart(
            f"Scores for {run.data.target}",
            f"cross-validated {metric.label} ({direction} is better)",
            "With 95% intervals. The dashed line is the baseline.",
            scores,
            at=scores[BASELINE][0],
        ),
        chart(
            f"Lead of {next(iter(scores))} over each other model",
            f"lead in {metric.label}",
            "A 95% interval that crosses 0 is too close to call.",
            leads,
            at=0,
        ),
    ]
