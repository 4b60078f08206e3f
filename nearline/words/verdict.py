"""The verdict in plain words: which model to use, how wrong it typically is, and how sure."""

from nearline.errors import listing
from nearline.findings.record import Finding
from nearline.results.records import Comparison, Difference, Metrics, SplitSummary
from nearline.settings.params import BASELINE
from nearline.validation.metrics import METRICS
from nearline.validation.paired import ALPHA
from nearline.words.formats import number

_CONFIDENCE = f"{1 - ALPHA:.0%}"
_TELLING_AUC = 0.7  # by custom, the least that counts as telling classes apart


def verdict_text(comparison: Comparison, metrics: Metrics, target: str) -> str:
    sentences = [
        advice(comparison),
        typical_error(comparison, metrics, target),
        certainty(comparison),
    ]
    if comparison.warnings:
        sentences.insert(0, "Read the warnings first: they can void this verdict.")
    return " ".join(sentences)


def finding_text(finding: Finding) -> str:
    text = f"{finding.text} {finding.detail}".rstrip()
    return f"{finding.model}: {text}" if finding.model else text


def advice(comparison: Comparison) -> str:
    chosen = comparison.recommended
    if chosen is None:
        return (
            f"Use none of the models: as far as their {METRICS[comparison.metric].label} on these "
            "rows can show, they are no better than the baseline, which ignores the features. "
            "Add rows or better features."
        )
    if comparison.outcome == "winner":
        return f"{chosen} predicts best: use it."
    sentences = [f"Use {chosen}."]
    *first, last = [one for one in comparison.tied if one not in (BASELINE, *comparison.far_behind)]
    if first:
        reason = _reason(chosen, [*first, last], comparison.useful)
        sentences.append(
            f"Too close to call between {listing(first)} and {last}; {chosen} {reason}."
        )
    elif BASELINE in comparison.tied:
        sentences.append(f"Too close to call between {chosen} and the {BASELINE}.")
    sentences += (
        f"{name} scores far worse, though too unevenly to be sure of that."
        for name in comparison.far_behind
    )
    return " ".join(sentences)


def _reason(chosen: str, close: list[str], useful: list[str]) -> str:
    if chosen not in useful:
        return "scores best"
    if set(close) <= set(useful):
        return "is the simplest"
    return "is the simplest that clearly beats the baseline"


def typical_error(comparison: Comparison, metrics: Metrics, target: str) -> str:
    name = comparison.featured
    scores, guess = metrics[name]["cv"], metrics[BASELINE]["cv"]
    test = metrics[name].get("test")
    if "accuracy" in scores:
        aside = f" ({test['accuracy']:.1%} of those kept aside)" if test else ""
        area = _about_auc(comparison, scores.get("auc"))
        return (
            f"{name} gets {target} right in {scores['accuracy']:.1%} of new rows{aside}, against "
            f"{guess['accuracy']:.1%} for always naming the commonest class.{area}"
        )
    aside = f" ({number(test['mae'], 3)} on the rows kept aside)" if test else ""
    return (
        f"On new rows {name} typically misses {target} by {number(scores['mae'], 3)}{aside}, "
        f"against {number(guess['mae'], 3)} for always predicting the mean."
    )


def _about_auc(comparison: Comparison, auc: float | None) -> str:
    if auc is None or comparison.metric == "auc":
        return ""
    text = f" Its AUC is {auc:.3f}, where chance has 0.5."
    if comparison.recommended is None and auc >= _TELLING_AUC:  # as is common with a rare class
        text += " So it may still put the likely rows first: to judge that, set data.metric to auc."
    return text


def certainty(comparison: Comparison) -> str:
    best, chosen = comparison.ranking[0].model, comparison.recommended
    over = {one.other: one for one in comparison.differences}
    if chosen is None:
        return _doubt_of_any_gain(comparison, over.get(BASELINE, comparison.differences[0]))
    if comparison.outcome == "winner":
        lead = comparison.differences[0]
        return (
            f"{_scores(comparison, lead)}: a lead of {number(lead.difference, 3)} ({_CONFIDENCE} "
            f"interval {number(lead.ci_low, 3)} to {number(lead.ci_high, 3)})."
        )
    if chosen != best:
        lead, loss = over[chosen], over[chosen].ci_high
    else:
        lead = min((over[name] for name in comparison.tied[1:]), key=lambda one: one.ci_low)
        loss = -lead.ci_low
    text = (
        f"{_scores(comparison, lead)}. With {_CONFIDENCE} confidence, choosing {chosen} loses at "
        f"most {_amount(comparison, loss, best)}."
    )
    if chosen not in comparison.useful:
        text += f" Only {listing(comparison.useful)} is sure to beat the baseline."
    return text


def _doubt_of_any_gain(comparison: Comparison, lead: Difference) -> str:
    text = f"{_scores(comparison, lead)}."
    if lead.best == BASELINE:
        return text
    if lead.p < ALPHA:
        models = len(comparison.differences)
        return f"{text} As the best of {models} models, it needs a clearer lead than that."
    most = _amount(comparison, lead.ci_high, BASELINE)
    return f"{text} Its gain could be nothing, or as much as {most}."


def _scores(comparison: Comparison, lead: Difference) -> str:
    scores = {one.model: number(one.score) for one in comparison.ranking}
    return (
        f"The cross-validated {METRICS[comparison.metric].label} is {scores[lead.best]} for "
        f"{lead.best} and {scores[lead.other]} for {lead.other}"
    )


def _amount(comparison: Comparison, difference: float, model: str) -> str:
    """In the metric's units, and as a share of this model's score."""
    difference = max(difference, 0.0)
    score = next(one.score for one in comparison.ranking if one.model == model)
    text = f"{number(difference, 2)} in {METRICS[comparison.metric].label}"
    if METRICS[comparison.metric].relative and score and difference:
        return f"{text} ({number(100 * difference / score, 2)}%)"
    return text


def assumption(split: SplitSummary) -> str:
    """What the folds take for granted."""
    if split.time is not None:
        groups = f", of another {split.group}" if split.group is not None else ""
        return (
            f"The {split.folds} folds train only on rows with an earlier {split.time}{groups}. "
            "They assume that the model will predict later rows."
        )
    folds = f"{split.folds} folds"
    if split.repeats > 1:
        folds += f", repeated {split.repeats} times,"
    if split.group is not None:
        return (
            f"The {folds} keep each {split.group} on one side. They assume that groups are "
            "independent, and that the model will predict new groups."
        )
    if split.copies == "together":
        return f"The {folds} keep copies on one side. They assume that other rows are independent."
    return f"The {folds} are random. They assume that rows are independent of each other."
