"""Ranking the models, judging how sure the ranking is, and choosing the one to use."""

from collections.abc import Mapping
from math import comb, inf

from nearline.errors import NearlineError
from nearline.results.records import Comparison, Difference, FoldScores, Outcome, Ranked
from nearline.settings.params import BASELINE
from nearline.system.files import rounded
from nearline.validation import paired
from nearline.validation.metrics import METRICS
from nearline.validation.paired import ALPHA, Estimate

# A few wild folds can hide a model's loss from the test. Simplicity is not worth this much error.
FAR_BEHIND = 1.25  # times the best model's


def compare(
    folds: FoldScores, metric: str, complexity: Mapping[str, tuple[int, int]] | None = None
) -> Comparison:
    """The verdict in numbers. Its sentences and findings are left for the caller to add."""
    scores, sign = folds.scores, METRICS[metric].sign
    _require_defined(folds, metric)
    pooled = {name: paired.score(scores[name], metric, folds) for name in scores}
    merit = {name: sign * rounded(pooled[name].value) for name in scores}
    order = sorted(scores, key=lambda name: (-merit[name], name != BASELINE, name))
    best, *others = order

    def lead(first: str, second: str) -> Estimate:
        """Of a model over one that it outranks."""
        gain = paired.difference(scores[first], scores[second], metric, folds).times(sign)
        if gain.value >= 0:
            return gain
        # The mean of the folds' RMSEs is not the pooled RMSE, and in small folds can contradict it.
        gap = merit[first] - merit[second]
        return Estimate(gap, gain.low, max(gain.high, gap), 1.0)

    def beats(first: str, second: str, claims: float = 1) -> bool:
        """With Bonferroni's correction for the number of such claims."""
        return order.index(first) < order.index(second) and lead(first, second).p < ALPHA / claims

    # Beating every other model is one claim, so its tests need no correction.
    tied = [name for name in order if not beats(best, name)]
    # Only a lead over the baseline is ever claimed, so each test spends half as much of alpha.
    useful = [name for name in order if beats(name, BASELINE, max(1, len(others) / 2))]
    limit = FAR_BEHIND * pooled[best].value if METRICS[metric].relative else inf
    far_behind = [name for name in tied if name != BASELINE and pooled[name].value > limit]
    outcome: Outcome
    if best != BASELINE and tied == [best]:
        outcome, recommended = "winner", best
    elif useful:
        candidates = [name for name in tied if name in useful and name not in far_behind] or [best]
        outcome = "too_close"
        recommended = min(candidates, key=lambda name: complexity[name] if complexity else 0)
    else:
        outcome, recommended = "no_better_than_baseline", None

    pairs = comb(len(order), 2)
    return Comparison(
        outcome=outcome,
        winner=best if outcome == "winner" else None,
        verdict="",
        assumption="",
        warnings=[],
        metric=metric,
        ranking=[Ranked(name, *pooled[name][:3]) for name in order],
        differences=[
            Difference(best, name, *lead(best, name), beats(best, name, pairs)) for name in others
        ],
        recommended=recommended,
        tied=tied,
        useful=useful,
        far_behind=far_behind,
    )


def _require_defined(folds: FoldScores, metric: str) -> None:
    defined = [score for score in folds.scores[BASELINE].get(metric, []) if score is not None]
    if len(defined) < 2:
        raise NearlineError(
            f"data.metric is {metric}, which is undefined in nearly every fold, as when a fold "
            "tests only one class. Lower split.folds, or choose another metric."
        )
