"""The four answers that start the report and end a run."""

from dataclasses import dataclass, replace
from itertools import islice
from typing import Literal, NamedTuple

from nearline.errors import counted, listing
from nearline.findings.record import Finding
from nearline.results.records import Comparison, DataSummary, Metrics
from nearline.words.formats import number, text_table, wrapped
from nearline.words.tables import score_table
from nearline.words.verdict import advice, certainty, finding_text, typical_error

_MOST_DRIVERS = 3
_ABOUT_AS_LARGE = 0.9  # as the largest effect, to share the headline with it
_ROUNDING = 1e-9  # of the largest effect
_MOST_VOID, _MOST_CAUTIONS = 3, 2
_ALL_CLEAR = "Nothing serious"


class Drivers(NamedTuple):
    model: str
    effects: dict[str, float]  # by feature, the largest first


@dataclass
class Answer:
    topic: Literal["model", "error", "drivers", "doubts"]
    question: str
    headline: str  # a few words, for the page
    paragraphs: list[str]
    is_alarm: bool = False


def four_answers(
    data: DataSummary,
    metrics: Metrics,
    comparison: Comparison,
    findings: list[Finding],
    drivers: Drivers | None,
    recalls: dict[str, float],
) -> list[Answer]:
    """What can void the other three comes before them. `recalls` has each class's, if any."""
    choice = Answer(
        "model",
        "Which model should I use?",
        comparison.recommended or "None of them",
        [advice(comparison), certainty(comparison)],
    )
    error = _error(data, metrics, comparison, recalls)
    answers = [choice, error, _drivers(data, comparison, drivers)]
    doubts = _doubts(findings, comparison)
    return [doubts, *answers] if doubts.is_alarm else [*answers, doubts]


def outcome_text(answers: list[Answer], metrics: Metrics, comparison: Comparison) -> str:
    def text(answer: Answer) -> str:
        all_clear = [f"{_ALL_CLEAR}."] if answer.headline == _ALL_CLEAR else []
        return wrapped([" ".join([answer.question, *all_clear, *answer.paragraphs])])

    alarms = [text(answer) for answer in answers if answer.is_alarm]
    others = "\n".join(text(answer) for answer in answers if not answer.is_alarm)
    scores = text_table(score_table(metrics, comparison, brief=True))
    return "\n\n".join([*alarms, scores, others])


def effect_amount(size: float, has_classes: bool) -> str:
    """In the target's units, or in points of probability."""
    return number(100 * size, 2) if has_classes else number(size, 3)


def neighbours_gain(curves_rmse: float, blend_rmse: float) -> str:
    """From a hybrid's held-out errors without its neighbours and with them."""
    gain = 1 - blend_rmse / curves_rmse if curves_rmse else 0.0
    if round(gain, 2) <= 0:
        return "The neighbours add nothing here: on held-out rows the curves do as well alone."
    return (
        f"The neighbours correct what the curves miss. On held-out rows they take {gain:.0%} off "
        "the RMSE of the curves alone."
    )


def _error(
    data: DataSummary, metrics: Metrics, comparison: Comparison, recalls: dict[str, float]
) -> Answer:
    scores = metrics[comparison.featured]["cv"]
    text = typical_error(comparison, metrics, data.target)
    if data.task == "classification":
        headline = f"Wrong in {1 - scores['accuracy']:.1%} of rows"
        # A rare class can be missed altogether at little cost in accuracy.
        hardest = min(recalls, key=recalls.__getitem__)
        if recalls[hardest] < 1:
            text += f' Of the hardest class, "{hardest}", it finds {recalls[hardest]:.0%}.'
    else:
        headline = f"Off by about {number(scores['mae'], 3)}"
    return Answer("error", "How wrong is it typically?", headline, [text])


def _drivers(data: DataSummary, comparison: Comparison, drivers: Drivers | None) -> Answer:
    question, has_classes = "What drives the prediction?", data.task == "classification"
    if drivers is None:
        text = "No saved model can predict, so the features' effects are unknown."
        return Answer("drivers", question, "Unknown", [text])

    largest = max(drivers.effects.values())
    (first, amount), *others = (
        (name, effect_amount(size, has_classes))
        for name, size in islice(drivers.effects.items(), _MOST_DRIVERS)
        if size >= _ROUNDING * largest
    )
    if has_classes:
        moved = f"the probabilities by {amount} points"
    else:
        moved = f"the predicted {data.target} by {amount}"
    text = f"In {drivers.model}, {first} typically moves {moved}"
    if others:
        text += f"; then {listing(f'{name} ({amount})' for name, amount in others)}"
    if comparison.recommended is None:
        doubt = "No model clearly beats the baseline, so this may be noise."
        return Answer("drivers", question, "Nothing for sure", [f"{text}.", doubt])
    threshold = _ABOUT_AS_LARGE * largest
    leaders = listing(
        (name for name, size in drivers.effects.items() if size >= threshold), _MOST_DRIVERS
    )
    return Answer("drivers", question, f"Above all, {leaders}", [f"{text}."])


def _doubts(findings: list[Finding], comparison: Comparison) -> Answer:
    """The worst findings that bear on the recommended model, or else what the folds assume."""
    void = [finding for finding in findings if finding.severity == "void"]
    relevant = [one for one in findings if one.model in (None, comparison.recommended)]
    cautions = [finding for finding in relevant if finding.severity == "caution"]
    if void:
        headline = f"All of it: {counted(len(void), 'finding')} can void these results"
        shown = void[:_MOST_VOID]
    elif cautions:
        headline, shown = f"{counted(len(cautions), 'thing')} to check", cautions[:_MOST_CAUTIONS]
    else:  # a note's details can be long, and are not worth the room
        headline, shown = _ALL_CLEAR, [replace(one, detail="") for one in relevant[:1]]
    paragraphs = [finding_text(finding) for finding in shown] or [comparison.assumption]
    if rest := len(findings) - len(shown):
        paragraphs[-1] += f" The report lists {counted(rest, 'other finding')}."
    return Answer("doubts", "What should I distrust?", headline, paragraphs, is_alarm=bool(void))
