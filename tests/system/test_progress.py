import os
import pty
import select
import signal
import subprocess
import sys

from tests.support import ROOT, Project, environment

LONG_WORK = """
import numpy as np
from nearline import KNN
from nearline.errors import run_and_exit
X = np.random.default_rng(0).normal(size=(300_000, 30))
run_and_exit(lambda: KNN(k=5).fit(X, X[:, 0]).predict(X))
"""


def test_long_work_shows_progress_and_stops_on_ctrl_c():
    screen, terminal = pty.openpty()
    command, seen = [sys.executable, "-c", LONG_WORK], b""
    with subprocess.Popen(command, cwd=ROOT, env=environment(), stderr=terminal) as process:
        try:
            while b"%" not in seen:
                assert select.select([screen], [], [], 30)[0]
                seen += os.read(screen, 4096)
            process.send_signal(signal.SIGINT)
            assert process.wait(20) == 130
        finally:
            process.kill()
    assert os.read(screen, 4096).rstrip().endswith(b"interrupted")


def test_help_loads_no_heavy_library():
    done = Project(ROOT).run("python", "-X", "importtime", "-m", "nearline", "--help")
    assert all(command in done.stdout for command in ("init", "gate", "predict", "solve"))
    assert "numpy" not in done.stderr
