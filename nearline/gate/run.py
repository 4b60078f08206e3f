"""The gate from start to finish."""

from nearline.core.git import dvc, git
from nearline.core.progress import working
from nearline.core.settings import Params
from nearline.gate.acceptance import apply_accepted
from nearline.gate.history import (
    Snapshot,
    find_base,
    has_results,
    refuse_frozen_stages,
    require_fresh,
)
from nearline.gate.judge import Judgement, judge, mismatches
from nearline.gate.limits import Limits


def run_gate(requested_base: str | None, *, reproduce: bool, accept: str | None) -> Judgement:
    """Raises NearlineError when it cannot judge."""
    base = find_base(requested_base)  # first, since reproducing can dirty the workspace
    refuse_frozen_stages()
    Limits(Params.load())  # these judge the next change, so a mistake must not land
    old = Snapshot.read(base) if base and has_results(base) else None

    differing = []
    if reproduce:
        stored = {"in the last commit": Snapshot.read("HEAD")}
        if git("diff", "HEAD", "--", "metrics"):
            stored["in the workspace"] = Snapshot.read()
        with working("recomputing"):
            dvc("repro", "--force", "--no-run-cache")
        new = Snapshot.read()
        differing = [line for place, one in stored.items() for line in mismatches(one, new, place)]
    else:
        new = Snapshot.read()
        require_fresh()

    if base and old:
        judgement = judge(base, old, new)
    else:
        note = "The base is from before the pipeline existed or first ran: nothing to compare with."
        judgement = Judgement(base, like_for_like=False, notes=[note])
    judgement.mismatches = differing
    apply_accepted(judgement, accept)
    return judgement
