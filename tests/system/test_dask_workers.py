"""A real `dask scheduler` and `dask worker` processes, on loopback."""

import json
import os
import shutil
import socket
import subprocess
import time
from contextlib import contextmanager

import distributed
import numpy as np
import pytest

from nearline import KNN, NearlineError
from nearline.system import dask_workers as seam
from tests.maths.neighbours.reference import mixed_table
from tests.support import ROOT, environment, predict, saved


class Dask:
    def __init__(self, folder, code):
        self.folder, self.code, self.processes = folder, code, []
        file = folder / "scheduler.json"
        self.start("scheduler", "--port", "0", "--scheduler-file", file)
        wait_until(lambda: file.exists() and file.read_text().rstrip().endswith("}"))
        self.address = json.loads(file.read_text())["address"]
        self.client = distributed.Client(self.address, set_as_default=False)

    def start(self, *arguments):
        """Outside any project, as an installed nearline is found."""
        local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        env = environment(PYTHONPATH=str(self.code), DASK_TEMPORARY_DIRECTORY=str(self.folder))
        self.processes.append(
            subprocess.Popen(
                ["dask", *arguments, *local], cwd=self.folder, env=env, stderr=subprocess.DEVNULL
            )
        )

    def add_workers(self, count):
        for _ in range(count):
            self.start("worker", self.address, "--nthreads", "1", "--no-nanny")
        self.client.wait_for_workers(count, timeout=60)

    def blocks_done(self):
        return list(self.client.run(lambda dask_worker: dask_worker.state.executed_count).values())


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@contextmanager
def cluster(folder, code=ROOT):
    dask = Dask(folder, code)
    try:
        yield dask
    finally:
        dask.client.close()
        for process in dask.processes:
            process.kill()
            process.wait()


@pytest.fixture(scope="module")
def dask(tmp_path_factory):
    with cluster(tmp_path_factory.mktemp("dask")) as dask:
        dask.add_workers(2)
        yield dask


@pytest.mark.parametrize("n_numbers", [2, 12])
def test_a_saved_model_and_its_predictions_have_the_same_bytes(
    dask, rng, tmp_path, monkeypatch, n_numbers
):
    table = mixed_table(rng, 2500, n_numbers, [3, 80]).assign(y=rng.normal(size=2500))

    def results():
        path = saved(tmp_path, table, {"kind": "knn", "weights": "distance"})
        rows, _ = predict(tmp_path, path, table[:600].to_csv(index=False), "--explain")
        return path.read_bytes(), rows.to_csv()

    local, before = results(), dask.blocks_done()
    monkeypatch.setenv("NEARLINE_SCHEDULER", dask.address)
    assert results() == local
    assert sum(dask.blocks_done()) > sum(before)


def test_the_death_of_a_worker_changes_nothing(dask, rng, monkeypatch):
    X, y = rng.normal(size=(20_000, 20)), rng.normal(size=20_000)
    expected, before = KNN().fit(X, y).predict(X), dask.blocks_done()
    monkeypatch.setenv("NEARLINE_SCHEDULER", dask.address)
    send, sent = seam.Cluster._send, []
    monkeypatch.setattr(seam.Cluster, "_send", lambda *both: sent.append(1) or send(*both))

    gather, killed = seam.Cluster._gather, []

    def kill_the_busier_worker(cluster, futures):
        if not killed:
            wait_until(lambda: sum(dask.blocks_done()) >= sum(before) + 2)  # the rows, and a block
            busier = np.subtract(dask.blocks_done(), before).argmax()
            pid = list(dask.client.run(os.getpid).values())[busier]
            killed.extend(process for process in dask.processes if process.pid == pid)
            killed[0].kill()
            killed[0].wait()
        return gather(cluster, futures)

    monkeypatch.setattr(seam.Cluster, "_gather", kill_the_busier_worker)
    found = KNN().fit(X, y).predict(X)
    assert len(killed) == 1
    assert (found == expected).all()
    assert len(sent) == 1


def test_a_cluster_that_cannot_do_the_work_gives_a_clear_error(tmp_path, monkeypatch):
    def fit_on(address, patience):
        monkeypatch.setattr(seam, "PATIENCE_SECONDS", patience)
        monkeypatch.setenv("NEARLINE_SCHEDULER", address)
        KNN().fit([1, 2, 3], [1, 2, 4])

    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        with pytest.raises(NearlineError, match="no Dask scheduler answers"):
            fit_on(f"tcp://127.0.0.1:{unused.getsockname()[1]}", patience=1)

    shutil.copytree(ROOT / "nearline", tmp_path / "other/nearline")
    with (tmp_path / "other/nearline/maths/neighbours/averaging.py").open("a") as file:
        file.write("CHANGED = True\n")
    with cluster(tmp_path, code=tmp_path / "other") as dask:
        with pytest.raises(NearlineError, match="has no workers"):
            fit_on(dask.address, patience=3)
        dask.add_workers(1)
        with pytest.raises(NearlineError, match=r"other nearline code: .*tcp://.*the scheduler"):
            fit_on(dask.address, patience=60)
