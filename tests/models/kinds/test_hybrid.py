from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, softmax

from nearline import OLS, Hybrid, load_model
from nearline.models.explanation import explain
from nearline.models.intake import Intake
from nearline.models.sample import Sample


def rmse(predicted, actual):
    return np.sqrt(np.mean((predicted - actual) ** 2))


def friedman(x):
    return 10 * np.sin(np.pi * x[:, 0] * x[:, 1]) + 20 * (x[:, 2] - 0.5) ** 2 + 10 * x[:, 3]


def mixed_table(n, seed=0):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(rng.normal(size=(n, 3)), columns=["a", "b", "useless"])
    table["kind"] = rng.choice(["x", "y", "z"], n)
    return table, (np.sin(2 * table.a) + table.b * (table.kind == "x")).to_numpy(), rng


def test_it_finds_curves_and_interactions():
    rng = np.random.default_rng(0)
    x, new = rng.uniform(size=(2, 800, 7))
    model = Hybrid().fit(x, friedman(x) + rng.normal(size=800))
    # No sum of curves comes nearer than 1.3 to this function.
    assert rmse(model.predict(new), friedman(new)) < 0.6


def test_it_finds_features_that_matter_only_together():
    rng = np.random.default_rng(0)
    x, new = rng.uniform(-1, 1, size=(2, 800, 6))
    model = Hybrid().fit(x, x[:, 0] * x[:, 1] > 0)
    assert np.mean(model.predict(new) == (new[:, 0] * new[:, 1] > 0)) > 0.9


@pytest.mark.parametrize("n_classes", [2, 4])
def test_probabilities_come_near_the_true_ones(n_classes):
    rng = np.random.default_rng(0)
    x, new = rng.normal(size=(2, 1500, 4))

    def truth(x):
        return softmax(
            np.column_stack([x[:, 0], x[:, 1] ** 2 - 1, -x[:, 0], x[:, 2]])[:, :n_classes], 1
        )

    y = (truth(x).cumsum(axis=1) < rng.uniform(size=(1500, 1))).sum(axis=1)
    found = Hybrid(task="classification").fit(x, y).predict_proba(new)
    assert rmse(found, truth(new)) < 0.06
    assert np.allclose(found.sum(axis=1), 1)


def test_the_order_of_the_rows_and_the_threads_change_no_digit(monkeypatch):
    # Small limits, so that the samples are real ones and the design is made in many blocks.
    monkeypatch.setattr("nearline.maths.hybrid.learning.SAMPLE", slice(0, 500))
    monkeypatch.setattr("nearline.maths.hybrid.design.KEPT_CELLS", 0)
    table, mean, rng = mixed_table(1500)
    y, groups = mean + 0.1 * rng.normal(size=1500), rng.integers(300, size=1500)
    found = []
    for threads in "13":
        monkeypatch.setenv("OMP_NUM_THREADS", threads)
        order = rng.permutation(1500)
        model = Hybrid().fit(table.iloc[order], y[order], groups=groups[order])
        found.append(model.predict(table))
    assert np.array_equal(*found)


def test_the_order_of_rows_that_share_a_key_changes_no_digit(rng):
    x = np.array(list(product(range(4), repeat=3)) * 3, float)  # (0, 1, 2) has (2, 1, 0)'s key
    y, order = x[:, 0] * x[:, 1] + rng.normal(size=len(x)) > 2, rng.permutation(len(x))
    first, second = Hybrid().fit(x, y), Hybrid().fit(x[order], y[order])
    assert np.array_equal(first.predict_proba(x), second.predict_proba(x))


def test_the_nearest_rows_add_what_is_too_fine_for_the_landmarks(monkeypatch):
    monkeypatch.setattr("nearline.maths.hybrid.landmarks.MAX_LANDMARKS", 30)
    rng = np.random.default_rng(0)
    x, new = rng.uniform(size=(3000, 2)), rng.uniform(size=(20_000, 2))
    y, truth = (np.sin(20 * one).prod(axis=1) for one in (x, new))
    model = Hybrid().fit(x, y)
    with_them = rmse(model.predict(new), truth)
    model.fitted_.state.blend.correction.leftovers = None
    assert with_them < 0.4 * rmse(model.predict(new), truth)


