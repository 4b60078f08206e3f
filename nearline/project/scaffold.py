"""The files of a new project. Each exists once, in nearline's repository."""

import io
from dataclasses import asdict
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedSeq

from nearline.settings.params import CleanSettings, DataSettings, DownloadSettings, SplitSettings

PACKAGE = Path(__file__).parents[1]
# A wheel carries these inside the package (see pyproject.toml); in a project they stand beside it.
TEMPLATE = PACKAGE / "template" if (PACKAGE / "template").is_dir() else PACKAGE.parent
COPIED = (
    ".dvcignore",
    ".gitattributes",
    ".github/workflows/gate.yml",
    ".gitignore",
    "Makefile",
    "dvc.yaml",
    "requirements.txt",
    "stages",
)
# Not copied from the checkout, whose config may name a remote.
DVC_CONFIG = "[core]\n    analytics = false\n    check_update = false\n"


def project_files(data: DataSettings | None, download: DownloadSettings | None) -> dict[str, bytes]:
    """Each file's content by its path, for the given table or else for iris."""
    files = {
        ".dvc/config": DVC_CONFIG.encode(),
        ".dvc/.gitignore": b"/config.local\n/tmp\n/cache\n",
        "README.md": Path(__file__).with_name("README.template.md").read_bytes(),
        "params.yaml": _params(data, download),
    }
    sources = [(PACKAGE, PACKAGE.parent), *((TEMPLATE / name, TEMPLATE) for name in COPIED)]
    for source, root in sources:
        for path in sorted(source.rglob("*")) if source.is_dir() else [source]:
            relative = path.relative_to(root)
            unwanted = "__pycache__" in relative.parts or relative.parts[:2] == (
                "nearline",
                "template",
            )
            if not path.is_dir() and not unwanted:
                files[relative.as_posix()] = path.read_bytes()
    return files


def _params(data: DataSettings | None, download: DownloadSettings | None) -> bytes:
    """The commented params.yaml, with the values for this table and a ridge model."""
    yaml = YAML()
    yaml.width = 200
    yaml.representer.add_representer(
        type(None), lambda writer, _: writer.represent_scalar("tag:yaml.org,2002:null", "null")
    )
    params = yaml.load((TEMPLATE / "params.yaml").read_bytes())
    if data is not None:
        _assign(params["data"], asdict(data))
        _assign(params["clean"], asdict(CleanSettings()))
        _assign(params["split"], asdict(SplitSettings()))
        params["downloads"] = {"table": asdict(download)} if download else {}
        for name in [name for name in params["models"] if name not in ("ols", "knn")]:
            del params["models"][name]
        for entry in params["models"].values():
            _assign(entry, {"features": None, "terms": [], "target_transform": None})
    if "ridge" not in params["models"]:
        params["models"].insert(len(params["models"]) - 1, "ridge", yaml.load(_RIDGE))
    text = io.BytesIO()
    yaml.dump(params, text)
    return text.getvalue()


def _assign(section: Any, values: dict[str, Any]) -> None:
    for key, value in values.items():
        if section.get(key, ...) != value:  # an untouched value keeps its style
            section[key] = value
            if isinstance(value, list):
                section[key] = CommentedSeq(value)
                section[key].fa.set_flow_style()


_RIDGE = """\
kind: ridge
features: null
terms: []
target_transform: null
penalty: auto                 # or a number above 0
"""
