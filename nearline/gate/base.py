"""Choosing the base revision, and finding its results."""

from pathlib import Path

from nearline.errors import NearlineError, listing
from nearline.experiments.places import SHORT_HASH, Place
from nearline.experiments.runs import LOCK, Run
from nearline.project import dvc_files
from nearline.results import paths
from nearline.results.records import RECOMPUTE
from nearline.system.git import commit_of, git

_MAIN_BRANCHES = ("main", "origin/HEAD", "origin/main", "master", "origin/master")


def find_base(requested: str | None) -> str | None:
    """The commit to compare with, or None if the history has none."""
    if git("rev-parse", "--is-shallow-repository") == "true":
        raise NearlineError(
            "this clone is shallow, so it may lack the base. Run `git fetch --unshallow`, "
            "or set `fetch-depth: 0` in CI."
        )
    if requested is not None:
        if (base := commit_of(requested)) is None:
            raise NearlineError(f"unknown revision {requested!r}. Check the name, or `git fetch`.")
        return base
    if (head := commit_of("HEAD")) is None:
        return None
    main = next(filter(commit_of, _MAIN_BRANCHES), "main")
    mains = list(filter(commit_of, [main, f"origin/{main}"]))
    # Given both, git takes the later base, so a local branch that lags behind does no harm.
    if not mains or (base := git("merge-base", "HEAD", *mains)) is None:
        raise NearlineError(
            "no main or master branch shares history with HEAD. Run `nearline gate BASE`."
        )
    is_clean = not git("status", "--porcelain", "--untracked-files=no", ".")
    return commit_of("HEAD^") if base == head and is_clean else base


def read_base(commit: str | None) -> Run | None:
    """None if the pipeline had not yet run, but not if its results were moved or deleted."""
    if commit is None or (place := _find_results(commit)) is None:
        _refuse_nested_repository()
        return None
    try:
        return Run.read(place)
    except NearlineError as error:
        raise NearlineError(
            f"{str(error).removesuffix(RECOMPUTE).strip()} The base itself is damaged, so judge "
            f"its repair against an earlier commit: `nearline gate {commit[:SHORT_HASH]}~1`."
        ) from None


def _find_results(commit: str) -> Place | None:
    metrics, folds = paths.METRICS.as_posix(), paths.FOLD_SCORES.as_posix()
    here = Place(commit)
    was_committed = git("log", "-1", "--format=%H", commit, "--", metrics)
    if was_committed or metrics in dvc_files.output_hashes(here.read(LOCK) or ""):
        return here
    options = ("--name-only", "-z", "--no-renames", "--no-relative", "--diff-filter=D")
    deleted = git("diff", *options, commit, "--", f":(top,glob)**/{folds}") or ""
    folders = [path.removesuffix(folds) for path in deleted.split("\0") if path]
    if len(folders) > 1:
        raise NearlineError(
            f"the base has no results here, and they could have moved from {listing(folders)}. "
            "Move one project in each change."
        )
    return Place(commit, folders[0]) if folders else None


def _refuse_nested_repository() -> None:
    """A stray .git hides the real history, and then every change would pass as the first."""
    top = Path(git("rev-parse", "--show-toplevel") or ".")
    if top == top.parent or not (top / ".git").is_dir():  # a submodule or worktree has a file
        return
    outer = git("rev-parse", "--show-toplevel", cwd=top.parent)
    if outer is not None and git("check-ignore", "--", top.name, cwd=top.parent) is None:
        raise NearlineError(
            f"{top / '.git'} holds no earlier results, and hides the history of the repository "
            f"around it, {outer}. If the project belongs to that one, move this .git away and "
            "run `dvc init --subdir --force`. If not, list the folder in that one's .gitignore."
        )
