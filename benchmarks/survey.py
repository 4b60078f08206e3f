"""Times the features that have no goal of their own, at a usual size and at ten times that.

Run as `python -m benchmarks.survey [commands] [fits] [extremes] [files] [cluster]`.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
import tracemalloc
import zipfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from ruamel.yaml import YAML

from benchmarks.linear import with_categories
from benchmarks.processes import run
from nearline import KNN, OLS, Hybrid, Logistic, Ridge
from nearline.cleaning.clean import clean_table
from nearline.settings.params import CleanSettings, DataSettings, SplitSettings


def mixed(n_rows):
    """Eight correlated numbers that are not centred, and categories of 5 and 30 levels."""
    rng = np.random.default_rng(n_rows)
    numbers = 50 + rng.normal(size=(n_rows, 8)) / 3 + rng.normal(size=(n_rows, 1))
    table = pd.DataFrame(numbers.round(3)).add_prefix("x")
    for name, levels in (("colour", 5), ("town", 30)):
        table[name] = rng.choice([f"{name} no. {i}" for i in range(levels)], n_rows)
    return table.assign(y=(table.x0 + rng.normal(size=n_rows)).round(3))


def measure(work):
    """Seconds, and the most MB that Python and NumPy allocated, in a run of its own."""
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    start = time.perf_counter()
    work()
    return time.perf_counter() - start, peak / 1e6


def show(title, sizes, results_at):
    """`results_at(size)` gives a name, seconds and MB for each piece of work."""
    print(f"\n{title}: {' and '.join(f'{size:,}' for size in sizes)} rows")
    for results in zip(*(list(results_at(size)) for size in sizes), strict=True):
        figures = "".join(f"{seconds:9.2f} s{memory:7.0f} MB" for _, seconds, memory in results)
        print(f"  {results[0][0]:<44}{figures}", flush=True)


def fits():
    def results_at(n_rows):
        X = mixed(n_rows)
        y, position = X.pop("y"), np.arange(n_rows)
        gappy, is_high = X.assign(x1=X.x1.mask(position % 5 == 0)), y > y.median()

        def calibrated(kind):
            return kind().fit(X, y).predict(X[:1000], interval="calibrated")

        works = {
            "OLS": lambda: OLS().fit(X, y).std_errors_,
            "OLS, HC3": lambda: OLS(standard_errors="hc3").fit(X, y).std_errors_,
            "OLS, 50 groups": lambda: OLS().fit(X, y, groups=position % 50).std_errors_,
            "OLS, groups of 2": lambda: OLS().fit(X, y, groups=position // 2).std_errors_,
            "OLS, serial errors": lambda: OLS().fit(X, y, times=position).std_errors_,
            "OLS, filled by regression": lambda: OLS().fit(gappy, y, missing="regression"),
            "OLS, log target": lambda: OLS(target_transform="log").fit(X, y),
            "Logistic": lambda: Logistic().fit(X, is_high).std_errors_,
            "Hybrid, classes": lambda: Hybrid().fit(X, is_high),
        }
        for kind in (OLS, Ridge, KNN, Hybrid):
            works[f"{kind.__name__}, with 1,000 intervals"] = partial(calibrated, kind)
        return ((name, *measure(work)) for name, work in works.items())

    show("Fits in Python", (50_000, 500_000), results_at)


def extremes():
    def show_time(name, model, X, y, **ties):
        start = time.perf_counter()
        model.fit(X, y, **ties)
        print(f"  {name:<44}{time.perf_counter() - start:9.2f} s", flush=True)

    print("\nThe slowest fits")
    rng = np.random.default_rng(0)
    X, noise = rng.normal(size=(10**6, 20)), rng.normal(size=10**6)
    y = np.sin(2 * X[:, 0]) + X[:, 1] * X[:, 2] + X[:, 3:].sum(axis=1) / 4 + noise
    show_time("Hybrid, 1,000,000 x 20", Hybrid(), X, y)
    show_time("  two classes", Hybrid(), X, y > 0)

    X, signal = with_categories(200_000, 5, [1500])
    noise, position = noise[: len(X)], np.arange(len(X))
    show_time("OLS, 1,500 levels, uneven spread", OLS(), X, signal + noise * np.exp(X.x0 / 2))
    show_time("  the levels as groups", OLS(), X, signal + noise, groups=X.g1500)
    show_time("  50 other groups", OLS(), X, signal + noise, groups=position % 50)
    show_time("  in time", OLS(), X, signal + noise, times=position)


def zipped(table, path):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("table.csv", table.to_csv(index=False))


def csv(**options):
    return partial(pd.DataFrame.to_csv, index=False, **options)


WRITERS = {
    "CSV": csv(),
    "CSV, decimal commas": csv(sep=";", decimal=","),
    "CSV, UTF-16": csv(encoding="utf-16"),
    "CSV with a footnote": lambda t, path: path.write_text(f"{csv()(t)}Source: a survey\n"),
    "spaced text": csv(sep=" "),
    **{name: csv(compression=name) for name in ("gzip", "bz2", "xz")},
    "zip": zipped,
    "Parquet": pd.DataFrame.to_parquet,
    "Parquet folder": partial(pd.DataFrame.to_parquet, partition_cols="colour"),
    "Feather": pd.DataFrame.to_feather,
    "Stata": partial(pd.DataFrame.to_stata, write_index=False),
    "JSON Lines": partial(pd.DataFrame.to_json, orient="records", lines=True),
}
WORKBOOKS = {
    "xlsx": partial(pd.DataFrame.to_excel, index=False, engine="openpyxl"),
    "ods": partial(pd.DataFrame.to_excel, index=False, engine="odf"),
}


def files():
    def results_at(writers, n_rows):
        for name, write in writers.items():
            with tempfile.TemporaryDirectory() as scratch:
                write(mixed(n_rows), path := Path(scratch, f"table.{name.split()[0]}"))
                data = DataSettings(path=str(path), target="y")
                yield name, *measure(partial(clean_table, data, CleanSettings(), SplitSettings()))

    show("Reading and cleaning", (20_000, 200_000), partial(results_at, WRITERS))
    show("Workbooks", (2_000, 20_000), partial(results_at, WORKBOOKS))


def commands():
    def results_at(n_rows):
        with tempfile.TemporaryDirectory() as scratch:
            folder, file = Path(scratch, "project"), Path(scratch, "table.csv")
            mixed(n_rows).to_csv(file, index=False)

            def timed(name, *words, cwd=folder):
                return name, *run(*words, cwd=cwd, PYTHONPATH=str(Path.cwd()))[:2]

            options = ("--data", file, "--target", "y")
            yield timed("init", "nearline", "init", folder, *options, cwd=scratch)
            yield timed("dvc repro (ols, knn, hybrid)", "dvc", "repro")
            subprocess.run("git add -A && git commit -qm run", shell=True, cwd=folder, check=True)
            for model in ("ols", "knn", "hybrid"):
                yield timed(f"predict {model}", "nearline", "predict", model, file)
                yield timed("  with --explain", "nearline", "predict", model, file, "--explain")
            yield timed("gate, same folds", "nearline", "gate", "HEAD")
            yield timed("compare", "nearline", "compare", "HEAD")
            yield timed("upgrade", "nearline", "upgrade")

            params = YAML().load(folder / "params.yaml")
            params["split"]["seed"] = 1
            YAML().dump(params, folder / "params.yaml")
            timed("", "dvc", "repro")
            yield timed("gate, another seed", "nearline", "gate", "HEAD")
            mixed(n_rows // 10).to_csv(
                folder / params["data"]["path"], mode="a", header=False, index=False
            )
            timed("", "dvc", "repro")
            yield timed("gate, more rows", "nearline", "gate", "HEAD")

    show("Commands (peak of the whole process)", (5_000, 50_000), results_at)


def cluster():
    local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]

    def start(*words):
        command = [sys.executable, "-m", "dask", *words, *local]
        return subprocess.Popen(command, stderr=subprocess.DEVNULL)

    def results_at(n_rows):
        X = np.random.default_rng(0).normal(size=(n_rows, 20))
        yield "KNN, fit and predict", *measure(lambda: KNN().fit(X, X[:, 0]).predict(X))

    show("Two threads", (150, 100_000), results_at)
    with tempfile.TemporaryDirectory() as scratch:
        file = Path(scratch, "scheduler.json")
        processes = [start("scheduler", "--port", "0", "--scheduler-file", file)]
        try:
            worker = ["worker", "--scheduler-file", file, "--nthreads", "1", "--no-nanny"]
            processes += [start(*worker), start(*worker)]
            time.sleep(8)
            os.environ["NEARLINE_SCHEDULER"] = json.loads(file.read_text())["address"]
            show("Two Dask workers", (150, 100_000), results_at)
        finally:
            for process in processes:
                process.kill()


if __name__ == "__main__":
    # Commands go first, since a child's peak memory starts from its parent's.
    for part in (commands, fits, extremes, files, cluster):
        if part.__name__ in (sys.argv[1:] or [part.__name__]):
            part()