@pytest.mark.parametrize(
    ("n_rows", "n_columns", "slope", "spread"),
    [(300, 5, 1, 0), (300, 5, 0, 0), (20, 2, 1, 0), (100, 25, 1, 0), (300, 3, 1, 1)],
    ids=["linear", "noise", "tiny", "wide", "heavy tails"],
)
def test_it_keeps_up_with_ols_on_that_ones_ground(n_rows, n_columns, slope, spread):
    ratios = []
    for rng in map(np.random.default_rng, range(5)):
        x = rng.normal(size=(n_rows + 500, n_columns))
        x *= np.exp(spread * rng.normal(size=x.shape))
        y = slope * x.sum(axis=1) + rng.normal(size=len(x))
        fits = (kind().fit(x[:n_rows], y[:n_rows]) for kind in (Hybrid, OLS))
        ours, theirs = (rmse(fit.predict(x[n_rows:]), y[n_rows:]) for fit in fits)
        ratios.append(ours / theirs)
    assert np.mean(ratios) < 1.04


def test_an_exact_line_is_found_whatever_the_units_and_spare_columns(rng):
    a, b = rng.normal(size=(2, 200))
    x = np.column_stack([1.7e9 + 60 * a, 1e-9 * b, 1e-9 * b, np.full(200, 0.1)])
    y = 5 + 2 * a - b
    assert Hybrid().fit(x[:150], y[:150]).predict(x[150:]) == pytest.approx(y[150:], abs=1e-5)


def test_copies_count_once(rng):
    x = rng.normal(size=(200, 4))
    y = x[:, 0] + rng.normal(size=200)
    thrice = Hybrid().fit(np.tile(x, (3, 1)), np.tile(y, 3))
    assert rmse(thrice.predict(x), Hybrid().fit(x, y).predict(x)) < 0.1  # the noise is 1


def test_curves_do_not_follow_what_a_group_shares_but_still_bend_within_groups():
    def sample(rng, n_groups, size):
        groups = np.repeat(np.arange(n_groups), size)
        x = np.column_stack([rng.normal(size=len(groups)), rng.normal(size=(n_groups, 2))[groups]])
        return x, np.sin(2 * x[:, 0]), rng.normal(size=n_groups)[groups], groups

    told, untold = [], []
    for rng in map(np.random.default_rng, range(4)):
        x, mean, shared, groups = sample(rng, 30, 15)
        y = mean + shared + 0.3 * rng.normal(size=len(x))
        new, truth, _, _ = sample(rng, 500, 1)
        told.append(rmse(Hybrid().fit(x, y, groups=groups).predict(new), truth))
        untold.append(rmse(Hybrid().fit(x, y).predict(new), truth))
    assert np.mean(told) < 0.45 < 0.6 < np.mean(untold)  # a line is 0.68 from the sine


def test_a_trend_goes_on(rng):
    times = np.arange(500.0)
    x = np.column_stack([times, rng.normal(size=500)])
    mean = times / 20 + x[:, 1]
    model = Hybrid().fit(x[:400], mean[:400] + rng.normal(size=400), times=times[:400])
    assert rmse(model.predict(x[400:]), mean[400:]) < 0.3


def test_far_outside_the_data_predictions_stay_sane(rng):
    x = rng.uniform(size=(300, 4))
    y, far = friedman(x), 1e12 * rng.normal(size=(50, 4))
    assert np.abs(Hybrid().fit(x, y).predict(far) - y.mean()).max() < 3 * np.ptp(y)
    shares = Hybrid().fit(x, x[:, 0] > 0.5).predict_proba(far)
    assert ((shares > 0) & (shares < 1)).all()


def test_an_unseen_level_has_no_effect():
    table, mean, _ = mixed_table(300)
    model = Hybrid().fit(table, mean + 3 * (table.kind == "z"))
    with pytest.warns(UserWarning, match="kind"):
        new = model._typed(table.assign(kind="new"))
    assert explain(model.fitted_, new).features["kind"] == pytest.approx(0, abs=1e-9)


