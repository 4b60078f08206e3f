import numpy as np
import pandas as pd
import pytest

from nearline import KNN, OLS, Hybrid, Logistic, Ridge
from nearline.report.measures.effects import feature_effects


@pytest.fixture
def table(rng):
    return pd.DataFrame(
        {
            "a": rng.normal(size=300),
            "b": rng.integers(0, 5, 300).astype(float),
            "g": pd.Categorical(rng.choice(["p", "q", "r"], 300, p=[0.6, 0.3, 0.1])),
        }
    )


def effects_of(model, table):
    return feature_effects(model, table, list(table))


def mean_distance(values):
    return np.mean(np.abs(values - np.mean(values)))


def by_definition(predict, table, name):
    """Give every row each value of the column in turn."""
    shares = table[name].value_counts(normalize=True)
    predicted = np.array([predict(table.assign(**{name: value})) for value in shares.index])
    return np.average(np.abs(predicted - np.average(predicted, 0, shares)), 0, shares).mean(axis=0)


def test_a_linear_effect_is_the_slope_times_the_mean_distance(table):
    level = table.g.map({"p": 0, "q": 1, "r": 4}).astype(float)
    found = effects_of(OLS().fit(table, 7 - 10 * table.a + 3 * table.b + level), table)
    assert list(found) == ["a", "b", "g"]
    assert found["a"].size == pytest.approx(10 * mean_distance(table.a), rel=0.02)
    assert found["b"].size == pytest.approx(3 * mean_distance(table.b))
    assert found["g"].size == pytest.approx(mean_distance(level))
    assert np.diff(found["b"].curve[:, 0]) == pytest.approx(3)


@pytest.mark.parametrize(
    "model",
    [
        OLS(target_transform="log"),
        Ridge(target_transform="sqrt"),
        OLS(terms=["a*b"]),
        KNN(k=5, target_transform="log"),
    ],
)
def test_effects_are_in_the_units_of_the_target(table, rng, model):
    table = table[:150]
    model.fit(table, np.exp(3 + 0.3 * table.a + 0.2 * table.b + rng.normal(0, 0.3, 150)))
    found = effects_of(model, table)
    for name in ("b", "g"):
        assert found[name].size == pytest.approx(by_definition(model.predict, table, name))
    mean_at_0 = model.predict(table.assign(b=0.0)).mean()
    assert found["b"].curve[0, 0] == pytest.approx(mean_at_0)


@pytest.mark.parametrize("edges", [[2], [1, 3]])
@pytest.mark.parametrize("model", [Logistic(), OLS(), Ridge(), KNN(k=9)])
def test_effects_on_classes_are_the_probability_that_changes_hands(table, rng, model, edges):
    table = table[:150]
    model.fit(table, np.digitize(table.b + rng.normal(size=150), edges).astype(str))
    expected = by_definition(model.predict_proba, table, "b").sum() / 2
    assert effects_of(model, table)["b"].size == pytest.approx(expected)


def test_a_hybrid_s_curve_is_the_true_one(table, rng):
    model = Hybrid().fit(table, np.abs(table.a) + rng.normal(0, 0.05, 300))
    effect = effects_of(model, table)["a"]
    x = effect.column.to_numpy()[effect.tried]
    assert effect.curve[np.abs(x) < 2, 0] == pytest.approx(np.abs(x[np.abs(x) < 2]), abs=0.12)


def test_features_that_act_only_together_have_an_effect(rng):
    table = pd.DataFrame(rng.choice([-1.0, 1.0], (200, 3)), columns=["a", "b", "idle"])
    found = effects_of(KNN(k=3).fit(table, table.a * table.b), table)
    assert [found[name].size for name in table] == pytest.approx([1, 1, 0], abs=0.05)


def test_a_rare_value_a_blank_and_a_long_tail_of_levels_all_count(rng):
    table = pd.DataFrame(
        {
            "pool": np.where(rng.random(2000) < 0.03, rng.uniform(50, 100, 2000), 0),
            "gap": np.where(rng.random(2000) < 0.2, np.nan, rng.normal(size=2000)),
            "shop": pd.Categorical(np.maximum(rng.integers(-100, 100, 2000), 0).astype(str)),
        }
    )
    parts = {"pool": table.pool, "gap": 5.0 * table.gap.isna(), "shop": 1.0 * (table.shop != "0")}
    found = effects_of(OLS().fit(table, sum(parts.values()), missing="median"), table)
    for name, part in parts.items():
        assert found[name].size == pytest.approx(mean_distance(part), rel=0.05)
