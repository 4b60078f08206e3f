"""Which rows the pictures show, and which features matter most."""

from dataclasses import dataclass

import numpy as np

from nearline.arrays import Array
from nearline.frame import Categories, Sample
from nearline.report.style import LEVEL_COLOURS

MAX_POINTS = 2500


def shown_rows(n_rows: int, limit: int = MAX_POINTS) -> Array:
    if n_rows <= limit:
        return np.arange(n_rows)
    return np.sort(np.random.default_rng(0).choice(n_rows, limit, replace=False))


def sampling_note(shown: int, n_rows: int, detail: str = "") -> str:
    return f"A sample of {shown:,} of the {n_rows:,} rows{detail}." if shown < n_rows else ""


@dataclass
class Overview:
    association: dict[str, float]  # each feature's R², or rank R², with the target, strongest first
    colour_by: Categories | None

    @classmethod
    def of(cls, sample: Sample) -> "Overview":
        part = sample.take(shown_rows(len(sample.target), 20_000))
        frame, targets = part.frame, part.targets()
        found = {name: _explained(column, targets) for name, column in frame.categories.items()}
        for name in frame.number_positions:
            present = ~np.isnan(frame.number(name))
            values = frame.number(name)[present]
            if part.classes is None:
                found[name] = _squared_correlation(values, part.target[present])
            else:
                found[name] = _explained(_binned(values), targets[present])
        association = dict(sorted(found.items(), key=lambda item: -round(item[1], 9)))
        if sample.classes is None:
            candidates = [sample.frame.categories[n] for n in association if n in frame.categories]
        else:
            candidates = [Categories(sample.target, sample.classes)]
        few = (column for column in candidates if 1 < len(column.levels) <= len(LEVEL_COLOURS))
        return cls(association, next(few, None))


def _binned(values: Array) -> Categories:
    edges = np.unique(np.sort(values)[:: max(5, len(values) // 200)])
    return Categories(np.searchsorted(edges, values, "right"), [""] * (len(edges) + 1))


def _squared_correlation(first: Array, second: Array) -> float:
    if len(first) < 3 or not first.std() or not second.std():
        return 0.0
    # Ranks also catch a feature that is a curved function of the target.
    ranks = [np.searchsorted(np.sort(values), values) for values in (first, second)]
    return float(max(np.corrcoef(a, b)[0, 1] ** 2 for a, b in ((first, second), ranks)))


def _explained(groups: Categories, values: Array) -> float:
    """The adjusted share of variance that lies between the levels."""
    counts = groups.counts()
    spare = len(values) - np.count_nonzero(counts)
    if spare < 1 or not (total := np.sum((centred := values - values.mean(axis=0)) ** 2)):
        return 0.0
    sums = np.array([np.bincount(groups.codes, column, len(counts)) for column in centred.T])
    within = 1 - np.sum(sums**2 / np.maximum(counts, 1)) / total
    return float(1 - within * (len(values) - 1) / spare)
