"""Whether a model's intervals hold as many rows as they claim."""

import numpy as np

from nearline.report.drawing.chart import Chart, Mark, vertical
from nearline.report.drawing.scales import Axis
from nearline.report.measures.coverage import held_out_intervals
from nearline.report.measures.rows import equal_bands
from nearline.report.run import ModelRun, Run
from nearline.words.formats import number

_BANDS = 5
_LOWEST_SHOWN = 0.75  # a narrower scale would make chance look like a fault


def coverage_charts(run: Run, model: ModelRun) -> list[Chart]:
    fitted = model.model.fitted_
    rows = held_out_intervals(fitted, model.rows, run.dataset)
    if rows.empty:
        return []
    bands = rows.groupby(equal_bands(rows["prediction"].to_numpy(), _BANDS))
    lows, highs = bands["prediction"].min(), bands["prediction"].max()
    names = [
        f"{number(low, 3)} to {number(high, 3)}" for low, high in zip(lows, highs, strict=True)
    ]
    shares, claimed = bands["is_covered"].mean().to_numpy(), 1 - fitted.alpha
    dots = Mark("dots", shares, np.arange(len(names)), model.colour, size=9)
    note = (
        f"They held {rows['is_covered'].mean():.1%} of {len(rows):,} rows that neither fitted nor "
        f"calibrated them, and were typically {number(rows['width'].median(), 3)} wide."
    )
    chart = Chart(
        f"Coverage of the {100 * claimed:g}% intervals",
        Axis("rows inside their interval", "share", includes=(_LOWEST_SHOWN, 1)),
        Axis(f"predicted {run.data.target}", names=names),
        [vertical(claimed), dots],
        note,
    )
    return [chart]
