"""Choosing the base revision, and reading the results at a revision or in the workspace."""

import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from nearline.core.errors import NearlineError, listing
from nearline.core.git import dvc, git
from nearline.core.settings import Params
from nearline.results import paths
from nearline.results.tracked import RECOMPUTE, DataSummary, FoldScores, Metrics, decode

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
    main = next((name for name in _MAIN_BRANCHES if _commit(name)), None)
    if main is None or (base := git("merge-base", "HEAD", main)) is None:
        raise NearlineError(
            "no main or master branch shares history with HEAD. Run `nearline gate BASE`."
        )
    is_clean = not git("status", "--porcelain", "--untracked-files=no", ".")
    return _commit("HEAD^") if base == head and is_clean else base


def has_results(revision: str) -> bool:
    """False for a commit from before the pipeline first ran, but not once results are deleted."""
    lock = git("show", f"{revision}:./dvc.lock") or ""
    listed = git("log", "-1", "--format=%H", revision, "--", paths.METRICS.as_posix())
    return bool(listed or re.search(rf"path: {paths.METRICS.as_posix()}\b", lock))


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
    def read(cls, revision: str | None = None) -> "Snapshot":
        """The results at a revision, or else in the workspace. All must be there and be numbers."""
        place = f"at {revision[:10]}" if revision else "in the workspace"

        def content(path: Path) -> str | bytes:
            if revision is None and path.is_file():
                return path.read_bytes()
            if revision and (text := git("show", f"{revision}:./{path.as_posix()}")) is not None:
                return text
            raise NearlineError(f"{path} is missing {place}. {RECOMPUTE}")

        def record(path: Path, schema: type[T]) -> T:
            return decode(content(path), schema, f"{path} {place}")

        found = cls(
            Params(content(Path("params.yaml"))),
            record(paths.METRICS, Metrics),
            record(paths.FOLD_SCORES, FoldScores),
            record(paths.DATA_SUMMARY, DataSummary),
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
