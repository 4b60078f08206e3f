"""The gate from start to finish."""

from nearline.experiments.places import WORKSPACE, require_project
from nearline.experiments.runs import Run
from nearline.gate import reproduction
from nearline.gate.acceptance import apply_accepted
from nearline.gate.base import find_base, read_base
from nearline.gate.freshness import refuse_frozen_stages, require_fresh
from nearline.gate.judge import judge
from nearline.gate.judgement import Judgement
from nearline.gate.rules import Limits
from nearline.settings.params import Params
from nearline.system.git import commit_of


def run_gate(requested_base: str | None, *, reproduce: bool, accept: str | None) -> Judgement:
    """Raises NearlineError when it cannot judge."""
    require_project()
    base = find_base(requested_base)  # first, since reproducing can dirty the workspace
    refuse_frozen_stages()
    Limits(Params.load())  # these judge the next change, so a mistake must not land
    old = read_base(base)

    mismatches = reproduction.reproduce() if reproduce else []
    new = Run.read(WORKSPACE)
    if not reproduce:
        require_fresh()

    if old is None:
        note = "The base is from before the pipeline existed or first ran: nothing to compare with."
        judgement = Judgement(base, notes=[note])
    else:
        judgement = judge(old, new)
    if base and requested_base is None and base == commit_of("HEAD"):
        judgement.notes.append("The base is HEAD, so only uncommitted changes are judged.")
    judgement.findings, judgement.mismatches = new.comparison.findings, mismatches
    apply_accepted(judgement, accept)
    return judgement
