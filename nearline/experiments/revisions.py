"""Finding the experiments, branches and commits that `compare` is asked about."""

from dataclasses import dataclass
from typing import Literal

from nearline.errors import NearlineError, listing, suggestion
from nearline.experiments.places import SHORT_HASH, WORKSPACE, Place
from nearline.system.git import commit_of, git

# DVC keeps an experiment in refs/exps/AB/CDEF.../NAME, where ABCDEF... is the commit it began from.
_EXPERIMENT_REFS = "refs/exps/[0-9a-f][0-9a-f]/*/*"


@dataclass(frozen=True)
class Revision:
    name: str
    kind: Literal["workspace", "experiment", "commit"]
    place: Place


IN_WORKSPACE = Revision("workspace", "workspace", WORKSPACE)


def choose_revisions(names: list[str]) -> tuple[Revision, list[Revision]]:
    """The base and the others. The base is HEAD, unless a commit leads a list of several."""
    if (head := commit_of("HEAD")) is None:
        raise NearlineError("there is no commit yet. Run `dvc repro` and commit the results.")
    base = Revision("HEAD", "commit", Place(head))
    experiments = _experiments()
    if not names:
        return base, [*experiments.get(head, []), IN_WORKSPACE]
    named = [_resolve(name, experiments, head) for name in dict.fromkeys(names)]
    if len(named) > 1 and named[0].kind == "commit":
        return named[0], named[1:]
    return base, named


def _experiments() -> dict[str, list[Revision]]:
    """By the commit that they began from, oldest first."""
    options = ("--sort=committerdate", "--format=%(objectname) %(refname:lstrip=2)")
    found: dict[str, list[Revision]] = {}
    for line in (git("for-each-ref", *options, _EXPERIMENT_REFS) or "").splitlines():
        commit, ref = line.split(" ", 1)
        hash_start, hash_rest, name = ref.split("/")
        experiment = Revision(name, "experiment", Place(commit))
        found.setdefault(hash_start + hash_rest, []).append(experiment)
    return found


def _resolve(name: str, experiments: dict[str, list[Revision]], head: str) -> Revision:
    if name == IN_WORKSPACE.name:
        return IN_WORKSPACE
    everywhere = [one for group in experiments.values() for one in group]
    if commit := commit_of(name):
        by_hash = (one for one in everywhere if one.place.commit == commit)
        is_hash = commit.startswith(name)
        as_commit = Revision(name, "commit", Place(commit))
        return next(by_hash, as_commit) if is_hash else as_commit
    on_head = [one for one in experiments.get(head, []) if one.name == name]
    matches = on_head or [one for one in everywhere if one.name == name]
    if len(matches) > 1:
        hashes = listing(str(one.place.commit)[:SHORT_HASH] for one in matches)
        raise NearlineError(f"several experiments are called {name!r}. Give one of {hashes}.")
    if not matches:
        known = [one.name for one in everywhere]
        advice = suggestion(name, known) if known else "Check the name, or `git fetch`."
        raise NearlineError(f"{name!r} is no experiment, branch or commit. {advice}")
    return matches[0]
