"""Timing a Python process."""

import os
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

# Forced BLAS kernels and missing bytecode would slow some contenders more than others.
_DISTORTING = ("PYTHONDONTWRITEBYTECODE", "OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE", "PYTHONPATH")


class Timed(NamedTuple):
    seconds: float
    megabytes: float  # at the peak, of the process or its largest child
    output: bytes


def environment():
    inherited = {key: value for key, value in os.environ.items() if key not in _DISTORTING}
    if kernel := os.environ.get("BENCHMARK_KERNEL"):
        inherited["OPENBLAS_CORETYPE"] = kernel
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    return {**inherited, "PATH": path, "NEARLINE_OFFLINE": "1"}


def run(*arguments, cwd=None, **variables):
    """Run `python -m` with these arguments."""
    command, start = [sys.executable, "-m", *map(str, arguments)], time.perf_counter()
    options = {"cwd": cwd, "env": environment() | variables, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, **options) as process:
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"failed: {' '.join(command)}")
    kilobytes = usage.ru_maxrss / (1024 if sys.platform == "darwin" else 1)
    return Timed(time.perf_counter() - start, kilobytes / 1000, output)
