"""A new project's params.yaml: the commented template, with the values for its table."""

import io
from dataclasses import asdict, dataclass, field
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedMap, CommentedSeq

from nearline.project.scaffold import TEMPLATES
from nearline.settings.params import DataSettings, DownloadSettings, SplitSettings

_IRIS_COLUMNS = ["sepal_length", "sepal_width", "petal_length", "petal_width", "class"]
_IRIS_MODELS = ("line", "ols", "knn")


@dataclass
class FirstSettings:
    data: DataSettings
    split: SplitSettings
    models: dict[str, dict[str, Any]]  # entries of the template, with what to change in each
    notes: list[str] = field(default_factory=list)


def params_for_iris() -> str:
    params = _template()
    _assign(params["data"], {"columns": _IRIS_COLUMNS})
    _choose_models(params, {name: {} for name in _IRIS_MODELS})
    return _text(params)


def params_for_table(settings: FirstSettings, path: str, download: DownloadSettings | None) -> str:
    params = _template()
    if download:
        _assign(params["downloads"]["iris"], asdict(download))
        params["downloads"]["table"] = params["downloads"].pop("iris")
    else:
        _assign(params, {"downloads": {}})
    _assign(params["data"], asdict(settings.data) | {"path": path})
    _assign(params["split"], asdict(settings.split))
    _choose_models(params, settings.models)
    return _text(params)


def _choose_models(params: CommentedMap, changes: dict[str, dict[str, Any]]) -> None:
    for name in list(params["models"]):
        if name in changes:
            _assign(params["models"][name], changes[name])
        else:
            del params["models"][name]


def _assign(section: CommentedMap, values: dict[str, Any]) -> None:
    for key, value in values.items():
        if section[key] != value:  # an untouched value keeps its style
            section[key] = _on_one_line(value)


def _on_one_line(value: Any) -> Any:
    if not isinstance(value, list | dict):
        return value
    styled = CommentedSeq(value) if isinstance(value, list) else CommentedMap(value)
    styled.fa.set_flow_style()
    return styled


def _template() -> CommentedMap:
    params: CommentedMap = YAML().load((TEMPLATES / "params.yaml").read_bytes())
    return params


def _text(params: CommentedMap) -> str:
    yaml, text = YAML(), io.StringIO()
    yaml.width = 200
    yaml.representer.add_representer(
        type(None), lambda writer, _: writer.represent_scalar("tag:yaml.org,2002:null", "null")
    )
    yaml.dump(params, text)
    return text.getvalue()
