"""Ranking the models, and saying in plain words how sure the ranking is."""

from dataclasses import replace
from math import comb

from nearline.core.errors import listing
from nearline.core.settings import BASELINE
from nearline.core.text import number
from nearline.results.tracked import (
    HIGHER_IS_BETTER,
    METRIC_LABELS,
    Comparison,
    Difference,
    FoldScores,
    Ranked,
    SplitSummary,
)
from nearline.validation import paired
from nearline.validation.paired import ALPHA


def compare(folds: FoldScores, split: SplitSummary) -> Comparison:
    scores = folds.scores
    metric = "accuracy" if "accuracy" in scores[BASELINE] else "rmse"
    better = 1 if HIGHER_IS_BETTER[metric] else -1
    pooled = {name: paired.score(scores[name], metric, folds) for name in scores}
    best, *others = order = sorted(
        scores,
        key=lambda name: (-better * float(f"{pooled[name].value:.9g}"), name != BASELINE, name),
    )
    differences = {}
    for other in others:
        gain = paired.difference(scores[best], scores[other], metric, folds).times(better)
        differences[other] = Difference(best, other, *gain, gain.p < ALPHA / comb(len(order), 2))

    ranking = [Ranked(name, *pooled[name][:3]) for name in order]
    undecided = Comparison(
        "no_better_than_baseline",
        None,
        "",
        _assumption(split),
        split.warnings,
        metric,
        ranking,
        list(differences.values()),
    )
    label = f"cross-validated {METRIC_LABELS[metric]}"
    close = [other for other in others if differences[other].p >= ALPHA]
    # Beating every other model is one claim, so its tests need no correction.
    if best != BASELINE and not close:
        verdict = (
            f"{best} predicts best. {_lead(differences[others[0]], ranking[0], pooled, label)}"
        )
        return replace(undecided, outcome="winner", winner=best, verdict=verdict)
    if best != BASELINE and differences[BASELINE].p < ALPHA / len(others):
        beaten = [name for name in others if differences[name].clear and name != BASELINE]
        verdict = (
            f"Too close to call between {listing([best, *close[:-1]])} and {close[-1]}. "
            f"{_lead(differences[close[0]], ranking[0], pooled, label)} "
            f"{best} does beat {listing(beaten)}{' and ' * bool(beaten)}the baseline."
        )
        return replace(undecided, outcome="too_close", verdict=verdict)
    guess = "the commonest class" if metric == "accuracy" else "the mean"
    nearest = differences[others[0] if best == BASELINE else BASELINE]
    verdict = (
        f"The models are no better than the baseline, which always predicts {guess}, "
        f"as far as these rows can show. {_lead(nearest, ranking[0], pooled, label)}"
    )
    return replace(undecided, verdict=verdict)


def _lead(lead: Difference, best: Ranked, pooled: dict[str, paired.Estimate], label: str) -> str:
    return (
        f"The {label} is {number(best.score)} for {lead.best} and "
        f"{number(pooled[lead.other].value)} for {lead.other}: a lead of "
        f"{number(lead.difference, 3)} (95% interval {number(lead.ci_low, 3)} to "
        f"{number(lead.ci_high, 3)})."
    )


def _assumption(split: SplitSummary) -> str:
    if split.time is not None:
        groups = f", of another {split.group}" if split.group is not None else ""
        return (
            f"The {split.folds} folds train only on rows with an earlier {split.time}{groups}. "
            "They assume that the model will predict later rows."
        )
    folds = f"{split.folds} folds" + (f", repeated {split.repeats} times," * (split.repeats > 1))
    if split.group is not None:
        return (
            f"The {folds} keep each {split.group} on one side. They assume that groups are "
            "independent, and that the model will predict new groups."
        )
    return f"The {folds} are random. They assume that rows are independent of each other."