@pytest.mark.parametrize("n_rows", [2, 3, 9])
@pytest.mark.parametrize("columns", [["a"], ["kind"], ["a", "b", "kind"]])
@pytest.mark.parametrize("ties", ["none", "groups", "times"])
def test_tiny_tables(n_rows, columns, ties):
    table, y, _ = mixed_table(n_rows)
    given = {} if ties == "none" else {ties: np.arange(n_rows) // 2}
    predicted = Hybrid().fit(table[columns], y, **given).predict(table[columns])
    assert rmse(predicted, y) <= y.std() * (1 + 1e-6)
    shares = Hybrid().fit(table[columns], y > np.median(y), **given).predict_proba(table[columns])
    assert shares.sum(axis=1) == pytest.approx(1)


def test_the_parts_are_the_curves_and_sum_to_the_prediction():
    table, mean, rng = mixed_table(1000)
    model = Hybrid().fit(table, mean + 0.1 * rng.normal(size=1000))
    found = explain(model.fitted_, model._typed(table))
    parts = {name: part[:, 0] for name, part in (found.features | found.others).items()}
    assert found.base + sum(parts.values()) == pytest.approx(model.predict(table), abs=1e-12)
    assert [parts[name].mean() for name in table] == pytest.approx([0] * 4, abs=1e-12)
    assert rmse(parts["a"], np.sin(2 * table.a)) < 0.15  # a line is 0.68 from it
    assert parts["useless"].std() < 0.03
    is_x = table.kind == "x"
    assert rmse(parts["neighbours"], table.b * (is_x - is_x.mean())) < 0.12


@pytest.mark.parametrize("n_classes", [2, 3])
def test_the_parts_of_classes_sum_to_the_logits(n_classes):
    table, mean, rng = mixed_table(300)
    y = pd.qcut(mean + rng.normal(size=300), n_classes, labels=list("pqr")[:n_classes])
    model = Hybrid().fit(table, y)
    found = explain(model.fitted_, model._typed(table))
    links = found.base + sum((found.features | found.others).values())
    shares = expit(links) if n_classes == 2 else softmax(links, axis=1)
    assert shares == pytest.approx(model.predict_proba(table)[:, -links.shape[1] :])


@pytest.mark.parametrize("interacts", [True, False])
def test_what_the_neighbours_add_is_measured_on_held_out_rows(interacts):
    table, mean, rng = mixed_table(500)
    y = (mean if interacts else table.a.to_numpy()) + 0.2 * rng.normal(size=500)
    model = Hybrid()
    figures = model.describe(
        model.fit_sample(Sample(Intake.learn(table)[1], "y", y, None))
    ).statistics
    # The product of b and a centred indicator of one level in three has a variance of 2/9.
    assert figures["curves_rmse"] == pytest.approx(
        np.sqrt(0.04 + 2 / 9) if interacts else 0.2, rel=0.15
    )
    assert figures["blend_rmse"] == pytest.approx(0.22, rel=0.15)


@pytest.mark.parametrize("n_rows", [600, 30_000])  # by refits, and from the fit itself
def test_intervals_cover(n_rows):
    table, mean, rng = mixed_table(n_rows + 3000)
    y = mean + 0.5 * rng.normal(size=len(mean))
    model = Hybrid().fit(table[:n_rows], y[:n_rows])
    _, low, high = model.predict(table[n_rows:], interval="calibrated").T
    assert 0.93 < np.mean((low < y[n_rows:]) & (y[n_rows:] < high)) < 0.97


def priced_table(n_rows, rng):
    """Each of 120 prices has an effect of its own, which no smooth curve follows."""
    effects, prices = np.random.default_rng(0).normal(size=120), rng.integers(0, 120, n_rows)
    table = pd.DataFrame({"x": rng.normal(size=n_rows), "price": prices + 0.99})
    return table.assign(town=rng.choice(["a", "b"], n_rows)), effects[prices] + prices / 60


def test_a_number_s_exact_values_get_effects_that_are_part_of_its_curve(rng, tmp_path):
    (table, effect), (new, new_effect) = priced_table(2000, rng), priced_table(500, rng)
    Hybrid().fit(table, table.x + effect + 0.5 * rng.normal(size=2000)).save(tmp_path / "m.npz")
    model = load_model(tmp_path / "m.npz")
    assert rmse(model.predict(new), new.x + new_effect) < 0.2  # a curve leaves about 1
    part = explain(model.fitted_, model._typed(new)).features["price"][:, 0]
    assert rmse(part, new_effect - effect.mean()) < 0.2
    between = new.assign(price=new.price + 0.5)
    assert rmse(model.predict(between), new.x + new.price / 60) < 0.5


def test_exact_values_serve_classes_too(rng):
    (table, effect), (new, new_effect) = priced_table(3000, rng), priced_table(500, rng)
    model = Hybrid().fit(table, rng.uniform(size=3000) < expit(2 * effect - 2))
    assert rmse(model.predict_proba(new)[:, 1], expit(2 * new_effect - 2)) < 0.11


def test_values_that_merely_repeat_get_no_effects(rng):
    for noise in (rng.normal(size=600), rng.lognormal(size=600), rng.standard_t(2, 600)):
        x = rng.integers(0, [5, 30, 100, 300], (600, 4))
        assert not Hybrid().fit(x, np.sqrt(x[:, 2]) + noise).fitted_.state.blend.repeats.numbers
