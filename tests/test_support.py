import os

from tests.support import Project


def test_a_process_that_outlives_its_command_is_stopped_and_not_waited_for(tmp_path):
    os.mkfifo(tmp_path / "held")
    held = os.open(tmp_path / "held", os.O_RDONLY | os.O_NONBLOCK)
    # `set -m` gives the process a group of its own, as DVC's queue workers have.
    done = Project(tmp_path).run("bash", "-c", "set -m; exec 3>held; sleep 600 & echo started")
    assert done.stdout == "started\n"
    os.set_blocking(held, True)
    assert os.read(held, 1) == b""  # which needs every writer to be gone
