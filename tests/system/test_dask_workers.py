"""A real `dask scheduler` and `dask worker` processes, on loopback."""

import json
import shutil
import socket
import subprocess
import time

import distributed
import numpy as np
import pytest

from nearline import KNN, NearlineError
from nearline.system import dask_workers as seam
from tests.support import ROOT, environment


class Dask:
    def __init__(self, folder):
        self.folder, self.processes = folder, []
        file = folder / "scheduler.json"
        self.start("scheduler", "--port", "0", "--scheduler-file", file)
        wait_until(lambda: file.exists() and file.read_text().rstrip().endswith("}"))
        self.address = json.loads(file.read_text())["address"]
        self.client = distributed.Client(self.address, set_as_default=False)

    def start(self, *arguments, code=ROOT):
        local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        env = environment(PYTHONPATH=str(code), DASK_TEMPORARY_DIRECTORY=str(self.folder))
        self.processes.append(
            subprocess.Popen(
                ["dask", *arguments, *local], cwd=code, env=env, stderr=subprocess.DEVNULL
            )
        )

    def add_workers(self, count, code=ROOT):
        for _ in range(count):
            self.start("worker", self.address, "--nthreads", "1", "--no-nanny", code=code)
        self.client.wait_for_workers(count, timeout=60)

    def blocks_done(self):
        return list(self.client.run(lambda dask_worker: dask_worker.state.executed_count).values())


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@pytest.fixture
def dask(tmp_path):
    dask = Dask(tmp_path)
    yield dask
    dask.client.close()
    for process in dask.processes:
        process.kill()
        process.wait()


def test_results_equal_the_local_run_s_even_when_a_worker_dies(dask, project, rng, monkeypatch):
    dask.add_workers(2)
    project.set(split__repeats=1)
    project.dvc("repro", "fit@knn")
    local = [path.read_bytes() for path in sorted((project / "models/knn").iterdir())]
    project.dvc("repro", "--force", "--single-item", "fit@knn", NEARLINE_SCHEDULER=dask.address)
    assert [path.read_bytes() for path in sorted((project / "models/knn").iterdir())] == local
    before = dask.blocks_done()
    assert sum(before) == 18  # six fits: the rows, choosing k, and predicting

    X, y = rng.normal(size=(20_000, 20)), rng.normal(size=20_000)
    expected = KNN().fit(X, y).predict(X)
    monkeypatch.setenv("NEARLINE_SCHEDULER", dask.address)
    send, sent = seam.Cluster._send, []
    monkeypatch.setattr(seam.Cluster, "_send", lambda *both: sent.append(1) or send(*both))

    gather, victim = seam.Cluster._gather, dask.processes[1]

    def kill_one_once_both_have_worked(cluster, futures):
        if victim.poll() is None:
            wait_until(lambda: (np.subtract(dask.blocks_done(), before) >= 3).all())
            victim.kill()
            victim.wait()
        return gather(cluster, futures)

    monkeypatch.setattr(seam.Cluster, "_gather", kill_one_once_both_have_worked)
    found = KNN().fit(X, y).predict(X)
    assert victim.returncode is not None
    assert (found == expected).all()
    assert len(sent) == 1


def test_a_cluster_that_cannot_do_the_work_gives_a_clear_error(dask, tmp_path, monkeypatch):
    def fit_on(address, patience):
        monkeypatch.setattr(seam, "PATIENCE_SECONDS", patience)
        monkeypatch.setenv("NEARLINE_SCHEDULER", address)
        KNN().fit([1, 2, 3], [1, 2, 4])

    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        with pytest.raises(NearlineError, match="no Dask scheduler answers"):
            fit_on(f"tcp://127.0.0.1:{unused.getsockname()[1]}", patience=1)
    with pytest.raises(NearlineError, match="has no workers"):
        fit_on(dask.address, patience=5)

    shutil.copytree(ROOT / "nearline", tmp_path / "other/nearline")
    with (tmp_path / "other/nearline/maths/neighbours/averaging.py").open("a") as file:
        file.write("_CELLS = 2**10\n")
    dask.add_workers(1, code=tmp_path / "other")
    with pytest.raises(NearlineError, match="run other nearline code"):
        fit_on(dask.address, patience=60)
