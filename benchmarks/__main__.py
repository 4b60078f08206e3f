"""Runs every contender in a process of its own, checks that answers agree, and prints ratios.

`python -m benchmarks WORD ...` runs only the cases whose name holds one of the words.
"""

import json
import math
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.cases import CASES
from nearline.words.formats import text_table

PIPELINE_RUNS = 5


def environment():
    # Forced BLAS kernels and missing bytecode would slow some contenders more than others.
    distorting = ("PYTHONDONTWRITEBYTECODE", "OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE")
    inherited = {key: value for key, value in os.environ.items() if key not in distorting}
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    return {**inherited, "PATH": path, "NEARLINE_OFFLINE": "1"}


def run(*arguments, cwd=None):
    """A Python process's output, seconds, and the peak MB of it or its largest child."""
    start = time.perf_counter()
    command = [sys.executable, "-m", *map(str, arguments)]
    with subprocess.Popen(command, cwd=cwd, env=environment(), stdout=subprocess.PIPE) as process:
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"failed: {' '.join(command)}")
    kilobytes = usage.ru_maxrss / (1024 if sys.platform == "darwin" else 1)
    return output, time.perf_counter() - start, kilobytes / 1000


def time_library(name, case):
    for contender in case["contenders"]:
        output, _, memory = run("benchmarks.libraries", name, contender)
        seconds, answer = json.loads(output)
        yield contender, seconds, memory, answer


def time_pipeline(name, case):
    with tempfile.TemporaryDirectory() as scratch:
        run("benchmarks.projects", case["table"], scratch)
        folders = {contender: Path(scratch, contender) for contender in case["contenders"]}
        runs = {contender: [] for contender in folders}
        for _ in range(1 + PIPELINE_RUNS):  # alternating, after one run that fills the caches
            for contender, folder in folders.items():
                runs[contender].append(run("dvc", "repro", "-f", cwd=folder)[1:])
        for contender, folder in folders.items():
            scores = json.loads((folder / "metrics/metrics.json").read_text())
            answer = [
                scores[model]["train"]["rmse"] for model in ("line", "ols") if model in scores
            ]
            yield contender, *sorted(runs[contender][1:])[PIPELINE_RUNS // 2], answer


def main():
    for name, case in CASES.items():
        if sys.argv[1:] and not any(word in name for word in sys.argv[1:]):
            continue
        results = list((time_pipeline if "table" in case else time_library)(name, case))
        _, our_seconds, _, ours = results[0]
        rows = [[name, "seconds", "peak MB", "ratio", "agrees"]]
        for contender, seconds, memory, answer in results:
            pairs = zip(answer, ours, strict=True)
            same = [math.isclose(a, b, rel_tol=1e-6, abs_tol=1e-9) for a, b in pairs]
            share = sum(same) / len(same)
            if share < 0.99:  # a float32 peer may misorder a rare near-tie
                sys.exit(f"{name}: {contender} agrees on only {share:.1%} of the answers")
            ratio = f"{seconds / our_seconds:.1f}x"
            rows.append(
                [f"  {contender}", f"{seconds:.3f}", f"{memory:.0f}", ratio, f"{share:.1%}"]
            )
        print(text_table(rows), end="\n\n", flush=True)


main()
