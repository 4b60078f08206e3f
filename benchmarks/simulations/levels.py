"""How often a useless feature is called significant at 5%, and how often a useful one is."""

from collections import Counter
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.signal import lfilter

from nearline import OLS, Logistic

ALPHA = 0.05
WARM_UP = 100  # steps after which a series has forgotten its start


class Table(NamedTuple):
    X: pd.DataFrame
    y: np.ndarray  # owes nothing to x, the feature that is tested
    options: dict
    effect: np.ndarray  # what is added to y to measure the power


def plain(rng, n=500):
    X = pd.DataFrame(rng.normal(size=(n, 3)), columns=["x", "a", "b"])
    return Table(X, 2 * X.a + rng.normal(size=n), {}, 3 / n**0.5 * X.x)


def blanks(rng, n=1000, share=0.2, is_skewed=False, by_x=False, in_both=False):
    a, x = rng.multivariate_normal([0, 0], [[1, 0.7], [0.7, 1]], n).T
    chance = 2 * share * (x > 0) if by_x else share
    if is_skewed:
        a, x = np.exp(a), np.exp(x)
    X = pd.DataFrame({"x": x, "a": np.where(rng.random(n) < chance, np.nan, a)})
    if in_both:
        X["x"] = X.x.mask(rng.random(n) < share)
    return Table(X, 2 * a + rng.normal(size=n), {"missing": "regression"}, 0.2 * x)


def series(rng, persistence, *shape):
    """AR(1) along the last axis, with a variance of 1."""
    shocks = rng.normal(size=(*shape[:-1], WARM_UP + shape[-1])) * (1 - persistence**2) ** 0.5
    return lfilter([1], [1, -persistence], shocks)[..., WARM_UP:]


def in_time(rng, persistence, n=500, is_declared=True, is_trend=False):
    x = np.linspace(-2, 2, n) if is_trend else series(rng, persistence, n)
    X, days = pd.DataFrame({"x": x}), pd.date_range("2020-01-01", periods=n)
    X, options = (X, {"times": days}) if is_declared else (X.assign(day=days), {})
    return Table(X, series(rng, persistence, n), options, 0.3 * x)


def uneven(rng, n=500, at_both_ends=False):
    x = rng.normal(size=n) if at_both_ends else rng.lognormal(size=n)
    effect = 0.2 * x if at_both_ends else x
    return Table(pd.DataFrame({"x": x}), x * rng.normal(size=n), {}, effect)


def rare_level(rng):
    """An uneven spread calls for HC3, and x is 1 in only three rows."""
    a, x = rng.uniform(1, 5, 500), (np.arange(500) < 3).astype(float)
    return Table(pd.DataFrame({"x": x, "a": a}), a * rng.normal(size=500), {}, 10 * x)


def grouped(rng, treated=2, sizes=(20,) * 20):
    groups = np.repeat(np.arange(len(sizes)), sizes)
    x = rng.permutation(len(sizes))[groups] < treated
    y = rng.normal(size=len(sizes))[groups] + rng.normal(size=len(groups))
    return Table(pd.DataFrame({"x": x.astype(float)}), y, {"groups": groups}, 3 / treated**0.5 * x)


def copied(rng):
    X, y, _, effect = plain(rng)
    rows = np.repeat(np.arange(len(X)), rng.integers(1, 4, len(X)))
    return Table(X.iloc[rows], y.iloc[rows], {"groups": rows}, effect.iloc[rows])


def panel(rng, groups=30, times=30):
    """Feature and errors each have a part for the group, the time and the row."""

    def draw():
        cells = rng.normal(size=(groups, 1)) + series(rng, 0.5, times)
        return (cells + rng.normal(size=(groups, times))).ravel()

    group, time = np.divmod(np.arange(groups * times), times)
    x = draw()
    return Table(pd.DataFrame({"x": x}), draw(), {"groups": group, "times": time}, 0.3 * x)


