"""Refusing an output file whose loss would hurt."""

from pathlib import Path

from nearline.errors import NearlineError
from nearline.project.dvc_files import dependency_hashes, output_hashes

_PROJECT_PATHS = (
    *("params.yaml", "dvc.yaml", "dvc.lock", "gate-accepted.json", "requirements.txt"),
    *("Makefile", "README.md", ".gitignore", ".gitattributes", ".dvcignore"),
    *(".git", ".dvc", ".github", "stages", "vendor", "nearline"),
    *("models", "data/raw", "data/clean"),
)
_OTHER_FORMATS = (".xlsx", ".xls", ".ods", ".parquet", ".feather", ".gz", ".zip", ".npz")


def check_destination(out: Path, inputs: list[Path]) -> None:
    if out.suffix.lower() in _OTHER_FORMATS:
        raise NearlineError(f"-o {out}: predictions are written as CSV. Use the ending .csv.")
    if out.is_dir():
        raise NearlineError(f"-o {out} is a folder. Name a file in it.")
    if not out.is_file():
        return
    if any(path.exists() and out.samefile(path) for path in inputs):
        raise NearlineError(f"-o {out} would overwrite the input. Choose another file.")
    if _belongs_to_a_project(out.resolve()):
        raise NearlineError(f"-o {out} would overwrite a file of the project. Choose another.")


def _belongs_to_a_project(path: Path) -> bool:
    if path.suffix == ".dvc" or any(Path(f"{one}.dvc").is_file() for one in (path, *path.parents)):
        return True
    project = next((folder for folder in path.parents if (folder / "dvc.yaml").is_file()), None)
    if project is None:
        return False
    return any(path.is_relative_to(project / name) for name in _own_paths(project))


def _own_paths(project: Path) -> list[str]:
    """With the table and every other file that a stage reads or writes."""
    lock = project / "dvc.lock"
    text = lock.read_text("utf-8") if lock.is_file() else ""
    return [*_PROJECT_PATHS, *dependency_hashes(text), *output_hashes(text)]
