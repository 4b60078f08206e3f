"""Where a project stands in its git repository."""

import os
import shlex
from pathlib import Path

from nearline.project.scaffold import WORKFLOW
from nearline.system.git import git


def enclosing_repository(folder: Path) -> Path | None:
    """The top of the repository that would track a project here. `folder` need not exist."""
    folder = folder.resolve()
    existing = next(path for path in (folder, *folder.parents) if path.is_dir())
    top = git("rev-parse", "--show-toplevel", cwd=existing)
    is_ignored = git("check-ignore", str(folder / "dvc.yaml"), cwd=existing) is not None
    return None if top is None or is_ignored else Path(top)


def subfolder_of(folder: Path) -> Path:
    """The path from the top of the repository to the project, or `.` if they are the same."""
    top = enclosing_repository(folder)
    return folder.resolve().relative_to(top) if top else Path()


def workflow_notes(subfolder: Path) -> list[str]:
    """What to do, in the project's folder, for its workflow to run."""
    if not subfolder.parts:
        return []
    workflows = Path(os.path.relpath(Path(WORKFLOW).parent, subfolder))
    copy = shlex.quote(str(workflows / f"gate-{'-'.join(subfolder.parts)}.yml"))
    return [
        "GitHub runs only the workflows at the top of a repository. In the project's folder, run:\n"
        f"  mkdir -p {workflows} && cp {WORKFLOW} {copy} && git add {copy}"
    ]