def uneven_levels(rng, levels=10, rows=12):
    codes = np.arange(levels * rows) % levels
    y = rng.normal(size=len(codes)) * np.where(codes < 2, 6, 1)
    return Table(pd.DataFrame({"x": codes.astype(str)}), y, {}, 1.5 * (codes % 2))


def levels_of_groups(rng, levels=5, groups=40):
    _, y, options, _ = grouped(rng, sizes=(10,) * groups)
    codes = options["groups"] % levels
    return Table(pd.DataFrame({"x": codes.astype(str)}), y, options, 1.2 * (codes % 2))


def levels_in_time(rng, levels=5, n=500):
    codes = np.arange(n) // 10 % levels
    _, y, options, _ = in_time(rng, 0.7, n)
    return Table(pd.DataFrame({"x": codes.astype(str)}), y, options, 0.8 * (codes % 2))


LAWS = {
    "plain, 500 rows": plain,
    "plain, 30 rows": partial(plain, n=30),
    "a fifth of a is blank": blanks,
    "half of a is blank": partial(blanks, share=0.5),
    "a and x have blanks": partial(blanks, in_both=True),
    "a is blank where x is high": partial(blanks, by_x=True),
    "lognormal a has blanks": partial(blanks, is_skewed=True),
    "AR(1) of 0.7": partial(in_time, persistence=0.7),
    "AR(1) of 0.9": partial(in_time, persistence=0.9),
    "AR(1) of 0.7, only a date column": partial(in_time, persistence=0.7, is_declared=False),
    "AR(1) of 0.7, x is a trend": partial(in_time, persistence=0.7, is_trend=True),
    "AR(1) of 0.7, 60 rows": partial(in_time, persistence=0.7, n=60),
    "independent rows with times": partial(in_time, persistence=0),
    "SD is lognormal x": uneven,
    "SD is |x|": partial(uneven, at_both_ends=True),
    "uneven spread, x is 1 in 3 rows": rare_level,
    "2 of 20 groups": grouped,
    "10 of 20 groups": partial(grouped, treated=10),
    "10 of 20 groups, of 2 to 150 rows": partial(
        grouped, treated=10, sizes=(2, 5, 10, 30, 150) * 4
    ),
    "copies": copied,
    "30 groups at 30 times": panel,
    "100 groups at 6 times": partial(panel, groups=100, times=6),
    "F: 10 levels of uneven spread": uneven_levels,
    "F: 5 levels over 40 groups": levels_of_groups,
    "F: 5 levels in time": levels_in_time,
}
FOR_CLASSES = ["plain, 500 rows", "AR(1) of 0.7", "10 of 20 groups", "copies"]


def p_value(model):
    """Of x: its F test if it is a category. NaN if there is no test."""
    if "x" in model.term_names_:
        return model.coefficients().p["x"]
    test = model.statistics_["category_tests"]["x"]
    return test["p"] if test else np.nan


def measure(model, law, tables, seed=0):
    """The level, the power, and how often each kind of standard error was chosen."""
    rng, found, kinds = np.random.default_rng(seed), [], Counter()
    for _ in range(tables):
        X, useless, options, effect = law(rng)
        for y in (useless, useless + effect):
            model.fit(X, y > np.median(y) if model.kind == "logistic" else y, **options)
            found.append(p_value(model) < ALPHA)
        kinds[model.fitted_.state.covariance.kind] += 1
    level, power = np.reshape(found, (-1, 2)).mean(axis=0)
    return level, power, kinds


def run(tables):
    cases = [(name, OLS) for name in LAWS] + [(name, Logistic) for name in FOR_CLASSES]
    print("table, model | level, power | the standard errors chosen")
    for name, kind in cases:
        level, power, kinds = measure(kind(), LAWS[name], tables)
        chosen = ", ".join(f"{one} {count / tables:.1%}" for one, count in kinds.most_common())
        print(f"{name}, {kind.kind} | {level:.1%}, {power:.1%} | {chosen}", flush=True)
