from dataclasses import fields

import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter

from nearline import NearlineError
from nearline.models.registry import configure
from nearline.project import first_settings
from nearline.project.first_params import params_for_iris, params_for_table
from nearline.project.scaffold import TEMPLATES
from nearline.settings.params import DataSettings, Params
from tests.support import ROOT, clean, fit

DAYS = pd.date_range("2024-01-01", periods=200)


@pytest.fixture
def settle(tmp_path):
    """The params.yaml that init writes for these columns, and what it says."""

    def settle(**columns):
        pd.DataFrame(columns).to_csv(tmp_path / "t.csv", index=False)
        data = DataSettings(path=str(tmp_path / "t.csv"), target="y")
        settings = first_settings.choose_settings(data)
        return Params(params_for_table(settings, data.path, None)), " ".join(settings.notes)

    return settle


def test_the_models_follow_the_task(settle, rng):
    x = rng.normal(size=80)
    assert list(settle(x=x, y=x + rng.normal(size=80))[0].models) == ["ols", "knn", "hybrid"]
    classes = rng.choice(["a", "b"], 80)
    assert list(settle(x=x, y=classes)[0].models) == ["logistic", "knn", "hybrid"]
    assert list(Params(params_for_iris()).models) == ["line", "ols", "knn"]


@pytest.mark.parametrize(("correlation", "time"), [(0.8, "day"), (0, None)])
def test_time_is_set_only_if_errors_follow_a_date(settle, rng, correlation, time):
    x, noise = rng.normal(size=(2, len(DAYS)))
    params, said = settle(day=DAYS, x=x, y=x + lfilter([1], [1, -correlation], noise))
    assert params.split.time == time
    assert ("split.time is set to day" in said) == bool(time)


def test_a_date_and_a_value_make_a_project_that_runs(settle, rng):
    params, said = settle(**{"the day": DAYS}, y=2 * np.arange(200) + rng.normal(size=200))
    assert "trend(the day)" in said
    dataset, _ = clean(params.data.path, split=params.raw["split"])
    results = {name: fit(dataset, **entry) for name, entry in params.models.items()}
    assert list(results) == ["ols", "knn", "hybrid"]
    assert results["ols"].train["rmse"] == pytest.approx(1, abs=0.2)


@pytest.mark.parametrize("n_rows", [3, 5, 6, 8])
def test_a_tiny_table_is_refused_or_runs(settle, rng, n_rows):
    try:
        params, _ = settle(x=rng.normal(size=n_rows), y=rng.normal(size=n_rows))
    except NearlineError:
        assert n_rows < 8
    else:
        dataset, _ = clean(params.data.path)
        assert all(fit(dataset, **entry).train for entry in params.models.values())


def test_a_model_that_cannot_run_is_left_out_and_none_is_an_error(settle, rng, monkeypatch):
    def unfit(kinds):
        def configured(kind, entry):
            return configure(kind, {"features": ["absent"]} if kind in kinds else entry)

        monkeypatch.setattr(first_settings, "configure", configured)
        return settle(x=rng.normal(size=80), y=rng.normal(size=80))

    params, said = unfit(["hybrid"])
    assert list(params.models) == ["ols", "knn"]
    assert "Left out the model hybrid: " in said
    with pytest.raises(NearlineError, match="no model can be fitted"):
        unfit(["ols", "knn", "hybrid"])


@pytest.mark.parametrize("folder", [ROOT, TEMPLATES], ids=["checkout", "template"])
def test_params_lists_every_setting_so_that_an_experiment_can_set_it(folder):
    params = Params((folder / "params.yaml").read_bytes())
    for section in ("data", "clean", "split"):
        assert set(params.raw[section]) == {one.name for one in fields(getattr(params, section))}
    for name in params.models.keys() - {"line"}:
        settings = set(configure(name, params.models[name]).get_params()) - {"task"}
        if name == "logistic":
            settings -= {"target_transform", "back_transform"}  # they do not apply to classes
        assert set(params.models[name]) == {"kind", *settings}
