"""Saying what was compared with what."""

from typing import Any

from nearline.errors import counted, listing
from nearline.experiments.differences import changed_code, changed_settings, differing, shown
from nearline.experiments.runs import Run
from nearline.gate.sources import upgrade_between
from nearline.gate.steps import Step, Trail
from nearline.validation.metrics import METRICS

_SHORT_CHECKSUM = 12


def list_changes(old: Run, new: Run) -> list[str]:
    def about_table(run: Run) -> dict[str, Any]:
        data = run.scores.data
        checksum = data.sha256[:_SHORT_CHECKSUM]
        return {"table checksum": checksum, "rows used": f"{data.rows_used:,}"}

    settings = changed_settings(old, new) | differing(about_table(old), about_table(new))
    lines = [f"{key}: {shown(was)} -> {shown(now)}" for key, (was, now) in settings.items()]
    before, after = old.scores.data.features, new.scores.data.features
    lists = {
        "features added": [name for name in after if name not in before],
        "features removed": [name for name in before if name not in after],
        "code": changed_code(old, new),
    }
    return lines + [f"{label}: {listing(names)}" for label, names in lists.items() if names]


def explain(trail: Trail, old: Run, new: Run) -> list[str]:
    if trail.obstacle is not None:
        return [
            "The base's settings cannot be run on the new table or code, so the stored scores are "
            "compared as they are. The comparison is not like for like."
        ]
    notes = [_explain_step(step, old, new) for step in trail.steps]
    if (share := old.params.split.test) != new.params.split.test:
        notes.append(f"Both sides were scored with the base's split.test of {share:g}.")
    return [note for note in notes if note]


def _explain_step(step: Step, old: Run, new: Run) -> str:
    if step.part != "upgrade" and not step.moves_scores:
        return ""
    if step.part == "data":
        note = "data: what the new table did to the base's settings."
        return f"{note} A loss within noise passes." if step.keeps_features else note
    if step.part == "same rows":
        return "same rows: the base's settings against the new ones, on the rows that remain."
    if step.part == "folds":
        return _explain_folds(step, old.comparison.metric)
    if step.part == "change":
        return "" if step.is_paired else _explain_other_rows(step)
    code = "the new code"
    if versions := upgrade_between(old, new):
        code = "the move from nearline {} to {}".format(*versions)
    note = f"{step.part}: what {code} did to the base's settings on the base's table."
    if not step.is_paired:
        note += " The base's folds cannot be rebuilt, so its settings were refitted on new folds."
    return note


def _explain_folds(step: Step, metric: str) -> str:
    note = "folds: the base's settings, refitted on the new folds so that both sides share them."
    before, after = step.before.data.split, step.after.data.split
    newly_kept = [
        what
        for what, was, now in (
            (f"split.group ({after.group})", before.group, after.group),
            (f"split.time ({after.time})", before.time, after.time),
            ("copied rows", before.copies == "together", after.copies == "together"),
        )
        if now and not was
    ]
    if not newly_kept:
        return note
    ignored = f"The old folds ignored {' and '.join(newly_kept)}"
    losses = (step.before.cv[one][metric] - step.after.cv[one][metric] for one in step.after.models)
    if any(METRICS[metric].sign * loss > 0 for loss in losses):
        return f"{note} {ignored}, so the old scores were optimistic."
    return f"{note} {ignored}, which can make scores optimistic, though here none fell."


def _explain_other_rows(step: Step) -> str:
    before, after = step.before.data.rows_used, step.after.data.rows_used
    note = "change: the rows or folds differ, so the comparison is not like for like."
    if after < before:
        note += (
            f" The change leaves out {counted(before - after, 'more row')}, and a gain may come "
            "from not scoring them."
        )
    return note
