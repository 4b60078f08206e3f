"""One piece of work for several libraries, and the process that times one of them on it."""

import json
import statistics
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module

import numpy as np

LEAST_RUNS = 3
LEAST_SECONDS = 2


@dataclass
class Case:
    contenders: list[str]  # nearline first
    prepare: Callable  # from a contender to its work, with the input in the form that it prefers
    answer: Callable = np.ravel  # from the work's result to numbers on which all must agree
    tolerance: float = 1e-6


def main(module, name, contender):
    case = import_module(module).CASES[name]
    work = case.prepare(contender)
    result, seconds = work(), []  # the first call loads libraries
    while len(seconds) < LEAST_RUNS or sum(seconds) < LEAST_SECONDS:
        start = time.perf_counter()
        work()
        seconds.append(time.perf_counter() - start)
    print(json.dumps([statistics.median(seconds), np.ravel(case.answer(result)).tolist()]))


if __name__ == "__main__":
    main(*sys.argv[1:])
