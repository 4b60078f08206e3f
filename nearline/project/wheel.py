"""Packing the running nearline as a wheel, with no network and the same bytes every time."""

import contextlib
import shutil
import tempfile
import tomllib
from pathlib import Path

from hatchling.build import build_wheel

from nearline.project.pin import CARRIED, PACKAGE


def pack_running_nearline(folder: Path) -> Path:
    """Build the wheel in `folder`, alike from a checkout and from an installed nearline."""
    folder = folder.resolve()
    with tempfile.TemporaryDirectory() as source:
        for name, original in _source_files().items():
            copy = Path(source, name)
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(original, copy)  # without its mode, which the wheel would record
        with contextlib.chdir(source):
            return folder / build_wheel(str(folder))


def _source_files() -> dict[Path, Path]:
    """The files that the build reads: where each stands in a checkout, and where it is now."""
    carried = PACKAGE.parent / CARRIED
    checkout = carried if carried.is_dir() else PACKAGE.parent
    settings = tomllib.loads((checkout / "pyproject.toml").read_text("utf-8"))
    beside_package = settings["tool"]["hatch"]["build"]["targets"]["wheel"]["force-include"]
    package = {
        path.relative_to(PACKAGE.parent): path
        for path in PACKAGE.rglob("*")
        if path.is_file() and "__pycache__" not in path.parts and carried not in path.parents
    }
    return package | {Path(name): checkout / name for name in beside_package}
