from dataclasses import fields

import pytest

from nearline import NearlineError
from nearline.gate.rules import GateSettings, Limits
from nearline.models.registry import KINDS, configure, model_class
from nearline.settings import params as settings
from nearline.settings.params import Params
from tests.support import ROOT


def check_everything(text):
    params = Params(text)
    models = {name: configure(name, entry) for name, entry in params.models.items()}
    return params.downloads, params.data, params.clean, params.split, Limits(params), models


@pytest.mark.parametrize(
    ("section", "message"),
    [
        ("splits: {}", "splits is not a section .* Did you mean 'split'"),
        ("split: {fold: 3}", r"split.fold \(set to 3\) is not a setting. Did you mean 'folds'"),
        ("split: {folds: many}", "split.folds is 'many'; expected a whole number"),
        ("split: {folds: true}", "split.folds is true"),
        ("split: [1]", r"split is \[1\]; expected a mapping"),
        ("split: {seed: 1, seed: 2}", "duplicate key"),
        ("clean: {missing: mean}", "clean.missing is 'mean'; expected auto, drop, median or"),
        ("data: {}", "data.path is not set"),
        ("data: {path: a, features: x}", "data.features is 'x'; expected a list"),
        ("models: {}", "models is empty"),
        ("models: {m: {kind: kn}}", "models.m.kind is 'kn'.* Did you mean 'knn'"),
        ("models: {m: {kind: knn, k: 2.5}}", "models.m.k is 2.5; expected auto or a whole number"),
        ("models: {m: {kind: ols, k: 3}}", "models.m.k .* is not a setting"),
        ("models: {m: {kind: ols, intercept: no}}", "intercept is 'no'; expected true or false"),
        ("models: {'my model': {kind: ols}}", "'my model' is not a plain name"),
        ("models: {baseline: {kind: ols}}", "models.baseline: this name is taken"),
        ("models: {ols: {}, OLS: {}}", "only in case"),
        ("gate: {tolerance: .nan}", "gate.tolerance is nan"),
        ("gate: {metrics: {rsme: {}}}", "Did you mean 'rmse'"),
        ("gate: {models: {oll: {}}}", "gate.models.oll: there is no such model"),
        ("downloads: {a: {url: 'ftp://x', path: p}}", "downloads.a.url is 'ftp://x'"),
    ],
)
def test_a_bad_setting_is_named_with_its_value(section, message):
    sections = {"data": "data: {path: a}", "models": "models: {ols: {}}"}
    sections[section.split(":")[0]] = section
    with pytest.raises(NearlineError, match=message):
        check_everything("\n".join(sections.values()))


def test_values_are_those_that_dvc_sees():
    text = "data: {path: a, target: no}\nsplit: {seed: 010}\nmodels: {ols: {alpha: 1e-05}}"
    _, data, _, split, _, models = check_everything(text)
    assert (data.target, split.seed, models["ols"].alpha) == ("no", 10, 1e-5)


def test_params_and_the_manual_list_every_setting():
    raw = Params((ROOT / "params.yaml").read_bytes()).raw
    sections = {
        settings.DownloadSettings: raw["downloads"]["iris"],
        settings.DataSettings: raw["data"],
        settings.CleanSettings: raw["clean"],
        settings.SplitSettings: raw["split"],
        GateSettings: raw["gate"],
        model_class("ols", ""): raw["models"]["ols"],
        model_class("knn", ""): raw["models"]["knn"],
    }
    for schema, section in sections.items():
        assert {field.name for field in fields(schema)} - {"task"} == set(section) - {
            "kind",
            "task",
        }
    manual = (ROOT / "docs/settings.md").read_text("utf-8")
    for schema in (*sections, *(model_class(kind, "") for kind in KINDS)):
        assert [field.name for field in fields(schema) if f"`{field.name}`" not in manual] == []
