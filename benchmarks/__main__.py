"""Runs every contender in a process of its own, checks that answers agree, and prints ratios.

`python -m benchmarks WORD ...` runs only the cases whose name holds one of the words.
"""

import json
import sys

import numpy as np

from benchmarks import linear, neighbours, pipelines
from benchmarks.processes import run
from nearline.words.formats import text_table

LEAST_AGREEMENT = 0.99  # a float32 peer may misorder a rare near-tie
# Releases fill blanks differently, so their errors differ a little.
PIPELINE_TOLERANCE = {"peer": 1e-6, "0.1.0": 1e-2}


def time_libraries(module, name):
    for contender in module.CASES[name].contenders:
        timed = run("benchmarks.case", module.__name__, name, contender)
        seconds, answer = json.loads(timed.output)
        yield contender, timed._replace(seconds=seconds), answer


def show(name, results, tolerance_of):
    _, ours, our_answer = results[0]
    rows = [[name, "seconds", "peak MB", "ratio", "agrees"]]
    for contender, timed, answer in results:
        share = np.isclose(answer, our_answer, rtol=tolerance_of(contender), atol=1e-9).mean()
        if share < LEAST_AGREEMENT:
            sys.exit(f"{name}: {contender} agrees on only {share:.1%} of the answers")
        figures = f"{timed.seconds:.3f}", f"{timed.megabytes:.0f}"
        rows.append([contender, *figures, f"{timed.seconds / ours.seconds:.1f}x", f"{share:.1%}"])
    print(text_table(rows), end="\n\n", flush=True)


def main(words):
    for module in (pipelines, linear, neighbours):
        for name, case in module.CASES.items():
            if words and not any(word in name for word in words):
                continue
            if module is pipelines:
                results = list(pipelines.time_pipeline(case))
                show(name, results, lambda contender: PIPELINE_TOLERANCE.get(contender, 0))
            else:
                show(name, list(time_libraries(module, name)), lambda _, case=case: case.tolerance)


main(sys.argv[1:])
