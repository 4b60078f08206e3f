"""Ranking runs that share their folds, with an allowance for how many were tried."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

from nearline.experiments.runs import Scores
from nearline.validation import paired
from nearline.validation.metrics import METRICS
from nearline.validation.paired import ALPHA, Estimate

Outcome: TypeAlias = Literal["winner", "too_close", "no_better_than_base"]


@dataclass
class Standing:
    """One run against the base, each by the best of the models that the run changed."""

    name: str
    model: str
    score: float
    base_model: str
    base_score: float
    difference: Estimate  # the run's score less the base's, fold by fold
    result: Literal["better", "worse", "unclear", "same"]


@dataclass
class Ranking:
    standings: list[Standing]  # best first
    tries: int  # the different models among the runs, each of which could have won by luck
    keep: Standing | None  # None keeps the base
    as_good: list[str]  # the runs that cannot be told apart from `keep`

    @property
    def outcome(self) -> Outcome:
        if self.keep is None:
            return "no_better_than_base"
        return "too_close" if self.as_good else "winner"


def rank(base: Scores, runs: dict[str, Scores], metric: str) -> Ranking:
    tries = len(
        {
            tuple(run.folds.scores[model][metric])
            for run in runs.values()
            for model in _changed_models(base, run, metric)
        }
    )
    # Bonferroni's correction. Only a lead can win, which is half of what a two-sided test rejects.
    alpha = min(ALPHA, 2 * ALPHA / max(tries, 1))
    standings = [_standing(name, base, run, metric, alpha) for name, run in runs.items()]
    standings.sort(key=lambda one: -METRICS[metric].sign * one.score)
    keep = next((one for one in standings if one.result == "better"), None)
    if keep is None:
        return Ranking(standings, tries, None, [])

    def is_as_good(other: Standing) -> bool:
        first, second = (runs[one.name].folds.scores[one.model] for one in (keep, other))
        is_repeat = first[metric] == second[metric]
        # Beating every other run is one claim, so these tests need no correction.
        return not is_repeat and paired.difference(first, second, metric, base.folds).p >= ALPHA

    return Ranking(standings, tries, keep, [one.name for one in standings if is_as_good(one)])


def best_model(scores: Scores, models: list[str], metric: str) -> str:
    return max(models, key=lambda model: METRICS[metric].sign * scores.cv[model][metric])


def _changed_models(base: Scores, run: Scores, metric: str) -> list[str]:
    return [
        model
        for model in run.models
        if run.folds.scores[model][metric] != base.folds.scores.get(model, {}).get(metric)
    ]


def _standing(name: str, base: Scores, run: Scores, metric: str, alpha: float) -> Standing:
    # A sweep of one model must show, even where another model is ahead throughout.
    changed = _changed_models(base, run, metric)
    model = best_model(run, changed or run.models, metric)
    same_models = set(run.models) == set(base.models)
    base_model = best_model(base, changed if changed and same_models else base.models, metric)

    own, bases = run.folds.scores[model], base.folds.scores[base_model]
    score, base_score = run.cv[model][metric], base.cv[base_model][metric]
    difference = paired.difference(own, bases, metric, base.folds)
    standing = Standing(name, model, score, base_model, base_score, difference, "unclear")
    agrees_with_scores = difference.value * (score - base_score) > 0
    if own[metric] == bases[metric]:
        standing.result = "same"
    elif difference.p < alpha and agrees_with_scores:
        standing.result = "better" if METRICS[metric].sign * difference.value > 0 else "worse"
    return standing
