"""How often the gate passes a refresh, and how often `compare` names a false winner."""

import json
from collections.abc import Callable
from contextlib import chdir
from dataclasses import replace
from functools import partial
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd

from nearline.arrays import Array
from nearline.cleaning.clean import clean_table
from nearline.experiments.places import WORKSPACE
from nearline.experiments.ranking import rank
from nearline.experiments.runs import Run, Scores
from nearline.gate.judge import judge
from nearline.gate.judgement import Judgement
from nearline.gate.refit import score_models
from nearline.results.records import Comparison
from nearline.settings.params import Params
from nearline.validation.baseline import score_folds
from nearline.validation.metrics import ranking_metric

Rng = np.random.Generator
OLD_ROWS, NEW_ROWS, GROUP_SIZE, SETTINGS = 200, 60, 10, 20
NOISES: dict[str, Callable[[Rng, int], Any]] = {
    "normal": lambda rng, n: rng.normal(size=n),
    "t(3)": lambda rng, n: rng.standard_t(3, n),
    "t(2)": lambda rng, n: rng.standard_t(2, n),
    "lognormal": lambda rng, n: rng.lognormal(0, 1.5, n),
}
_SPLITS = {"grouped": {"group": "group"}, "timed": {"time": "time"}}


def run_in_memory(params: Params) -> Run:
    """What the pipeline would give, without its verdict. It writes only data/clean."""
    dataset, summary = clean_table(params.data, params.clean, params.split)
    dataset.save()
    metric = ranking_metric(params.data.metric, summary.task)
    comparison = Comparison("too_close", None, "", "", [], metric, [], [])
    return Run(WORKSPACE, params, score_models(dataset, summary, params.models), comparison, {})


def _draw(rng: Rng, n_rows: int, slopes: list[float], noise: str, kind: str) -> pd.DataFrame:
    shape = n_rows, len(slopes)
    features = rng.lognormal(size=shape) if kind == "skewed" else rng.uniform(1, 4.5, shape)
    errors = NOISES[noise](rng, n_rows)
    table = pd.DataFrame(features).add_prefix("x")
    if kind == "grouped":
        table["group"] = np.arange(n_rows) // GROUP_SIZE
        errors += rng.normal(size=n_rows)[table["group"]]
    if kind == "timed":
        table["time"] = np.arange(n_rows)
        for row in range(1, n_rows):
            errors[row] += 0.7 * errors[row - 1]
    if kind == "incomplete":
        table = table.mask(rng.random(shape) < 0.1)
    y = features @ slopes + errors
    return table.assign(y=np.where(y > np.median(y), "high", "low") if kind == "classes" else y)


def _params(table: pd.DataFrame, name: str, kind: str, models: dict[str, Any]) -> Params:
    table.to_parquet(f"{name}.parquet", index=False)
    data = {"path": f"{name}.parquet", "target": "y"}
    return Params(json.dumps({"data": data, "split": _SPLITS.get(kind), "models": models}))


def refresh(
    rng: Rng, noise: str, kind: str = "plain", *, k: int = 10, unit: float = 1, kept: bool = True
) -> Judgement:
    """The gate on more rows, which may come with another k, or have x0 in another unit."""
    draw = partial(_draw, rng, OLD_ROWS + NEW_ROWS, [2, 1, 0], noise, kind)
    table = draw()
    old_table = (table if kept else draw())[:OLD_ROWS]
    old = run_in_memory(_params(old_table, "old", kind, {"ols": {}, "knn": {"k": 10}}))
    table.loc[OLD_ROWS:, "x0"] *= unit
    return judge(old, run_in_memory(_params(table, "new", kind, {"ols": {}, "knn": {"k": k}})))


def sweep_keeps(rng: Rng, noise: str, kind: str = "plain", *, best: float = 0.3) -> str | None:
    """Which of 20 settings displaces the base. Each is a line on one feature; x1's is `best`."""
    slopes = [0.3, best] + [0.3] * (SETTINGS - 1)
    params = _params(_draw(rng, OLD_ROWS, slopes, noise, kind), "sweep", kind, {})
    dataset, summary = clean_table(params.data, params.clean, params.split)
    folds, names = score_folds(dataset, {}), [f"x{i}" for i in range(len(slopes))]
    x, y = dataset.table[names].to_numpy(), dataset.table["y"].to_numpy()
    errors = np.array([_errors_of_lines(x, y, train, test) for train, test in dataset.folds])

    def scores(squared: Array) -> Scores:
        pooled = float(np.sqrt(np.average(squared, weights=folds.test_rows)))
        by_fold = {"line": {"rmse": np.sqrt(squared).tolist()}}
        return Scores(summary, {"line": {"rmse": pooled}}, replace(folds, scores=by_fold))

    runs = dict(zip(names, map(scores, errors.T), strict=True))
    keep = rank(runs.pop("x0"), runs, "rmse").keep
    return None if keep is None else keep.name


def _errors_of_lines(x: Array, y: Array, train: Array, test: Array) -> Array:
    """Each column's mean squared error, all at once for speed. A blank counts as the mean."""
    x, y = np.nan_to_num(x - np.nanmean(x[train], axis=0)), y - y[train].mean()
    slopes = y[train] @ x[train] / np.sum(x[train] ** 2, axis=0)
    return np.mean((y[test, None] - slopes * x[test]) ** 2, axis=0)


def _passes(rng: Rng, noise: str, kind: str = "plain") -> bool:
    return refresh(rng, noise, kind).passed


def _displaces_the_base(rng: Rng, kind: str) -> bool:
    return sweep_keeps(rng, "t(3)", kind) is not None


def _fails_for_k(judgement: Judgement) -> bool:
    return any((one.part, one.model) == ("change", "knn") for one in judgement.failures)


def _names_x0(judgement: Judgement) -> bool:
    said = [*judgement.notes, *(check.reason for check in judgement.failures)]
    return not judgement.passed and any("x0" in sentence for sentence in said)


def _cases() -> dict[str, Callable[[Rng], bool]]:
    cases: dict[str, Callable[[Rng], bool]] = {}
    for noise in NOISES:
        cases[f"refresh passes: {noise} noise"] = partial(_passes, noise=noise)
    for kind in ("skewed", "incomplete", "grouped", "timed", "classes"):
        cases[f"refresh passes: {kind} table"] = partial(_passes, noise="t(3)", kind=kind)
    for kind in ("plain", "skewed", "incomplete", "grouped", "timed"):
        cases[f"false winner: {kind} table"] = partial(_displaces_the_base, kind=kind)
    return cases | {
        "refresh passes: every row replaced": lambda rng: refresh(rng, "t(3)", kept=False).passed,
        "refresh and k = 1 fails for k": lambda rng: _fails_for_k(refresh(rng, "t(3)", k=1)),
        "new rows x 1000 fail by name": lambda rng: _names_x0(refresh(rng, "t(3)", unit=1000)),
        "new rows / 1000 fail by name": lambda rng: _names_x0(refresh(rng, "t(3)", unit=0.001)),
        "new rows x 2.54 fail by name": lambda rng: _names_x0(refresh(rng, "t(3)", unit=2.54)),
        "true winner found": lambda rng: sweep_keeps(rng, "normal", best=1.2) == "x1",
    }


def run(tables: int) -> None:
    with TemporaryDirectory() as scratch, chdir(scratch):
        for name, happens in _cases().items():
            rate = np.mean([happens(np.random.default_rng(seed)) for seed in range(tables)])
            print(f"{name:<50} {rate:6.1%}", flush=True)
