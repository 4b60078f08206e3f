"""From the base's scores to the new ones, changing one thing at a time.

    code or upgrade   today's code runs the base's settings on the base's table and folds
    data              those settings get the new table
    folds             and then the new folds
    change            which leaves only the change itself, on the same rows and folds
    same rows         or, if it leaves rows out, the change again on the rows that remain

A step in which nothing differs is left out.
"""

from dataclasses import dataclass, field, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from nearline.errors import NearlineError
from nearline.experiments.differences import changed_code, table_changed
from nearline.experiments.runs import Run, Scores
from nearline.gate.base_table import fetch_table
from nearline.gate.judgement import Part
from nearline.gate.sources import Recipe, upgrade_between
from nearline.project.pin import require_pinned_nearline

if TYPE_CHECKING:
    from nearline.gate.refit import Refitter


@dataclass
class Step:
    part: Part
    before: Scores
    after: Scores

    @property
    def is_paired(self) -> bool:
        return self.before.pairs_with(self.after)

    @property
    def moves_scores(self) -> bool:
        return any(self.before.cv.get(name) != self.after.cv[name] for name in self.after.models)

    @property
    def keeps_features(self) -> bool:
        return set(self.before.data.features) <= set(self.after.data.features)


@dataclass
class Trail:
    steps: list[Step] = field(default_factory=list)
    obstacle: str | None = None  # why the steps could not be told apart


def trace(old: Run, new: Run) -> Trail:
    at_once = Step("change", old.scores, new.scores)
    if at_once.is_paired and not table_changed(old, new) and not upgrade_between(old, new):
        return Trail([at_once])
    from nearline.gate.refit import Refitter  # only now is pandas needed

    require_pinned_nearline()
    refitter = Refitter(old, new)
    with TemporaryDirectory() as scratch:
        old_table = fetch_table(old, new, Path(scratch)) if changed_code(old, new) else None
        try:
            return Trail(_steps(old, new, old_table, refitter))
        except NearlineError as error:
            return Trail([at_once], str(error))


def _steps(old: Run, new: Run, old_table: Path | None, refitter: "Refitter") -> list[Step]:
    steps: list[Step] = []
    reached = old.scores

    def step_to(part: Part, scores: Scores) -> None:
        nonlocal reached
        steps.append(Step(part, reached, scores))
        reached = scores

    base, change = Recipe.of(old), Recipe.of(new)
    if old_table is not None:
        as_it_was = base.with_table(old_table).with_split(repeats=old.scores.data.split.repeats)
        step_to("upgrade" if upgrade_between(old, new) else "code", refitter.score(as_it_was))

    # A new column would join the features by itself, and its effect belongs to the change.
    base = replace(base.on_table_of(new, old), allowed=reached.data.features)
    if table_changed(old, new):
        step_to("data", refitter.score(base))

    # Otherwise a change could be judged on rows that the base keeps aside.
    as_judged = change.with_split(test=base.split.test)
    last = new.scores if as_judged == change else refitter.score(as_judged)
    as_many_rows = reached.data.rows_used == last.data.rows_used
    if not reached.pairs_with(last) and (as_many_rows or base.split != as_judged.split):
        base = base.on_folds_of(as_judged).keeping_split_columns(reached.data, last.data)
        step_to("folds", refitter.score(base, on_new_folds=True))
    leaves_rows_out = last.data.rows_used < reached.data.rows_used
    step_to("change", last)

    # Otherwise the gain from dropping hard rows could pay for a worse model.
    if leaves_rows_out and (on_same_rows := refitter.score_on_rows_of(base, as_judged)):
        steps.append(Step("same rows", on_same_rows, last))

    if as_judged != change and refitter.scripts_changed:  # which no refit runs
        steps.append(Step("code", refitter.score(change), new.scores))
    return steps
