"""The page's own tables, which have bars and rows that open."""

from dataclasses import dataclass
from itertools import islice
from math import floor, log10
from typing import NamedTuple, TypeAlias

import pandas as pd

from nearline.errors import counted
from nearline.report.measures.errors import errors_by_level
from nearline.report.run import ModelRun, Run
from nearline.results import paths
from nearline.words.formats import number, p_value
from nearline.words.linear import coefficient_table
from nearline.words.outcome import effect_amount

_MOST_FEATURES = 200
_MOST_FOLDED_TERMS = 40  # of one feature
_MOST_LEVELS = 50


class Bar(NamedTuple):
    text: str
    share: float  # of the longest bar


Row: TypeAlias = list[str | Bar]


@dataclass
class Table:
    header: list[str]
    groups: list[list[Row]]  # a group's first row opens to show the others
    note: str = ""

    @classmethod
    def of(cls, rows: list[list[str]]) -> "Table":
        """From a header and plain rows."""
        return cls(rows[0], [[list(row)] for row in rows[1:]])


def effect_bars(run: Run, model: ModelRun) -> dict[str, Bar]:
    largest = max((effect.size for effect in model.effects.values()), default=0) or 1
    return {
        name: Bar(effect_amount(effect.size, bool(run.classes)), effect.size / largest)
        for name, effect in model.effects.items()
    }


def term_table(run: Run, model: ModelRun) -> Table:
    """A row for each feature, by its effect, with a category's levels folded into it."""
    terms, statistics, bars = model.terms, model.result.statistics, effect_bars(run, model)
    positions = terms.groupby("feature", sort=False).indices
    # Products and the intercept have no effect of their own, and come last.
    ranked = (name for name in dict.fromkeys([*bars, *terms["feature"]]) if name in positions)
    sizes = (terms["estimate"] * terms["spread"]).abs().fillna(0).to_numpy()
    shown = {}
    for name in islice(ranked, _MOST_FEATURES):
        largest = (-sizes[positions[name]]).argsort(kind="stable")[:_MOST_FOLDED_TERMS]
        shown[name] = positions[name][largest]

    chosen = terms.take([at for some in shown.values() for at in some])
    (_, *figures), *lines = coefficient_table(chosen, statistics)
    remaining, groups = iter(lines), []
    for name, some in shown.items():
        rows: list[Row] = [[term, "", *cells] for term, *cells in islice(remaining, len(some))]
        if len(rows) > 1:
            test = statistics.get("category_tests", {}).get(name) or {}
            cells = [p_value(test.get("p")) if figure == "p" else "" for figure in figures]
            label = f"{name} ({counted(len(positions[name]), 'term')})"
            rows.insert(0, [label, "", *cells])
        rows[0][1] = bars.get(name, "")
        groups.append(rows)
    note, source = "", paths.COEFFICIENTS.as_posix()
    if len(chosen) < len(terms):
        note = f"The {len(chosen):,} largest of {len(terms):,} terms; {source} has all."
    return Table(["term", "effect", *figures], groups, note)


def level_tables(run: Run, model: ModelRun) -> list[Table]:
    """The levels and groups where the model is most wrong."""
    features = run.dataset.table.drop(columns=run.data.target)
    by_column = errors_by_level(model.held_out, features, run.dataset.group_names)
    return [_level_table(name, levels) for name, levels in by_column.items()]


def _level_table(name: str, levels: pd.DataFrame) -> Table:
    has_bias, largest = "bias" in levels, levels["error"].max() or 1

    def amount(value: float) -> str:
        """To the third digit of the largest error, so that a trifle reads as 0."""
        return number(round(value, 2 - floor(log10(largest))) or 0, 3)

    groups = []
    for level in levels.head(_MOST_LEVELS).itertuples():
        text = amount(level.error) if has_bias else f"{level.error:.1%}"
        row: Row = [str(level.Index), Bar(text, level.error / largest), f"{level.rows:,}"]
        groups.append([[*row, amount(level.bias)] if has_bias else row])
    header = [name, "typical error", "rows", "bias"] if has_bias else [name, "wrong", "rows"]
    if len(groups) == len(levels):
        return Table(header, groups)
    return Table(header, groups, f"The {len(groups)} worst of {len(levels):,}.")
