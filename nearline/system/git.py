"""Running git and dvc."""

import io
import logging
import os
import re
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from nearline.errors import NearlineError


def git(*arguments: str, cwd: Path | None = None) -> str | None:
    """What git prints, or None when it fails."""
    done = _run_git(arguments, cwd)
    return done.stdout.decode(errors="replace").strip() if done.returncode == 0 else None


def commit_of(revision: str) -> str | None:
    return git("rev-parse", "--verify", "--quiet", "--end-of-options", f"{revision}^{{commit}}")


def read_blobs(names: list[str]) -> list[bytes | None]:
    """The content of each REVISION:PATH, or None if there is no such file, from one process."""
    requests = "".join(f"{name}\n" for name in names).encode()
    answers = io.BytesIO(_run_git(("cat-file", "--batch"), stdin=requests).stdout)
    return [_next_blob(answers) for _ in names]


def _next_blob(answers: io.BytesIO) -> bytes | None:
    header = re.fullmatch(rb"[0-9a-f]+ (?P<type>\w+) (?P<size>\d+)\n", answers.readline())
    if header is None:
        return None
    content = answers.read(int(header["size"]))
    answers.readline()
    return content if header["type"] == b"blob" else None


def _run_git(
    arguments: tuple[str, ...], cwd: Path | None = None, stdin: bytes | None = None
) -> subprocess.CompletedProcess[bytes]:
    try:
        return subprocess.run(
            ["git", *arguments], cwd=cwd, input=stdin, capture_output=True, check=False
        )
    except FileNotFoundError:
        raise NearlineError("git is not on PATH. Install it and try again.") from None


def dvc(*arguments: str, cwd: Path | None = None) -> str:
    """What dvc prints. Its stages run on this interpreter, whether or not it is activated."""
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ.get("PATH", "")])
    done = subprocess.run(
        [sys.executable, "-m", "dvc", *arguments],
        cwd=cwd,
        env={**os.environ, "PATH": path, "DVC_NO_ANALYTICS": "1"},
        capture_output=True,
        check=False,
    )
    if done.returncode:
        complaint = done.stderr.decode(errors="replace").strip()
        raise NearlineError(f"`dvc {' '.join(arguments)}` failed. Fix this first:\n{complaint}")
    return done.stdout.decode(errors="replace")


@contextmanager
def dvc_repository() -> Iterator[Any]:
    """The project, through DVC's Python interface, which would otherwise log to our output."""
    from dvc.exceptions import DvcException
    from dvc.repo import Repo

    logging.disable(logging.WARNING)
    try:
        with Repo() as repository:
            yield repository
    except DvcException as error:
        raise NearlineError(f"DVC failed. Fix this first:\n{error}") from None
    finally:
        logging.disable(logging.NOTSET)
