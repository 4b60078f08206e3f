"""Training, `nearline predict` and Python read a row alike."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from nearline import OLS, NearlineError, load_model
from nearline.models.registry import configure
from nearline.validation.assess import assess
from tests.support import clean, predict, saved

ROWS = 60
SPELLINGS = [
    lambda rng: rng.normal(size=ROWS).round(4),
    lambda rng: [f"{value:.1f} kg" for value in rng.uniform(1, 90, ROWS)],
    lambda rng: [f"{value:.1f}%" for value in rng.uniform(1, 90, ROWS)],
    lambda rng: [f"${value:,.2f}" for value in rng.uniform(500, 9000, ROWS)],
    lambda rng: rng.choice(["male", "female", "MALE", " Female", "NA"], ROWS),
    lambda rng: rng.choice(["north", "south", ""], ROWS),
    lambda rng: rng.choice(["TRUE", "FALSE"], ROWS),
    lambda rng: rng.choice(["1", "2", "5", "7", "?", "-200"], ROWS),
]


@pytest.mark.parametrize("seed", range(12))
def test_training_the_command_and_python_agree(tmp_path, seed):
    rng = np.random.default_rng(seed)
    chosen = [0, *rng.choice(len(SPELLINGS), 4)]
    table = pd.DataFrame({f"c{at}": SPELLINGS[which](rng) for at, which in enumerate(chosen)})
    table["y"] = rng.normal(size=ROWS).round(4)
    kind, data = ["ols", "knn", "hybrid"][seed % 3], {"missing_values": [-200]}
    path = saved(tmp_path, table, {"kind": kind}, **data)
    training = clean(tmp_path / "train.csv", **data)[0].table
    expected = load_model(path).fitted_.predict(training).values[:, 0]

    assert len(expected) == ROWS
    assert_allclose(predict(tmp_path, path, table.to_csv(index=False))[0].prediction, expected)
    for given in (pd.read_csv(tmp_path / "train.csv"), table, training):
        assert_allclose(load_model(path).predict(given), expected)


def test_penguins_as_pandas_reads_them(reference, tmp_path):
    file, model = reference / "tables/penguins.csv", configure("ols", {})
    assess(model, clean(file, target="body_mass_g")[0])
    model.save(tmp_path / "m.npz")
    table = pd.read_csv(file).dropna(subset="body_mass_g")
    expected = predict(tmp_path, tmp_path / "m.npz", file.read_text())[0].prediction.dropna()
    shouted = table.assign(sex=table.sex.str.upper())
    assert_allclose(load_model(tmp_path / "m.npz").predict(shouted), expected)


def test_python_warns_of_an_unseen_level_and_refuses_an_unreadable_cell():
    X = pd.DataFrame({"g": list("aabb"), "w": [1.0, 2, 4, 3]})
    model = OLS().fit(X, [1, 1, 3, 3])
    with pytest.warns(UserWarning, match="g holds 'z', which training never saw"):
        assert_allclose(model.predict(X[:1].assign(g="z")), [2])
    with pytest.raises(NearlineError, match="'w' holds 'heavy', which is not a finite number"):
        model.predict(X.assign(w="heavy"))


FEATURES = """
def add_features(table):
    table["ratio"] = table["a"] / table["b"]
    table["initial"] = table["name"].str[0]
    return table
"""


def test_derived_columns_are_made_again_for_new_rows(rng, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "stages").mkdir()
    (tmp_path / "stages/features.py").write_text(FEATURES)
    exec(FEATURES, namespace := {})
    table = pd.DataFrame(rng.uniform(1, 2, (40, 2)), columns=["a", "b"])
    table["name"] = [f"{'pq'[row % 2]}erson {row}" for row in range(40)]
    table["y"] = 3 * table.a / table.b + table.index % 2
    settings = {"kind": "ols", "features": ["ratio", "initial"]}
    path = saved(tmp_path, table, settings, add_features=namespace["add_features"])

    new = pd.DataFrame({"A": [4.0], "b": [2.0], "name": ["quinn"]})
    assert_allclose(predict(tmp_path, path, new.to_csv(index=False))[0].prediction, [7])
    assert_allclose(load_model(path).predict(new), [7])
    assert_allclose(load_model(path).predict(pd.DataFrame({"ratio": [2], "initial": ["q"]})), [7])
    (tmp_path / "stages/features.py").write_text(FEATURES.replace("/", "*"))
    assert "changed since" in predict(tmp_path, path, new.to_csv(index=False), status=2)[1]


def test_a_missing_column_of_iris_brings_no_advice_about_the_settings(iris):
    model = OLS().fit(iris[["petal_length", "class"]], iris.sepal_width)
    with pytest.raises(NearlineError, match="no column 'class'") as refusal:
        model.predict(iris[["petal_length"]])
    assert "params.yaml" not in str(refusal.value)
