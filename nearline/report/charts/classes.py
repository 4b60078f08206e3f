"""How far a model's class probabilities can be trusted."""

import numpy as np

from nearline.arrays import Array
from nearline.maths.classes import as_probabilities
from nearline.maths.ranks import means_by
from nearline.report.drawing.chart import Chart, Mark, diagonal, horizontal
from nearline.report.drawing.colours import LEVEL_COLOURS
from nearline.report.drawing.scales import Axis
from nearline.report.measures.rows import largest, plain
from nearline.report.run import ModelRun, Run

_MOST_CLASSES = 5
_BANDS = 10
_FEWEST_ROWS = 5  # in a band of probability, for its share to be drawn
_MOST_THRESHOLDS = 300


def held_out_probabilities(run: Run, model: ModelRun) -> Array:
    names = [f"{model.model.class_columns}_{name}" for name in run.classes]
    return as_probabilities(model.held_out[names].to_numpy())


def class_charts(run: Run, model: ModelRun) -> list[Chart]:
    """Of two classes the rarer, and of more the commonest few, each against the rest."""
    actual, probabilities = plain(model.held_out["actual"]), held_out_probabilities(run, model)
    counts = np.bincount(actual, minlength=len(run.classes))
    shown = [run.rarest_class] if len(run.classes) == 2 else largest(counts, _MOST_CLASSES)
    colours = [model.colour] if len(shown) == 1 else LEVEL_COLOURS

    reliability, trade_off = [diagonal(np.array([0.0, 1.0]))], []
    for at, colour in zip(shown, colours, strict=False):
        if not counts[at]:  # in time, a class may end before the first fold
            continue
        stated, seen = calibration(probabilities[:, at], actual == at)
        reliability.append(Mark("line", stated, seen, colour, run.classes[at]))
        reliability.append(Mark("dots", stated, seen, colour, size=7))
        recall, precision = precision_and_recall(probabilities[:, at], actual == at)
        kept = np.unique(np.linspace(0, len(recall) - 1, _MOST_THRESHOLDS).astype(int))
        x, y = np.append(0, recall[kept]), np.append(precision[0], precision[kept])
        trade_off.append(Mark("line", x, y, colour, run.classes[at]))
    note = "A lower threshold finds more of a class, and raises more false alarms."
    if len(shown) == 1:
        trade_off.append(horizontal(counts[shown[0]] / len(actual)))
        note += " The dashed line is guessing."
    elif len(shown) < len(counts):
        note += f" These are the {len(shown)} commonest classes."
    return [
        Chart(
            "Calibration",
            _share_axis("predicted probability"),
            _share_axis("how often it was so"),
            reliability,
            "On the dashed line, a probability means what it says.",
        ),
        Chart(
            "Precision against recall",
            _share_axis("recall: share of the class found"),
            _share_axis("precision: share of calls right"),
            trade_off,
            note,
        ),
    ]


def calibration(probabilities: Array, is_member: Array) -> tuple[Array, Array]:
    """In each tenth of the scale with rows enough: the mean probability, and the true share."""
    tenths = np.minimum(probabilities * _BANDS, _BANDS - 1).astype(int)
    _, bands, sizes = np.unique(tenths, return_inverse=True, return_counts=True)
    enough = sizes >= _FEWEST_ROWS
    return means_by(bands, probabilities)[enough], means_by(bands, is_member)[enough]


def precision_and_recall(probabilities: Array, is_member: Array) -> tuple[Array, Array]:
    """Recall and precision at each threshold, from the highest. Equal rows pass it together."""
    _, ranks, sizes = np.unique(-probabilities, return_inverse=True, return_counts=True)
    found = np.cumsum(np.bincount(ranks, is_member))
    return found / found[-1], found / np.cumsum(sizes)


def _share_axis(label: str) -> Axis:
    return Axis(label, "share", includes=(0, 1))
