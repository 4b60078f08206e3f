"""Recomputing the results, to find stored ones that the code and data do not give."""

import re
from dataclasses import asdict
from typing import Any

from nearline.experiments.differences import differing, flat, shown
from nearline.experiments.places import WORKSPACE, Place
from nearline.experiments.runs import Run
from nearline.gate.judgement import same_number
from nearline.project.pull import pull_missing_tables
from nearline.results import paths
from nearline.results.records import Metrics, decode
from nearline.system.git import dvc, git
from nearline.system.progress import working

_NUMBER = r"(?<![\w.])-?\d[\d,.]*(e[-+]?\d+)?"


def reproduce() -> list[str]:
    """Rerun every stage, and list where the stored results differed, in either direction."""
    places = [Place("HEAD")]
    if git("diff", "HEAD", "--", "metrics"):
        places.append(WORKSPACE)
    stored = {place: _figures(place) for place in places}
    with working("recomputing"):
        pull_missing_tables()
        dvc("repro", "--force", "--no-run-cache")
    recomputed = _figures(WORKSPACE)
    return [
        f"{key} is {shown(old)} {place}, but {shown(new)} when recomputed"
        for place, figures in stored.items()
        for key, (old, new) in differing(figures, recomputed).items()
        if not same_number(old, new)
    ]


def _figures(place: Place) -> dict[str, Any]:
    run = Run.read(place)
    metrics = decode(place.read(paths.METRICS) or "", Metrics, paths.METRICS)
    by_fold = {
        f"{key} in fold {fold}": value
        for key, values in flat(run.scores.folds.scores).items()
        for fold, value in enumerate(values, 1)
    }
    comparison = run.comparison
    conclusions = {
        "outcome": comparison.outcome,
        "winner": comparison.winner,
        "recommended": comparison.recommended,
        "verdict": _without_numbers(comparison.verdict),
        "findings": [_without_numbers(finding.text) for finding in comparison.findings],
        "leaks": sorted(run.leaks),
    }
    data = flat(asdict(run.scores.data), "data")
    data["data.findings"] = [_without_numbers(one.text) for one in run.scores.data.findings]
    return flat(metrics) | conclusions | data | by_fold


def _without_numbers(sentence: str) -> str:
    """The numbers follow from the scores, and their last digit could round apart."""
    return re.sub(_NUMBER, "#", sentence)
