"""Running git and dvc."""

import os
import subprocess
import sys
from pathlib import Path

from nearline.errors import NearlineError


def git(*arguments: str, cwd: Path | None = None) -> str | None:
    """What git prints, or None when it fails."""
    try:
        done = subprocess.run(["git", *arguments], cwd=cwd, capture_output=True, check=False)
    except FileNotFoundError:
        raise NearlineError("git is not on PATH. Install it and try again.") from None
    return done.stdout.decode(errors="replace").strip() if done.returncode == 0 else None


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
