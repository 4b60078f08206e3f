"""Recomputing the results, to find stored ones that the code and data do not give."""

import csv
import io
import re
from dataclasses import asdict
from typing import Any

from nearline.errors import NearlineError
from nearline.gate.history import Place, Snapshot
from nearline.gate.judge import flat, same_number, shown
from nearline.results import paths
from nearline.results.records import RECOMPUTE, Comparison
from nearline.system.git import dvc, git
from nearline.system.progress import working

_ESTIMATE_TOLERANCE = 1e-6


def reproduce() -> list[str]:
    """Rerun every stage, and list where the stored results differed, in either direction."""
    places = [Place("HEAD")]
    if git("diff", "HEAD", "--", "metrics"):
        places.append(Place())
    stored = [(place, _figures(place), _estimates(place)) for place in places]
    with working("recomputing"):
        dvc("repro", "--force", "--no-run-cache")
    figures, estimates = _figures(Place()), _estimates(Place())
    return [
        f"{key} is {shown(old)} {place}, but {shown(new)} when recomputed"
        for place, old_figures, old_estimates in stored
        for key, old, new in (
            *_differing_figures(old_figures, figures),
            *_differing_estimates(old_estimates, estimates),
        )
    ]


def _figures(place: Place) -> dict[str, Any]:
    snapshot, comparison = Snapshot.read(place), place.record(paths.COMPARISON, Comparison)
    by_fold = {
        f"{key} in fold {fold}": value
        for key, values in flat(snapshot.folds.scores).items()
        for fold, value in enumerate(values, 1)
    }
    # The verdict's numbers follow from the folds' scores, and their last digit could round apart.
    words = re.sub(r"(?<![\w.])-?\d[\d,.]*(e[-+]?\d+)?", "#", comparison.verdict)
    verdict = {"outcome": comparison.outcome, "winner": comparison.winner, "verdict": words}
    return flat(snapshot.metrics) | verdict | flat(asdict(snapshot.data), "data") | by_fold


def _differing_figures(old: dict[str, Any], new: dict[str, Any]) -> list[tuple[str, Any, Any]]:
    pairs = ((key, old.get(key), new.get(key)) for key in old | new)
    return [(key, before, after) for key, before, after in pairs if not same_number(before, after)]


def _estimates(place: Place) -> dict[str, tuple[float, float]]:
    """Each coefficient with its standard error, where an empty cell counts as 0."""
    rows = csv.DictReader(io.StringIO(place.text(paths.COEFFICIENTS)))
    try:
        return {
            f"{row['model']}: {row['term']}": (
                float(row["estimate"] or 0),
                float(row["std_error"] or 0),
            )
            for row in rows
        }
    except (KeyError, ValueError, csv.Error):
        raise NearlineError(f"{paths.COEFFICIENTS} {place} is corrupt. {RECOMPUTE}") from None


def _differing_estimates(
    old: dict[str, tuple[float, float]], new: dict[str, tuple[float, float]]
) -> list[tuple[str, Any, Any]]:
    """More leniently than scores: a coefficient can be nothing but rounding."""
    noise = 1e-12 * max((abs(estimate) for estimate, _ in new.values()), default=0)
    found: list[tuple[str, Any, Any]] = []
    for key in old | new:
        if key not in old or key not in new:
            found.append((key, old.get(key, [None])[0], new.get(key, [None])[0]))
            continue
        allowed = _ESTIMATE_TOLERANCE * (abs(new[key][0]) + new[key][1]) + noise
        found += [
            (f"{key} ({column})", before, after)
            for column, before, after in zip(
                ("estimate", "std_error"), old[key], new[key], strict=True
            )
            if not abs(before - after) <= allowed
        ]
    return found
