"""Judging the scores at the two ends of a step, under the base's rules."""

from math import hypot

from nearline.experiments.runs import Run, Scores
from nearline.gate.judgement import Check
from nearline.gate.rules import Limits
from nearline.gate.steps import Step
from nearline.settings.params import BASELINE
from nearline.validation import paired
from nearline.validation.metrics import METRICS

_ROUNDING = 1e-9  # scores are stored to ten digits


def check_step(step: Step, base: Run) -> list[Check]:
    limits, checks = Limits(base.params), []
    for model in step.after.models:
        for metric, (tolerance, limit) in limits.rules(model, _judged_metrics(base)).items():
            if metric not in step.after.cv[model]:
                continue
            check = _measure(step, model, metric)
            if _is_worse(check, tolerance):
                _judge_loss(check, step, tolerance)
            if step.part == "change" and _is_past(metric, step.after.cv[model][metric], limit):
                check.result, check.reason = "fail", f"past the limit of {limit:g}"
            checks.append(check)
    return checks


def check_new_limits(new: Run, failures: list[Check]) -> tuple[list[Check], list[str]]:
    """A limit that is broken from the start would fail every later change, even its own revert."""
    limits, checks, notes = Limits(new.params), [], []
    failed = {(check.model, check.metric) for check in failures}
    for model in new.scores.models:
        scores = new.scores.cv[model]
        for metric, (_, limit) in limits.rules(model, ()).items():
            if metric not in scores:
                notes.append(f"{model} has no {metric}, so that rule checks nothing.")
            elif _is_past(metric, scores[metric], limit) and (model, metric) not in failed:
                reason = f"past the new limit of {limit:g}"
                checks.append(Check(model, metric, None, scores[metric], "fail", reason))
    return checks, notes


def _judged_metrics(base: Run) -> tuple[str, ...]:
    chosen = base.comparison.metric
    return (chosen, "r2") if base.params.data.metric == "auto" else (chosen,)


def _measure(step: Step, model: str, metric: str) -> Check:
    old, new = step.before.cv.get(model, {}).get(metric), step.after.cv[model][metric]
    check = Check(model, metric, old, new, "new" if old is None else "pass", part=step.part)
    if old is None:
        return check
    unit = old if METRICS[metric].relative else 1.0
    if abs(new - old) <= _ROUNDING * abs(old):
        check.change = 0.0
    elif unit:
        check.change = (new - old) / unit
        if interval := _interval(step, model, metric):
            lowest, highest = (bound - old for bound in METRICS[metric].bounds)
            check.interval = (max(interval[0], lowest) / unit, min(interval[1], highest) / unit)
    return check


def _interval(step: Step, model: str, metric: str) -> tuple[float, float] | None:
    """Of the new score less the old one."""
    old, new = (side.folds.scores[model] for side in (step.before, step.after))
    if metric not in old:  # 0.1.0 kept only some metrics by fold
        return None
    if step.is_paired:
        difference = paired.difference(new, old, metric, step.after.folds)
        return difference.low, difference.high
    if step.part == "folds":  # the same rows: neither paired nor independent
        return None
    return _between(_score(step.before, model, metric), _score(step.after, model, metric))


def _between(before: paired.Estimate, after: paired.Estimate) -> tuple[float, float]:
    """For two separate estimates, whose margins add in squares (Zou and Donner, 2008)."""
    change = after.value - before.value
    below = hypot(after.value - after.low, before.high - before.value)
    above = hypot(after.high - after.value, before.value - before.low)
    return change - below, change + above


def _score(scores: Scores, model: str, metric: str) -> paired.Estimate:
    return paired.score(scores.folds.scores[model], metric, scores.folds)


def _is_worse(check: Check, tolerance: float) -> bool:
    if check.change is None:  # a new model, or an error that was 0 and no longer is
        return check.old is not None
    return -METRICS[check.metric].sign * check.change > tolerance + _ROUNDING


def _judge_loss(check: Check, step: Step, tolerance: float) -> None:
    """A loss beyond the tolerance fails, unless nobody is to blame for it."""
    allowed = f"{100 * tolerance:g}%" if METRICS[check.metric].relative else f"{tolerance:g}"
    if step.part in ("upgrade", "folds"):
        check.reason = "not judged"
    elif not _may_be_noise(check, step):
        check.result, check.reason = "fail", f"worse by more than {allowed}"
    elif _lead_has_shrunk(step, check.model):
        check.result, check.reason = "fail", "its lead over the baseline clearly shrank"
    else:
        check.reason = "within noise"


def _may_be_noise(check: Check, step: Step) -> bool:
    """Other rows or folds move a score by chance, but chance removes no feature."""
    drawn_anew = step.part == "data" or (step.part == "code" and not step.is_paired)
    spans_zero = check.interval is not None and check.interval[0] <= 0 <= check.interval[1]
    return drawn_anew and step.keeps_features and spans_zero


def _lead_has_shrunk(step: Step, model: str) -> bool:
    """A few large errors widen a score's interval until it hides even a shuffled target.

    The baseline makes those errors too, so they mostly cancel in the lead over it.
    """
    if "r2" not in step.before.folds.scores[model]:  # 0.1.0 kept only some metrics by fold
        return False
    _, high = _between(_lead(step.before, model), _lead(step.after, model))
    return high < 0


def _lead(scores: Scores, model: str) -> paired.Estimate:
    """In squared error. As a share of the variance, one far-out new row would shrink it."""
    folds = scores.folds
    in_r2 = paired.difference(folds.scores[model], folds.scores[BASELINE], "r2", folds)
    return in_r2.times(folds.target_variance)


def _is_past(metric: str, value: float, limit: float | None) -> bool:
    return limit is not None and METRICS[metric].sign * (value - limit) < 0
