"""Changes that fail whatever the scores say, because they can make them look better."""

from nearline.experiments.differences import new_leaks
from nearline.experiments.runs import Run
from nearline.gate.judgement import ALL_MODELS, Check
from nearline.gate.sources import upgrade_between
from nearline.gate.steps import Trail
from nearline.names import fold_name

_LOOSER = "related rows can now train and test in one fold"


def check_target(old: Run, new: Run) -> list[Check]:
    if new.scores.has_target_of(old.scores):
        return []
    before, after = (f"{run.scores.data.target} ({run.scores.data.task})" for run in (old, new))
    return [Check(ALL_MODELS, "target", before, after, "fail", "target changed")]


def check_removed_models(old: Run, new: Run) -> list[Check]:
    metric = old.comparison.metric
    return [
        Check(model, metric, old.scores.cv[model][metric], None, "fail", "model removed")
        for model in old.scores.models
        if model not in new.scores.models
    ]


def check_looser_folds(old: Run, new: Run) -> list[Check]:
    before, after = old.scores.data.split, new.scores.data.split
    return [
        Check(ALL_MODELS, key, was, now, "fail", _LOOSER)
        for key, was, now in (
            ("split.group", before.group, after.group),
            ("split.time", before.time, after.time),
        )
        if was is not None and fold_name(was) != fold_name(now or "")
    ]


def check_freed_copies(trail: Trail, new: Run) -> list[Check]:
    """The copies may be the base's, or have come with the new table."""
    readings = [step.before.data.split.copies for step in trail.steps]
    if "together" not in readings or new.params.clean.duplicates != "independent":
        return []
    return [Check(ALL_MODELS, "clean.duplicates", "together", "independent", "fail", _LOOSER)]


def check_new_leaks(old: Run, new: Run) -> list[Check]:
    leaks = new_leaks(old, new)
    is_older_format = old.comparison.format_version < new.comparison.format_version
    if is_older_format or upgrade_between(old, new):  # an old leak may only now be noticed
        leaks -= set(old.scores.data.features)
    return [
        Check(ALL_MODELS, "leak", None, column, "fail", "gives the target away")
        for column in sorted(leaks)
    ]
