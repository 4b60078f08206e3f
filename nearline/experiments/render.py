"""A sweep as text, Markdown or JSON."""

import shlex
from collections.abc import Callable
from typing import Any

from nearline.errors import counted, listing
from nearline.experiments.differences import changed_code, changed_settings, shown
from nearline.experiments.ranking import Standing, best_model
from nearline.experiments.sweep import Sweep
from nearline.system.files import json_text
from nearline.validation.metrics import METRICS
from nearline.words.formats import number, text_table, wrapped
from nearline.words.markdown import code_block, markdown_table

Rows = list[list[str]]
_NAMES_IN_A_SENTENCE = 5


def as_text(sweep: Sweep) -> str:
    tables = _tables(sweep, lambda rows: text_table(rows, text_columns=len(rows[0])))
    return "\n\n".join([*tables, _ending(sweep)])


def as_markdown(sweep: Sweep) -> str:
    return "\n\n".join([*_tables(sweep, markdown_table), code_block(_ending(sweep))])


def as_json(sweep: Sweep) -> str:
    def described(name: str) -> dict[str, Any]:
        return {
            "name": name,
            "commit": sweep.revisions[name].place.commit,
            "settings": {key: new for key, (_, new) in _settings(sweep, name).items()},
            "code": _code(sweep, name),
        }

    def scored(one: Standing) -> dict[str, Any]:
        value, low, high, p = one.difference
        return vars(one) | {"difference": value, "interval": [low, high], "p": p}

    ranking = sweep.ranking
    keep = sweep.base.name if ranking.keep is None else ranking.keep.name
    return json_text(
        {
            "base": {"name": sweep.base.name, "commit": sweep.base.place.commit},
            "metric": sweep.metric,
            "runs": [described(one.name) | scored(one) for one in ranking.standings],
            "set_apart": [
                described(name) | {"reason": why} for name, why in sweep.set_apart.items()
            ],
            "outcome": ranking.outcome,
            "winner": keep if ranking.outcome == "winner" else None,
            "keep": keep,
            "verdict": " ".join(_verdict(sweep)),
            "command": _command(sweep),
        }
    )


def _settings(sweep: Sweep, name: str) -> dict[str, tuple[Any, Any]]:
    return changed_settings(sweep.base_run, sweep.runs[name]) if name in sweep.runs else {}


def _code(sweep: Sweep, name: str) -> list[str]:
    return changed_code(sweep.base_run, sweep.runs[name]) if name in sweep.runs else []


def _differences(sweep: Sweep, name: str) -> str:
    settings = [f"{key}={shown(new)}" for key, (_, new) in _settings(sweep, name).items()]
    return listing([*settings, *_code(sweep, name)], _NAMES_IN_A_SENTENCE)


def _tables(sweep: Sweep, draw: Callable[[Rows], str]) -> list[str]:
    tables = [draw(_ranked_rows(sweep))] if sweep.ranking.standings else []
    if sweep.set_apart:
        rows = [[name, _differences(sweep, name), why] for name, why in sweep.set_apart.items()]
        tables.append(draw([["not ranked", "differs in", "because"], *rows]))
    return tables


def _ranked_rows(sweep: Sweep) -> Rows:
    standings, label = sweep.ranking.standings, METRICS[sweep.metric].label
    rows = [["run", "differs in", "model", label, "difference", "95% interval", "result"]]
    for model, score in {one.base_model: one.base_score for one in standings}.items():
        own = [one.name for one in standings if one.base_model == model]
        rows.append(
            [sweep.base.name, _base_values(sweep, own), model, number(score), "", "", "base"]
        )
    for one in standings:
        model = one.model if one.model == one.base_model else f"{one.model} vs {one.base_model}"
        value, low, high = (_signed(figure) for figure in one.difference[:3])
        interval = "" if one.result == "same" else f"{low} to {high}"
        differences = _differences(sweep, one.name)
        rows.append([one.name, differences, model, number(one.score), value, interval, one.result])
    return rows


def _base_values(sweep: Sweep, names: list[str]) -> str:
    """What the base has for the settings that these runs changed."""
    changed = {key: old for name in names for key, (old, _) in _settings(sweep, name).items()}
    values = [f"{key}={shown(old)}" for key, old in changed.items() if old is not None]
    return listing(values, _NAMES_IN_A_SENTENCE)


def _signed(value: float) -> str:
    return f"+{number(value, 3)}" if value > 0 else number(value, 3)


def _ending(sweep: Sweep) -> str:
    verdict, command = wrapped(_verdict(sweep)), _command(sweep)
    return f"{verdict}\n\n  {command}" if command else verdict


def _verdict(sweep: Sweep) -> list[str]:
    ranking, base = sweep.ranking, sweep.base.name
    if not sweep.revisions:
        return [f"There is nothing to compare with {base}. Try `dvc exp run -S KEY=VALUE`."]
    if not ranking.standings:
        return [f"No run can be ranked against {base}. `nearline gate` judges such changes."]
    allowance = f", allowing for {counted(ranking.tries, 'attempt')}" if ranking.tries > 1 else ""
    if (keep := ranking.keep) is None:
        return [f"No run is clearly better than {base}{allowance}.", f"Keep {base}."]
    sentences = [
        f"{keep.name} is clearly better than {base}{allowance}: the {METRICS[sweep.metric].label} "
        f"of {keep.model} is {number(keep.score)}, against {number(keep.base_score)}."
    ]
    if ranking.as_good:
        others = listing(ranking.as_good, _NAMES_IN_A_SENTENCE)
        sentences.append(f"It cannot be told apart from {others}, so there is no single winner.")
    scores = sweep.runs[keep.name].scores
    if (leader := best_model(scores, scores.models, sweep.metric)) != keep.model:
        sentences.append(f"In that run, {leader} still scores best.")
    if sweep.revisions[keep.name].kind == "workspace":
        return [*sentences, "Keep the workspace, and commit it."]
    return [*sentences, f"Keep {keep.name}:"]


def _command(sweep: Sweep) -> str | None:
    if sweep.ranking.keep is None:
        return None
    keep = sweep.revisions[sweep.ranking.keep.name]
    if keep.kind == "workspace":
        return None
    verb = "dvc exp apply" if keep.kind == "experiment" else "git merge"
    return f"{verb} {shlex.quote(keep.name)}"
