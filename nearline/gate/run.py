"""The gate from start to finish."""

from nearline.errors import NearlineError
from nearline.gate import reproduction
from nearline.gate.acceptance import apply_accepted
from nearline.gate.history import (
    Place,
    Snapshot,
    find_base,
    find_results,
    is_head,
    refuse_frozen_stages,
    require_fresh,
)
from nearline.gate.judge import Judgement, judge
from nearline.gate.rules import Limits
from nearline.results.records import RECOMPUTE
from nearline.settings.params import Params


def run_gate(requested_base: str | None, *, reproduce: bool, accept: str | None) -> Judgement:
    """Raises NearlineError when it cannot judge."""
    base = find_base(requested_base)  # first, since reproducing can dirty the workspace
    refuse_frozen_stages()
    Limits(Params.load())  # these judge the next change, so a mistake must not land
    place = find_results(base) if base else None
    old = _read_base(place) if place else None

    mismatches = reproduction.reproduce() if reproduce else []
    new = Snapshot.read(Place())
    if not reproduce:
        require_fresh()

    if base and old:
        judgement = judge(base, old, new)
    else:
        note = "The base is from before the pipeline existed or first ran: nothing to compare with."
        judgement = Judgement(base, like_for_like=False, notes=[note])
    if base and requested_base is None and is_head(base):
        judgement.notes.append("The base is HEAD, so only uncommitted changes are judged.")
    judgement.mismatches = mismatches
    apply_accepted(judgement, accept)
    return judgement


def _read_base(place: Place) -> Snapshot:
    try:
        return Snapshot.read(place)
    except NearlineError as error:
        raise NearlineError(
            f"{str(error).removesuffix(RECOMPUTE).strip()} The base itself is damaged, so judge "
            f"its repair against an earlier commit: `nearline gate {place.revision[:10]}~1`."
        ) from None
