"""Judging new results against the base's, under the base's limits."""

import math
from dataclasses import dataclass, field
from typing import Any, Literal

from nearline.errors import listing
from nearline.gate.history import Snapshot
from nearline.gate.rules import Limits
from nearline.names import fold_name
from nearline.results.records import HIGHER_IS_BETTER
from nearline.settings.params import BASELINE
from nearline.validation import paired

REPRODUCE_TOLERANCE = 1e-8


@dataclass
class Check:
    model: str
    metric: str
    old: float | str | None
    new: float | str | None
    result: Literal["pass", "fail", "accepted", "new"]
    reason: str = ""
    change: float | None = None  # relative for RMSE and MAE, absolute otherwise
    interval: tuple[float, float] | None = None  # of the change, at 95%


@dataclass
class Judgement:
    base: str | None
    like_for_like: bool = True
    checks: list[Check] = field(default_factory=list)
    changes: list[str] = field(default_factory=list)
    mismatches: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @property
    def passed(self) -> bool:
        return not self.mismatches and all(check.result != "fail" for check in self.checks)


def is_relative(metric: str) -> bool:
    return not HIGHER_IS_BETTER[metric]


def same_number(first: object, second: object) -> bool:
    if isinstance(first, float) and isinstance(second, float):
        return math.isclose(first, second, rel_tol=REPRODUCE_TOLERANCE)
    return first == second


def judge(base: str, old: Snapshot, new: Snapshot) -> Judgement:
    targets = [f"{side.data.target} ({side.data.task})" for side in (old, new)]
    same_target = fold_name(targets[0]) == fold_name(targets[1])
    same_folds = old.data.split.fingerprint == new.data.split.fingerprint
    judgement = Judgement(base, same_target and same_folds, changes=_changes(old, new))
    if not judgement.like_for_like:
        differing = "rows or folds differ" if same_target else "target differs"
        judgement.notes.append(f"The {differing}, so the comparison is not like for like.")
    if not same_target:
        judgement.checks.append(
            Check("all", "target", targets[0], targets[1], "fail", "target changed")
        )

    limits = Limits(old.params)
    judged = ("rmse", "r2") if new.data.task == "regression" else ("accuracy", "r2")
    for model in dict.fromkeys([*old.metrics, *new.metrics]):
        before, after = (side.metrics.get(model, {}).get("cv", {}) for side in (old, new))
        if model == BASELINE:
            continue
        if not after:
            judgement.checks.append(
                Check(model, "rmse", before["rmse"], None, "fail", "model removed")
            )
        for metric, (tolerance, limit) in limits.rules(model, judged).items():
            if metric not in after:
                continue
            check = _check(model, metric, before.get(metric), after[metric], tolerance, limit)
            if judgement.like_for_like and check.change and metric != "mae":
                scores = new.folds.scores[model], old.folds.scores[model]
                change = paired.difference(*scores, metric, new.folds)
                unit = before[metric] if is_relative(metric) else 1
                check.interval = (change.low / unit, change.high / unit) if unit else None
            judgement.checks.append(check)
    _check_new_limits(judgement, new)
    return judgement


def _check_new_limits(judgement: Judgement, new: Snapshot) -> None:
    """A limit that is broken from the start would fail every later change, even its own revert."""
    limits = Limits(new.params)
    failed = {(check.model, check.metric) for check in judgement.checks if check.result == "fail"}
    for model in new.params.models:
        scores = new.metrics.get(model, {}).get("cv", {})
        for metric, (_, limit) in limits.rules(model, ()).items():
            if metric not in scores:
                judgement.notes.append(f"{model} has no {metric}, so that rule checks nothing.")
            elif _is_past(metric, scores[metric], limit) and (model, metric) not in failed:
                reason = f"past the new limit of {limit:g}"
                judgement.checks.append(Check(model, metric, None, scores[metric], "fail", reason))


def _is_past(metric: str, value: float, limit: float | None) -> bool:
    return limit is not None and (value < limit if HIGHER_IS_BETTER[metric] else value > limit)


def _check(
    model: str, metric: str, old: float | None, new: float, tolerance: float, limit: float | None
) -> Check:
    worse = -1 if HIGHER_IS_BETTER[metric] else 1
    check = Check(model, metric, old, new, "new" if old is None else "pass")
    if old is not None:
        unit = old if is_relative(metric) else 1
        check.change = (new - old) / unit if unit else None if new else 0.0
        beyond = worse * (new - old) > tolerance * unit + 1e-9 * abs(old)  # 10 digits are stored
        if beyond:
            allowed = f"{100 * tolerance:g}%" if is_relative(metric) else f"{tolerance:g}"
            check.result, check.reason = "fail", f"worse by more than {allowed}"
    if _is_past(metric, new, limit):
        check.result, check.reason = "fail", f"past the limit of {limit:g}"
    return check


def flat(value: Any, key: str = "") -> dict[str, Any]:
    if not isinstance(value, dict):
        return {key: value}
    nested = (flat(item, f"{key}.{name}" if key else str(name)) for name, item in value.items())
    return {name: item for part in nested for name, item in part.items()}


def _changes(old: Snapshot, new: Snapshot) -> list[str]:
    before, after = (
        flat(side.params.raw)
        | {
            "table checksum": side.data.sha256[:12],
            "rows used": side.data.rows_used,
            "features": side.data.features,
        }
        for side in (old, new)
    )
    return [
        f"{key}: {shown(before.get(key))} -> {shown(after.get(key))}"
        for key in dict.fromkeys([*before, *after])
        if before.get(key) != after.get(key)
    ]


def shown(value: Any) -> str:
    if isinstance(value, list):
        return f"[{listing(value)}]"
    return (
        str(value).lower() if isinstance(value, bool) else "null" if value is None else str(value)
    )
