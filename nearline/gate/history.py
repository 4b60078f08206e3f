"""Choosing the base revision, and reading the results at a revision or in the workspace."""

import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from nearline.errors import NearlineError, listing
from nearline.results import paths
from nearline.results.records import RECOMPUTE, DataSummary, FoldScores, Metrics, decode
from nearline.settings.params import Params
from nearline.system.git import dvc, git

T = TypeVar("T")
_MAIN_BRANCHES = ("main", "origin/HEAD", "origin/main", "master", "origin/master")


def _commit(revision: str) -> str | None:
    return git("rev-parse", "--verify", "--quiet", "--end-of-options", f"{revision}^{{commit}}")


def find_base(requested: str | None) -> str | None:
    """The commit to compare with, or None if the history has none."""
    shallow = git("rev-parse", "--is-shallow-repository")
    if shallow is None or not Path("dvc.yaml").exists():
        raise NearlineError("this is not the top of a project under git. Run the gate there.")
    if shallow == "true":
        raise NearlineError(
            "this clone is shallow, so it may lack the base. Run `git fetch --unshallow`, "
            "or set `fetch-depth: 0` in CI."
        )
    if requested is not None:
        if (base := _commit(requested)) is None:
            raise NearlineError(f"unknown revision {requested!r}. Check the name, or `git fetch`.")
        return base
    if (head := _commit("HEAD")) is None:
        return None
    main = next(filter(_commit, _MAIN_BRANCHES), "main")
    mains = list(filter(_commit, [main, f"origin/{main}"]))
    # Given both, git takes the later base, so a local branch that lags behind does no harm.
    if not mains or (base := git("merge-base", "HEAD", *mains)) is None:
        raise NearlineError(
            "no main or master branch shares history with HEAD. Run `nearline gate BASE`."
        )
    is_clean = not git("status", "--porcelain", "--untracked-files=no", ".")
    return _commit("HEAD^") if base == head and is_clean else base


def is_head(commit: str) -> bool:
    return commit == _commit("HEAD")


@dataclass
class Place:
    """Where results are stored: in a folder of a revision, or else in the workspace."""

    revision: str = ""
    folder: str = "./"

    def __str__(self) -> str:
        return f"at {self.revision[:10]}" if self.revision else "in the workspace"

    def text(self, path: Path) -> str:
        if self.revision:
            text = git("show", f"{self.revision}:{self.folder}{path.as_posix()}")
        else:
            text = path.read_text("utf-8", "replace") if path.is_file() else None
        if text is None:
            raise NearlineError(f"{path} is missing {self}. {RECOMPUTE}")
        return text

    def record(self, path: Path, schema: type[T]) -> T:
        return decode(self.text(path), schema, f"{path} {self}")


def find_results(revision: str) -> Place | None:
    """None for a commit from before the pipeline first ran, but not if it was moved or emptied."""
    metrics, folds = paths.METRICS.as_posix(), paths.FOLD_SCORES.as_posix()
    lock = git("show", f"{revision}:./dvc.lock") or ""
    listed = git("log", "-1", "--format=%H", revision, "--", metrics)
    if listed or re.search(rf"path: {metrics}\b", lock):
        return Place(revision)
    options = ("--name-only", "-z", "--no-renames", "--no-relative", "--diff-filter=D")
    deleted = git("diff", *options, revision, "--", f":(top,glob)**/{folds}") or ""
    folders = [path.removesuffix(folds) for path in deleted.split("\0") if path]
    if len(folders) > 1:
        raise NearlineError(
            f"the base has no results here, and they could have moved from {listing(folders)}. "
            "Move one project in each change."
        )
    return Place(revision, folders[0]) if folders else None


def refuse_frozen_stages() -> None:
    """DVC neither reruns a frozen stage nor reports it as stale."""
    if re.search(r"^[^#\n]*\bfrozen\W*:\W*true", Path("dvc.yaml").read_text("utf-8"), re.I | re.M):
        raise NearlineError(
            "dvc.yaml has a frozen stage, which could be stale. Run `dvc unfreeze`."
        )


def require_fresh() -> None:
    if stale := json.loads(dvc("status", "--json")):
        raise NearlineError(
            f"`dvc status` finds stale results: {listing(stale)}. "
            "Run `dvc repro` first, or use --reproduce."
        )


@dataclass
class Snapshot:
    params: Params
    metrics: Metrics
    folds: FoldScores
    data: DataSummary

    @classmethod
    def read(cls, place: Place) -> "Snapshot":
        """All results must be there and be numbers."""
        found = cls(
            Params(place.text(Path("params.yaml"))),
            place.record(paths.METRICS, Metrics),
            place.record(paths.FOLD_SCORES, FoldScores),
            place.record(paths.DATA_SUMMARY, DataSummary),
        )
        by_class = ["accuracy"] if found.data.task == "classification" else []
        for model in found.folds.scores:
            for metric in ("rmse", "r2", "mae", *by_class):
                if metric not in found.metrics.get(model, {}).get("cv", {}):
                    raise NearlineError(
                        f"{paths.METRICS} {place} lacks {model}.cv.{metric}. {RECOMPUTE}"
                    )
        n_folds = len(found.folds.test_rows)
        whole = all(
            len(found.folds.scores.get(model, {}).get(metric, [])) == n_folds > 1
            for model in found.metrics
            for metric in ("rmse", *by_class)
        )
        if not whole or not found.metrics:
            raise NearlineError(f"{paths.FOLD_SCORES} {place} lacks some scores. {RECOMPUTE}")
        return found
