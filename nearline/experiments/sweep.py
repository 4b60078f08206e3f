"""Gathering the runs to compare, and setting apart those that cannot be ranked with the base."""

from dataclasses import dataclass
from pathlib import Path

from ruamel.yaml import YAML

from nearline.errors import NearlineError, listing
from nearline.experiments.differences import differing, flat, new_leaks
from nearline.experiments.places import WORKSPACE, read_files, require_project
from nearline.experiments.ranking import Ranking, rank
from nearline.experiments.revisions import IN_WORKSPACE, Revision, choose_revisions
from nearline.experiments.runs import LOCK, PARAMS, RUN_FILES, Run
from nearline.results import paths
from nearline.results.records import RECOMPUTE
from nearline.settings.params import BASELINE

_SCORED_SECTIONS = ("data", "clean", "split", "models")


@dataclass
class Sweep:
    base: Revision
    base_run: Run
    revisions: dict[str, Revision]  # the others, by name
    runs: dict[str, Run]  # those of them that could be read
    set_apart: dict[str, str]  # why each is not ranked
    ranking: Ranking

    @property
    def metric(self) -> str:
        return self.base_run.comparison.metric


def compare_revisions(names: list[str]) -> Sweep:
    require_project()
    base, others = choose_revisions(names)
    files = read_files([one.place for one in (base, *others)], RUN_FILES)
    base_run = Run.parse(files[base.place], base.place)
    # `dvc exp run` leaves its last experiment in the workspace, and one row for it is enough.
    committed = [_identity(texts) for place, texts in files.items() if place != WORKSPACE]
    if not names and _identity(files[WORKSPACE]) in committed:
        others.remove(IN_WORKSPACE)

    runs, set_apart = {}, {}
    for other in others:
        try:
            runs[other.name] = run = Run.parse(files[other.place], other.place)
        except NearlineError as error:
            set_apart[other.name] = str(error).removesuffix(f". {RECOMPUTE}")
            continue
        if other == IN_WORKSPACE and _has_unrun_settings(run, files[WORKSPACE][LOCK]):
            set_apart[other.name] = "params.yaml has changed since `dvc repro`"
        elif reason := _why_unlike(base_run, run):
            set_apart[other.name] = reason
    alike = {name: run.scores for name, run in runs.items() if name not in set_apart}
    ranking = rank(base_run.scores, alike, base_run.comparison.metric)
    return Sweep(base, base_run, {one.name: one for one in others}, runs, set_apart, ranking)


def _identity(files: dict[Path, str]) -> list[list[str]]:
    """A run's settings and scores, whatever their line ends."""
    return [files.get(path, "").splitlines() for path in (PARAMS, paths.FOLD_SCORES)]


def _has_unrun_settings(run: Run, lock: str) -> bool:
    stages = (YAML(typ="safe").load(lock) or {}).get("stages", {})  # as params.yaml is parsed
    recorded: dict[str, object] = {}
    for stage in stages.values():
        recorded |= flat(stage.get("params", {}).get(str(PARAMS), {}))
    unrun = differing(recorded, flat(run.params.raw))
    return any(key.partition(".")[0] in _SCORED_SECTIONS for key in unrun)


def _why_unlike(base: Run, run: Run) -> str | None:
    old, new = base.scores.data, run.scores.data
    if not run.scores.has_target_of(base.scores):
        return "another target"
    if not run.scores.pairs_with(base.scores):
        if old.rows_fingerprint is None or new.rows_fingerprint is None:
            return "other rows or folds"
        if old.rows_fingerprint != new.rows_fingerprint:
            return "other rows"
        same_values = old.target_fingerprint == new.target_fingerprint
        return "other folds" if same_values else "other values of the target"
    if base.comparison.metric not in run.scores.folds.scores[BASELINE]:
        return f"no {base.comparison.metric} by fold"
    if leaks := new_leaks(base, run):
        return f"{listing(sorted(leaks))} gives the target away"
    return None
