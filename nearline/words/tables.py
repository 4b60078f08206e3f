"""Scores as rows of text, for the terminal and the report alike."""

from nearline.results.model import class_scores
from nearline.results.records import Comparison, Metrics
from nearline.validation.metrics import METRICS
from nearline.words.formats import number

_PARTS = ("cv", "test", "train")
_MOST_COLUMNS = 8  # of scores, in a terminal


def score_table(
    metrics: Metrics, comparison: Comparison, *, brief: bool = False
) -> list[list[str]]:
    """If a brief table would be too wide, only `cv` keeps the metrics that do not rank."""
    order = [ranked.model for ranked in comparison.ranking]
    columns = [(part, metric) for part in _PARTS for metric in metrics[order[0]].get(part, {})]
    if brief and len(columns) > _MOST_COLUMNS:
        columns = [
            (part, name) for part, name in columns if part == "cv" or name == comparison.metric
        ]

    def shown(model: str, part: str, metric: str) -> str:
        value = metrics[model][part][metric]
        is_near_one = not METRICS[metric].relative and value > -10
        return f"{value:z.4f}" if is_near_one else number(value)

    return [
        ["model", *(f"{part} {METRICS[metric].label}" for part, metric in columns)],
        *([model, *(shown(model, *column) for column in columns)] for model in order),
    ]


def difference_table(comparison: Comparison) -> list[list[str]]:
    best, metric = comparison.ranking[0].model, METRICS[comparison.metric].label
    rows = [[f"{best} against", f"lead in {metric}", "95% low", "95% high", "clear"]]
    for one in comparison.differences:
        figures = (number(value, 3) for value in (one.difference, one.ci_low, one.ci_high))
        rows.append([one.other, *figures, "yes" if one.clear else "no"])
    return rows


def class_table(confusion: list[list[float]], classes: list[str]) -> list[list[str]]:
    scores = class_scores(confusion, classes)
    rows = ([name, *map(number, scores[name].values())] for name in classes)
    return [["class", "precision", "recall", "rows"], *rows]
