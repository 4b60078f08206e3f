"""Times the other features through each interface, on kinds of input that the goals do not cover.

Run as `python -m benchmarks.survey [python] [files] [commands] [scaling] [cluster]`.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
import tracemalloc
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.linear_model import LinearRegression, RidgeCV
from sklearn.neighbors import KNeighborsRegressor

from nearline import KNN, OLS, Ridge
from nearline.cleaning.clean import clean_table
from nearline.settings.params import CleanSettings, DataSettings, SplitSettings

RNG = np.random.default_rng(1)


def seconds(work, runs=3):
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return float(np.median(times))


def show(name, ours, peer=None, runs=3):
    beside = f"{seconds(peer, runs):8.3f} s peer" if peer else ""
    print(f"{name:<52}{seconds(ours, runs):8.3f} s{beside}", flush=True)


def numbers(kind, n, p):
    X = RNG.normal(size=(n, p))
    if kind == "correlated":
        return 50 + X / 3 + RNG.normal(size=(n, 1))
    if kind == "clustered":
        return X + 30 * RNG.normal(size=(100, p))[RNG.integers(0, 100, n)]
    if kind == "aliased":
        return np.c_[X[:, 1:], X[:, 1] + X[:, 2]]
    if kind == "near-collinear":
        return np.c_[X[:, 1:], X[:, 1] + 1e-8 * X[:, 0]]
    return RNG.integers(0, 3, (n, p)).astype(float)


def mixed(n):
    table = pd.DataFrame(numbers("correlated", n, 8).round(3)).add_prefix("x")
    for name, levels in (("colour", 5), ("town", 30)):
        table[name] = RNG.choice([f"{name} {chr(65 + i)}" for i in range(levels)], n)
    return table.assign(y=(table.x0 + RNG.normal(size=n)).round(3))


def python():
    def pair(name, ours, peer, X, y):
        show(
            name,
            lambda: ours.fit(X, y).predict(X[:10_000]),
            lambda: peer.fit(X, y).predict(X[:10_000]),
        )

    for kind in ("correlated", "discrete", "aliased", "near-collinear"):
        X = numbers(kind, 500_000, 30)
        y = X[:, :5].sum(axis=1) + RNG.normal(size=len(X))
        pair(f"OLS 500,000 x 30, {kind}", OLS(), LinearRegression(), X, y)
    pair("OLS 150 x 4", OLS(), LinearRegression(), X[:150, :4], y[:150])
    pair("OLS 20,000 x 29", OLS(), LinearRegression(), X[:20_000, :29], y[:20_000])
    pair("Ridge 500,000 x 30, auto", Ridge(), RidgeCV(np.logspace(-3, 7, 44)), X, y)
    for metric in ("euclidean", "manhattan"):
        for kind in ("correlated", "clustered", "discrete"):
            X, peer = numbers(kind, 50_000, 16), KNeighborsRegressor(10, metric=metric, n_jobs=-1)
            ours = KNN(k=10, scale=False, metric=metric)
            pair(f"KNN 50,000 x 16, {kind}, {metric}", ours, peer, X, y[:50_000])
    X = numbers("correlated", 50, 6)[RNG.integers(0, 50, 200_000)]
    show(
        "KNN 200,000 rows on 50 points, auto, predict all",
        lambda: KNN().fit(X, y[:200_000]).predict(X),
    )

    table = mixed(500_000)
    y, labels = table.pop("y"), table.town.to_numpy()
    model = OLS().fit(table, y)
    show(
        "OLS DataFrame 500,000 with categories",
        lambda: OLS().fit(table, y),
        lambda: LinearRegression().fit(pd.get_dummies(table, drop_first=True), y),
    )
    show("  with HC3", lambda: OLS(standard_errors="hc3").fit(table, y))
    show("  with clustered errors", lambda: OLS().fit(table, y, groups=labels))
    show("  diagnostics", lambda: model.diagnostics(table, y))
    show("  prediction intervals", lambda: model.predict(table, interval="prediction"))
    show("  30 classes", lambda: OLS().fit(table.drop(columns="town"), labels))
    part = table[:30_000].drop(columns="town")
    show("KNN DataFrame 30,000, 30 classes, auto", lambda: KNN().fit(part, labels[:30_000]))
    show("  by 30 groups", lambda: KNN().fit(part, y[:30_000], groups=labels[:30_000]))


def files():
    table, plain = mixed(500_000), {"index": False}
    dated = table.assign(when=pd.date_range("2020-01-01", periods=len(table), freq="min"))
    writers = {
        "CSV": lambda path: table.to_csv(path, **plain),
        "CSV with times": lambda path: dated.to_csv(path, **plain),
        "CSV, decimal commas": lambda path: table.to_csv(path, sep=";", decimal=",", **plain),
        "CSV, gzipped": lambda path: table.to_csv(path, compression="gzip", **plain),
        "CSV, UTF-16": lambda path: table.to_csv(path, encoding="utf-16", **plain),
        "CSV with a footnote": lambda path: path.write_text(table.to_csv(**plain) + "Source: us\n"),
        "spaced text": lambda path: table.to_csv(path, sep=" ", **plain),
        "Parquet": table.to_parquet,
        "xlsx, 50,000 rows": lambda path: table[:50_000].to_excel(path, **plain),
    }
    with tempfile.TemporaryDirectory() as scratch:
        data = DataSettings(path=f"{scratch}/table.xlsx", target="y")  # the content decides
        for name, write in writers.items():
            write(Path(data.path))
            show(
                f"clean 500,000 x 11, {name}",
                lambda: clean_table(data, CleanSettings(), SplitSettings()),
            )


def commands():
    def command(folder, *words):
        options = {"cwd": folder, "check": True, "capture_output": True}
        return lambda: subprocess.run([sys.executable, "-m", *words], **options)

    with tempfile.TemporaryDirectory() as scratch:
        show("nearline --help", command(scratch, "nearline", "--help"))
        show(
            "nearline solve, 3 x 3",
            command(scratch, "nearline", "solve", "1 2 1; 3 8 1; 0 4 1", "2 12 2"),
        )
        for n in (500, 50_000):
            folder, file = Path(scratch, str(n)), f"{scratch}/{n}.csv"
            mixed(n).to_csv(file, index=False)
            init = command(scratch, "nearline", "init", folder, "--data", file, "--target", "y")
            show(f"nearline init, {n:,} rows", init, runs=1)
            show("  dvc repro (ols, ridge, knn)", command(folder, "dvc", "repro"), runs=1)
            show("  nearline gate", command(folder, "nearline", "gate"))
            for model in ("ols", "knn"):
                show(
                    f"  nearline predict {model}",
                    command(folder, "nearline", "predict", model, file),
                )


def scaling():
    for n in (1_000_000, 3_000_000, 10_000_000):
        X, y = RNG.normal(size=(n, 20)), RNG.normal(size=n)
        show(f"OLS {n:,} x 20", lambda X=X, y=y: OLS().fit(X, y))
    X = X[:100_000].copy()
    model = KNN(k=10).fit(X, y[:100_000])
    for n in (10_000, 100_000):
        tracemalloc.start()
        model.predict(X[:n])
        print(f"KNN 100,000 x 20, {n:,} queries: {tracemalloc.get_traced_memory()[1] / 1e6:.0f} MB")
        tracemalloc.stop()


def cluster():
    sizes = {n: numbers("correlated", n, 20) for n in (150, 100_000)}
    local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]

    def start(*words):
        return subprocess.Popen(
            [sys.executable, "-m", "dask", *words, *local], stderr=subprocess.DEVNULL
        )

    def run(place):
        for n, X in sizes.items():
            show(f"KNN {n:,} x 20, auto, {place}", lambda X=X: KNN().fit(X, X[:, 0]))

    run("two threads")
    with tempfile.TemporaryDirectory() as scratch:
        file = Path(scratch, "scheduler.json")
        processes = [start("scheduler", "--port", "0", "--scheduler-file", file)]
        try:
            worker = ["worker", "--scheduler-file", file, "--nthreads", "1", "--no-nanny"]
            processes += [start(*worker), start(*worker)]
            time.sleep(8)
            os.environ["NEARLINE_SCHEDULER"] = json.loads(file.read_text())["address"]
            run("two Dask workers")
        finally:
            for process in processes:
                process.kill()


if __name__ == "__main__":
    for part in (python, files, commands, scaling, cluster):
        if part.__name__ in (sys.argv[1:] or [part.__name__]):
            part()
