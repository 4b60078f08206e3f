"""Ranking the models, and saying in plain words how sure the ranking is."""

from math import comb

from nearline.errors import listing
from nearline.results.records import (
    HIGHER_IS_BETTER,
    METRIC_LABELS,
    Comparison,
    Difference,
    FoldScores,
    Outcome,
    Ranked,
    SplitSummary,
)
from nearline.settings.params import BASELINE
from nearline.system.files import rounded
from nearline.validation import paired
from nearline.validation.paired import ALPHA
from nearline.words.formats import number


def compare(folds: FoldScores, split: SplitSummary) -> Comparison:
    scores = folds.scores
    metric = "accuracy" if "accuracy" in scores[BASELINE] else "rmse"
    better = 1 if HIGHER_IS_BETTER[metric] else -1
    pooled = {name: paired.score(scores[name], metric, folds) for name in scores}
    best, *others = order = sorted(
        scores,
        key=lambda name: (-better * rounded(pooled[name].value), name != BASELINE, name),
    )

    def lead(first: str, second: str) -> paired.Estimate:
        return paired.difference(scores[first], scores[second], metric, folds).times(better)

    def beats(first: str, second: str, claims: float = 1) -> bool:
        """With Bonferroni's correction for the number of such claims."""
        gain = lead(first, second)
        # In very small folds, the mean of RMSEs is nearer to MAE and can contradict the ranking.
        is_ahead = order.index(first) < order.index(second) and gain.value > 0
        return is_ahead and gain.p < ALPHA / claims

    def figures(first: str, second: str) -> str:
        gain, (one, two) = lead(first, second), (pooled[name].value for name in (first, second))
        return (
            f"The cross-validated {METRIC_LABELS[metric]} is {number(one)} for {first} and "
            f"{number(two)} for {second}: a mean lead per fold of {number(gain.value, 3)} "
            f"(95% interval {number(gain.low, 3)} to {number(gain.high, 3)})."
        )

    clear = [name for name in others if beats(best, name, comb(len(order), 2))]
    close = [name for name in others if not beats(best, name)]
    # Only a lead over the baseline is ever claimed, so each test spends half as much of alpha.
    useful = [name for name in order if beats(name, BASELINE, max(1, len(others) / 2))]
    outcome: Outcome
    # Beating every other model is one claim, so its tests need no correction.
    if best != BASELINE and not close:
        outcome, verdict = "winner", f"{best} predicts best. {figures(best, others[0])}"
    elif best != BASELINE and useful:
        beaten = [name for name in clear if name != BASELINE] if useful[0] == best else []
        outcome, rivals = "too_close", [name for name in close if name != BASELINE] or [BASELINE]
        verdict = (
            f"Too close to call between {listing([best, *rivals[:-1]])} and {rivals[-1]}. "
            f"{figures(best, rivals[0])} {useful[0]} does beat "
            f"{listing(beaten)}{' and ' * bool(beaten)}the baseline."
        )
        if BASELINE in close:
            verdict += f" The lead of {best} over the baseline varies too much to be sure of it."
    else:
        guess = "the commonest class" if metric == "accuracy" else "the mean"
        outcome = "no_better_than_baseline"
        verdict = (
            f"As far as these rows can show, the models are no better than the baseline, which "
            f"always predicts {guess}. {figures(best, others[0] if best == BASELINE else BASELINE)}"
        )
        if beats(best, BASELINE):
            verdict += f" As the best of {len(others)} models, it needs a clearer lead than that."
    return Comparison(
        outcome,
        best if outcome == "winner" else None,
        verdict,
        _assumption(split),
        split.warnings,
        metric,
        [Ranked(name, *pooled[name][:3]) for name in order],
        [Difference(best, name, *lead(best, name), name in clear) for name in others],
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
