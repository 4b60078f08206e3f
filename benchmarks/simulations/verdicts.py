"""How often equally good models get a winner, and what fewer repeats cost."""

from dataclasses import replace

import numpy as np
import pandas as pd

from nearline import KNN
from nearline.maths.scramble import mix
from nearline.models.sample import Sample
from nearline.results.records import FoldScores
from nearline.settings.params import BASELINE, SplitSettings
from nearline.splits.plan import auto_repeats, make_folds
from nearline.splits.ties import Ties
from nearline.validation.assess import predictor
from nearline.validation.baseline import baseline
from nearline.validation.metrics import METRICS
from nearline.validation.scores import scored_variance, validate
from nearline.validation.verdict import compare

ROWS = 100


def sample_from(features, target, **options):
    return Sample(pd.DataFrame(features).rename(columns="x{}".format), "y", target, **options)


# In each kind of table, every feature matters as much as every other.
def plain(rng, n_features, signal=1):
    features = rng.normal(size=(ROWS, n_features))
    return sample_from(features, signal * features.sum(axis=1) + rng.normal(size=ROWS))


def pure_noise(rng, n_features):
    return plain(rng, n_features, signal=0)


def discrete(rng, n_features):
    draws = 2.0 * rng.integers(0, 2, (ROWS, n_features + 1))
    return sample_from(draws[:, 1:], draws.sum(axis=1))


def skewed(rng, n_features):
    features = rng.normal(size=(ROWS, n_features))
    return sample_from(features, np.exp(0.4 * (features.sum(axis=1) + rng.normal(size=ROWS))))


def eight_groups(rng, n_features):
    groups = np.arange(ROWS) % 8
    draws = rng.normal(size=(ROWS, n_features + 1)) + rng.normal(size=(8, n_features + 1))[groups]
    return sample_from(draws[:, 1:], draws.sum(axis=1), groups=groups)


def time_series(rng, n_features):
    draws = rng.normal(size=(ROWS, n_features + 1))
    for row in range(1, ROWS):
        draws[row] += 0.5 * draws[row - 1]
    return sample_from(draws[:, 1:], draws.sum(axis=1), times=np.arange(ROWS, dtype=float))


def two_classes(rng, n_features, n_rows=ROWS, share=0.5):
    features = rng.normal(size=(n_rows, n_features))
    propensity = features.sum(axis=1) + rng.normal(size=n_rows)
    target = (propensity > np.quantile(propensity, 1 - share)).astype(np.intp)
    return sample_from(features, target, classes=["no", "yes"])


def rare_class(rng, n_features):
    return two_classes(rng, n_features, n_rows=500, share=0.04)


def line(sample, name):
    """Least squares on one feature, written out because the simulation fits millions."""
    x, targets = sample.table[name].to_numpy(), sample.targets()

    def predict(train, test):
        centred = x - x[train].mean()
        slope = centred[train] @ targets[train] / (centred[train] @ centred[train])
        values = targets[train].mean(axis=0) + centred[test, None] * slope
        return values, None if sample.classes is None else values.argmax(axis=1)

    return predict


def neighbours(sample, name):
    return predictor(KNN(features=[name]), sample)


def fold_scores(rng, sample, model, repeats="auto"):
    """Of one model for each feature, and of the baseline."""
    keys = mix(rng.integers(2**62, size=len(sample.target)))
    ties = Ties(keys, keys, sample.groups, sample.times, None, None)
    folds = make_folds(ties, sample.classes and sample.target, SplitSettings(repeats=repeats))
    predictors = {name: model(sample, name) for name in sample.table} | {BASELINE: baseline(sample)}
    return FoldScores(
        [len(train) for train, _ in folds],
        [len(test) for _, test in folds],
        scored_variance(sample, folds),
        {name: validate(sample, folds, one)[0].folds for name, one in predictors.items()},
        None if sample.groups is None else len(np.unique(sample.groups)),
        forward=sample.times is not None,
        has_classes=sample.classes is not None,
    )


def outcomes(kind, n_models, tables, model=line, seed=0):
    """The outcome of each table (rows) under each metric that can rank (columns)."""
    rng, found = np.random.default_rng(seed), []
    for _ in range(tables):
        folds = fold_scores(rng, kind(rng, n_models), model)
        metrics = [name for name in folds.scores[BASELINE] if METRICS[name].ranks]
        found.append({metric: compare(folds, metric).outcome for metric in metrics})
    return pd.DataFrame(found)


def first_repeats(folds, repeats):
    end = repeats * SplitSettings.folds
    scores = {name: {"rmse": one["rmse"][:end]} for name, one in folds.scores.items()}
    return replace(
        folds, train_rows=folds.train_rows[:end], test_rows=folds.test_rows[:end], scores=scores
    )


def cost_of_fewer_repeats(n_rows, tables, seed=0):
    """By repeats: how often the outcome is that of 10, and the advice's mean loss in RMSE.

    The second of two lines is truly better by up to 20%, and the first counts as simpler.
    """
    rng, found = np.random.default_rng(seed), []
    complexity = {"x0": (1, 1), "x1": (2, 1)}
    for _ in range(tables):
        signal, gap = rng.normal(size=n_rows), rng.uniform(0, 0.2)
        # Each feature is the signal blurred, which leaves a share of its variance unexplained.
        left = np.array([1.1 * (1 + gap) ** 2 - 1, 0.1])
        features = signal[:, None] + np.sqrt(left / (1 - left)) * rng.normal(size=(n_rows, 2))
        folds = fold_scores(rng, sample_from(features, signal + rng.normal(size=n_rows)), line, 10)
        verdicts = {n: compare(first_repeats(folds, n), "rmse", complexity) for n in range(1, 11)}
        found += [
            (repeats, one.outcome == verdicts[10].outcome, gap * (one.recommended != "x1"))
            for repeats, one in verdicts.items()
        ]
    return pd.DataFrame(found, columns=["repeats", "same", "loss"]).groupby("repeats").mean()


def run(tables):
    kinds = (plain, discrete, skewed, eight_groups, time_series, two_classes, rare_class)
    cases = [(kind, 2, line, tables) for kind in kinds]
    cases += [(plain, 4, line, tables), (plain, 2, neighbours, max(tables // 5, 1))]
    for kind, n_models, model, count in cases:
        rates = (outcomes(kind, n_models, count, model) == "winner").mean()
        shown = ", ".join(f"{metric} {rate:.1%}" for metric, rate in rates.items())
        print(
            f"{kind.__name__}, {n_models} x {model.__name__}, {count} tables: {shown}", flush=True
        )
    useful = (outcomes(pure_noise, 3, tables) != "no_better_than_baseline").mean()
    print(f"pure noise, 3 lines, some model beats the baseline: {useful.max():.1%}")

    print("\nrows, auto | repeats: same outcome as with 10, mean loss of the advice")
    for n_rows in (150, 600, 1200, 3000, 10_000, 20_000):
        cost = cost_of_fewer_repeats(n_rows, max(tables // 5, 1))
        cells = (f"{n}: {cost.same[n]:.0%} {cost.loss[n]:.2%}" for n in (1, 2, 3, 5, 10))
        print(f"{n_rows}, {auto_repeats(n_rows)} | {' | '.join(cells)}", flush=True)
