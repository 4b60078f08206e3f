"""The nearline that a project pins: one wheel, which requirements.txt names by path."""

import re
import zipfile
import zlib
from pathlib import Path

from nearline import __version__
from nearline.errors import NearlineError

PACKAGE = Path(__file__).parents[1]
VENDOR = "vendor"
REQUIREMENTS = Path("requirements.txt")
# A wheel carries here the files that stand beside the package in a checkout (see pyproject.toml).
CARRIED = "nearline/checkout/"


def pinned_wheel(requirements: str) -> Path | None:
    """None in a checkout, and in a project from 0.1.0: both hold the code itself."""
    found = re.search(rf"^\./({VENDOR}/nearline-\S+\.whl)", requirements, re.MULTILINE)
    return Path(found[1]) if found else None


def project_wheel() -> Path | None:
    """The pin of the project in the working folder."""
    if not REQUIREMENTS.is_file():
        return None
    return pinned_wheel(REQUIREMENTS.read_text("utf-8", "replace"))


def version_of(wheel: Path) -> str:
    return wheel.name.split("-")[1]


def open_wheel(wheel: Path) -> zipfile.ZipFile:
    try:
        return zipfile.ZipFile(wheel)
    except (FileNotFoundError, zipfile.BadZipFile):
        raise NearlineError(
            f"{wheel}, which {REQUIREMENTS} names, is missing or damaged. Restore it from git."
        ) from None


def require_pinned_nearline() -> None:
    """dvc.lock will say that the pinned wheel gave the results, so no other code may give them."""
    wheel = project_wheel()
    if wheel is None or _is_running(wheel):
        return
    running = "another build of it" if version_of(wheel) == __version__ else __version__
    raise NearlineError(
        f"this project pins nearline {version_of(wheel)}, but {running} is running.\n"
        "To use the pinned one, run `make` and `. .venv/bin/activate`, or install it here:\n"
        f"  python -m pip install --force-reinstall --no-deps {wheel}\n"
        "To move the project to the running one, run `nearline upgrade`."
    )


def _is_running(wheel: Path) -> bool:
    """By content, since the commits between two releases all carry one version number."""
    with open_wheel(wheel) as archive:
        checksums = {
            PACKAGE.parent / member.filename: member.CRC
            for member in archive.infolist()
            if member.filename.startswith("nearline/") and not member.filename.startswith(CARRIED)
        }
    return version_of(wheel) == __version__ and all(
        path.is_file() and zlib.crc32(path.read_bytes()) == checksum
        for path, checksum in checksums.items()
    )
