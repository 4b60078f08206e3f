"""Judging a new run against the base's."""

from nearline.experiments.differences import table_changed
from nearline.experiments.runs import Run
from nearline.gate import safeguards
from nearline.gate.checks import check_new_limits, check_step
from nearline.gate.explanation import explain, list_changes
from nearline.gate.judgement import Judgement
from nearline.gate.steps import Trail, trace


def judge(old: Run, new: Run) -> Judgement:
    judgement = Judgement(old.place.commit, changes=list_changes(old, new))
    judgement.checks += safeguards.check_target(old, new)
    if judgement.checks:
        judgement.notes.append("Scores for different targets cannot be compared.")
    else:
        _judge_scores(judgement, old, new)
    judgement.checks += safeguards.check_removed_models(old, new)
    judgement.checks += safeguards.check_looser_folds(old, new)
    judgement.checks += safeguards.check_new_leaks(old, new)

    broken_limits, idle_rules = check_new_limits(new, judgement.failures)
    judgement.checks += broken_limits
    judgement.notes += idle_rules
    return judgement


def _judge_scores(judgement: Judgement, old: Run, new: Run) -> None:
    trail = trace(old, new)
    judgement.like_for_like = all(step.is_paired for step in trail.steps if step.part == "change")
    judgement.checks += (check for step in trail.steps for check in check_step(step, old))
    judgement.checks += safeguards.check_freed_copies(trail, new)
    judgement.notes += explain(trail, old, new)
    judgement.obstacle = trail.obstacle
    if table_changed(old, new):
        _judge_columns(judgement, trail, old, new)


def _judge_columns(judgement: Judgement, trail: Trail, old: Run, new: Run) -> None:
    from nearline.gate.columns import Columns, read_new_table  # only now is pandas needed

    # 0.1.0 kept no profiles, but its table has just been read again by the new code.
    before = next((step.before for step in trail.steps if step.part == "data"), old.scores)
    columns = Columns(before.data, new.scores.data)
    other_units = [
        *columns.check_units(read_new_table(old, new)),
        *columns.check_target_of_few_values(before.folds, new.scores.folds),
    ]
    judgement.notes += columns.describe()
    if not other_units and any(check.part == "data" for check in judgement.failures):
        judgement.notes += columns.likeliest_cause()
    judgement.checks += other_units
