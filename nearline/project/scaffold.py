"""The files of a project, all of which come out of the wheel that it pins."""

import json
from pathlib import Path

from nearline.project.pin import CARRIED, VENDOR, open_wheel
from nearline.results.paths import FEATURES_SCRIPT

WORKFLOW = ".github/workflows/gate.yml"
TEMPLATES = Path(__file__).with_name("templates")
# Users add lines of their own to these, so ours are merged in and never replace the file.
RULE_LISTS = (".dvc/.gitignore", ".dvcignore", ".gitattributes", ".gitignore")


def our_files(wheel: Path, subfolder: Path) -> dict[str, str]:
    """The files that `upgrade` keeps current, for a project in this folder of its repository."""
    with open_wheel(wheel) as archive:
        files = {
            name.removeprefix(CARRIED): archive.read(name).decode()
            for name in archive.namelist()
            if name.startswith(CARRIED)
        }
        files["README.md"] = archive.read("nearline/project/templates/README.md").decode()
    del files["pyproject.toml"]  # carried only so that the wheel can be built again
    files["dvc.yaml"] = files["dvc.yaml"].replace("- nearline\n", f"- {VENDOR}\n")
    files["requirements.txt"] += (
        "# By path, because an index may hold a stranger's package of this name.\n"
        f"./{VENDOR}/{wheel.name}\n"
    )
    if subfolder.parts:
        quoted = json.dumps(subfolder.as_posix(), ensure_ascii=False)
        files[WORKFLOW] = files[WORKFLOW].replace("PROJECT: .", f"PROJECT: {quoted}")
    return files


def starter_files() -> dict[str, str]:
    """The files, besides params.yaml, that are the user's from the start.

    They are not taken from the checkout, where they may be set up for somebody's table.
    """
    return {
        ".dvc/config": "[core]\n    analytics = false\n    check_update = false\n",
        FEATURES_SCRIPT.as_posix(): (TEMPLATES / "features.py").read_text("utf-8"),
    }
