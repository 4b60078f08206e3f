"""The table that a new project is made for, and where the project keeps it."""

import filecmp
import os
import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote, urlsplit

from nearline.download.fetch import fetch
from nearline.download.transfer import public_url
from nearline.errors import NearlineError
from nearline.settings.params import DownloadSettings
from nearline.system.files import digest_of


@dataclass
class Table:
    original: Path  # a file, or a folder of Parquet files
    path: str  # in the project
    download: DownloadSettings | None = None  # None puts the table under `dvc add`

    @property
    def pointer(self) -> str:
        return f"{self.path}.dvc"

    def obstacles(self, folder: Path) -> list[str]:
        """What the project's folder holds where the table belongs, unless that is the table."""
        place = folder / self.path
        if place.exists() and (
            place.samefile(self.original) or filecmp.cmp(place, self.original, shallow=False)
        ):
            return []
        return [name for name in (self.path, self.pointer) if os.path.lexists(folder / name)]

    def copy_into(self, folder: Path) -> None:
        place = folder / self.path
        if place.exists():
            return
        place.parent.mkdir(parents=True, exist_ok=True)
        if not self.original.is_dir():
            shutil.copyfile(self.original, place)
        elif place.resolve().is_relative_to(self.original.resolve()):
            raise NearlineError(f"{folder} is inside the table's folder. Choose another.")
        else:
            shutil.copytree(self.original, place)

    def rule_to_ignore_original(self, folder: Path) -> str:
        """A line for .gitignore, if the original stands in the project's folder."""
        original, folder = self.original.resolve(), folder.resolve()
        if not original.is_relative_to(folder) or original == folder / self.path:
            return ""
        literal = re.sub(r"[\\*?\[ ]", r"\\\g<0>", original.relative_to(folder).as_posix())
        return f"/{literal}\n"


@contextmanager
def obtain(file_or_url: str) -> Iterator[Table]:
    """A download lasts as long as the block."""
    if not file_or_url.lower().startswith(("http://", "https://")):
        yield Table(Path(file_or_url), _path_in_project(Path(file_or_url).absolute().name))
        return
    url = file_or_url
    path = _path_in_project(Path(unquote(urlsplit(public_url(url)).path)).name)
    with tempfile.TemporaryDirectory() as scratch:
        file = Path(scratch, Path(path).name)
        fetch(DownloadSettings(url, str(file)), "--data")
        if public_url(url) == url:
            yield Table(file, path, DownloadSettings(url, path, digest_of(file)))
        else:  # the rest of the URL may be a secret, which git must not see
            yield Table(file, path)


def _path_in_project(name: str) -> str:
    """DVC and git give a meaning to several characters that a file's name may hold."""
    plain = "".join(letter if letter.isalnum() or letter in "._-" else "_" for letter in name)
    return f"data/raw/{plain.strip('.') or 'table'}"
