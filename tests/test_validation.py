import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats
from sklearn import metrics
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import cross_val_predict
from sklearn.pipeline import make_pipeline

from nearline import KNN, NearlineError
from nearline.frame import Frame, Sample
from nearline.results.model import class_scores
from nearline.results.records import FoldScores, SplitSummary
from nearline.settings.params import SplitSettings
from nearline.splits.folds import row_identities
from nearline.splits.identity import row_hashes
from nearline.splits.splitting import make_folds
from nearline.validation.assess import assess
from nearline.validation.scores import validate
from nearline.validation.verdict import compare
from tests.support import clean, clean_iris, fit, verdict

SPLITS = [{}, {"group": "patient"}, {"time": "day"}, {"group": "patient", "time": "day"}]


@pytest.fixture
def table(rng):
    table = pd.DataFrame({"x": rng.normal(size=90).round(2), "z": rng.integers(0, 3, 90)})
    table["patient"] = [f"P{i}" for i in rng.integers(0, 15, 90)]
    table["day"] = pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(0, 30, 90), unit="D")
    return table.assign(y=(table.x + rng.normal(size=90)).round(2))


@pytest.fixture
def cleaned(tmp_path):
    def run(table, **settings):
        table.to_csv(tmp_path / "table.csv", index=False)
        return clean(tmp_path / "table.csv", **settings)

    return run


def test_scores_match_scikit_learn_on_a_table_with_gaps(table, cleaned):
    table.loc[::4, "x"] = np.nan
    dataset, _ = cleaned(table, features=["x", "z"], split={"repeats": 1})
    peer = make_pipeline(SimpleImputer(strategy="median", add_indicator=True), LinearRegression())
    X, y = table[["x", "z"]], table.y
    predicted = cross_val_predict(peer, X, y, cv=list(dataset.folds))
    expected = {
        "rmse": metrics.root_mean_squared_error(y, predicted),
        "r2": metrics.r2_score(y, predicted),
        "mae": metrics.mean_absolute_error(y, predicted),
    }
    assert fit(dataset, kind="ols").validation.cv == pytest.approx(expected)


def test_class_scores_match_scikit_learn():
    dataset, summary = clean_iris(target="class", split={"repeats": 1})
    result, sample = fit(dataset, kind="ols").validation, dataset.sample
    assert summary.task == "classification"
    assert result.train["accuracy"] == 127 / 150
    assert_allclose(result.confusion, metrics.confusion_matrix(sample.target, result.predicted))
    assert result.cv["accuracy"] == metrics.accuracy_score(sample.target, result.predicted)
    found = pd.DataFrame(class_scores(result.confusion, sample.classes)).to_numpy()
    expected = metrics.precision_recall_fscore_support(sample.target, result.predicted)
    assert_allclose(found[:2], expected[:2])
    assert all(list(np.bincount(sample.target[test])) == [10] * 3 for _, test in dataset.folds)


@pytest.mark.parametrize("split", SPLITS)
def test_row_order_changes_neither_folds_nor_scores(table, cleaned, split):
    table = pd.concat([table, table[:20]])
    settings = {"split": {"repeats": 2, **split}}
    (first, one), (second, two) = (cleaned(t, **settings) for t in (table, table.iloc[::-1, ::-1]))
    assert one.split.fingerprint == two.split.fingerprint
    for kind in ("ols", "knn", "ridge"):
        assert fit(first, kind=kind).validation.cv == pytest.approx(
            fit(second, kind=kind).validation.cv
        )


def test_experiments_on_the_same_rows_share_folds(table, cleaned):
    def fingerprint(**settings):
        return cleaned(table, **settings)[1].split.fingerprint

    assert fingerprint() == fingerprint(features=["x"]) == fingerprint(categorical=["z"])
    assert fingerprint() != fingerprint(split={"seed": 1})


def test_groups_stay_on_one_side_and_training_rows_are_earlier(table, cleaned):
    for train, test in cleaned(table, split={"group": "patient"})[0].folds:
        assert set(table.patient[train]).isdisjoint(table.patient[test])
        assert len(train) + len(test) == 90
    dataset, summary = cleaned(table, split={"time": "day"})
    assert (summary.split.folds, summary.split.repeats) == (5, 1)
    assert all(table.day[train].max() < table.day[test].min() for train, test in dataset.folds)


@pytest.mark.parametrize(
    ("present", "tested_share"),
    [
        pytest.param(lambda store, week: store >= 0, 0.5, id="balanced"),
        pytest.param(lambda store, week: (store > 0) | (week < 3), 0.5, id="one closes early"),
        pytest.param(lambda store, week: (week - store).between(0, 1), 1, id="staggered"),
    ],
)
def test_groups_with_time_leave_half_the_past_to_train_on(cleaned, rng, present, tested_share):
    panel = pd.DataFrame(np.indices((24, 24)).reshape(2, -1).T, columns=["store", "week"])
    panel = panel[present(panel.store, panel.week)].reset_index(drop=True)
    panel[["x", "y"]] = rng.normal(size=(len(panel), 2))
    dataset, _ = cleaned(panel, split={"group": "store", "time": "week"})
    for train, test in dataset.folds:
        assert set(panel.store[train]).isdisjoint(panel.store[test])
        assert panel.week[train].max() < panel.week[test].min()
        assert 2 * len(train) >= (panel.week < panel.week[test].min()).sum()
        in_span = panel.week.between(panel.week[test].min(), panel.week[test].max())
        assert len(test) / in_span.sum() == pytest.approx(tested_share, abs=0.05)
    assert fit(dataset, kind="knn").description.tuning.method == "forward validation"


def test_one_group_cannot_be_tested_on_others(table, cleaned):
    with pytest.raises(NearlineError, match="no earlier rows of another 'patient'"):
        cleaned(table.assign(patient="P1"), split=SPLITS[-1])


def test_very_uneven_times_still_fill_every_fold(table, cleaned):
    for times in ([0] * 85 + [1, 2, 3, 4, 5], [1, 2, 3, 4, 5] + [6] * 85):
        folds = cleaned(table.assign(t=times), split={"time": "t"})[0].folds
        assert all(len(train) and len(test) for train, test in folds)


def test_ignored_dates_and_identifiers_are_named_with_their_setting(table, cleaned):
    warnings = " ".join(cleaned(table)[1].split.warnings)
    assert "set split.group: patient" in warnings
    assert "set split.time: day" in warnings
    assert not clean_iris()[1].split.warnings


def test_split_group_clusters_the_standard_errors(table, cleaned):
    dataset, _ = cleaned(table, split={"group": "patient", "repeats": 1})
    assert fit(dataset, kind="ols").description.statistics["standard_errors"] == "clustered"


@pytest.mark.parametrize("kind", ["ols", "knn", "ridge"])
def test_a_class_or_level_with_one_row_does_not_stop_the_run(table, cleaned, kind):
    table["y"], table["g"] = ["rare", *np.where(table.x[1:] > 0, "up", "down")], ["a", "b"] * 45
    table.loc[3, "g"] = "once"
    dataset, _ = cleaned(table, features=["x", "g"], split={"repeats": 1})
    assert fit(dataset, kind=kind).validation.cv["accuracy"] > 0.8


@pytest.mark.parametrize("kind", ["ols", "knn", "ridge"])
def test_a_held_out_row_changes_nothing_that_its_fold_learned(table, cleaned, kind):
    table.loc[::5, "x"] = np.nan
    dataset, _ = cleaned(table, split={"repeats": 1})
    sample, (_, test) = dataset.sample, next(iter(dataset.folds))
    before = fit(dataset, kind=kind, terms=["x:z"]).validation.predicted
    sample.frame.numbers[test[0]], sample.target[test[0]] = 1e4, -1e4
    sample.frame.categories["patient"].levels.append("new")
    sample.frame.categories["patient"].codes[test[0]] = (
        len(sample.frame.categories["patient"].levels) - 1
    )
    after = fit(dataset, kind=kind, terms=["x:z"]).validation.predicted
    assert (after[test[1:]] == before[test[1:]]).all()
    assert not np.allclose(np.delete(after, test), np.delete(before, test))


def test_too_few_rows_for_the_folds(table, cleaned):
    with pytest.raises(NearlineError, match=r"split.folds is 5, which needs 5 usable rows"):
        cleaned(table[:4], features=["x"])
    with pytest.raises(NearlineError, match=r"models.m.k is 130, .* 120 training rows in a fold"):
        fit(clean_iris()[0], kind="knn", k=130)


def test_the_interval_has_nadeau_and_bengio_s_standard_error():
    dataset, _ = clean_iris(target="class")
    results = {kind: fit(dataset, kind=kind).validation for kind in ("ols", "knn")}
    comparison = verdict(dataset.sample, dataset.folds, results)
    gaps = np.subtract(results["knn"].folds["accuracy"], results["ols"].folds["accuracy"])
    margin = stats.t.ppf(0.975, 10) * np.sqrt((1 / 50 + 30 / 120) * gaps.var(ddof=1))
    lead = comparison.differences[0]
    assert (comparison.winner, lead.other) == ("knn", "ols")
    assert_allclose([lead.ci_low, lead.ci_high], [gaps.mean() - margin, gaps.mean() + margin])


def test_identical_models_are_too_close_to_call(table, cleaned):
    dataset, _ = cleaned(table[:88], features=["x"])
    result = fit(dataset, kind="ols").validation
    comparison = verdict(dataset.sample, dataset.folds, {"one": result, "same": result})
    assert comparison.outcome == "too_close"
    assert comparison.ranking[0].score == pytest.approx(result.cv["rmse"])


@pytest.mark.parametrize("seed", range(5))
def test_a_good_model_of_a_skewed_target_beats_the_baseline(cleaned, seed):
    rng = np.random.default_rng(seed)
    x = rng.lognormal(0, 1.5, 500)
    dataset, _ = cleaned(pd.DataFrame({"x": x, "y": 2 * x + rng.normal(size=500) / 10}))
    result = fit(dataset, kind="ols").validation
    comparison = verdict(dataset.sample, dataset.folds, {"one": result, "same": result})
    assert comparison.verdict.endswith("one does beat the baseline.")


def simulated_outcome(rng, n_models, discrete, signal, n_groups=0, k=None):
    """Each model is a line, or KNN, on its own feature, and all features matter equally."""
    draws = rng.normal(size=(100, n_models + 1))
    if discrete:
        draws = 2.0 * (draws > 0)
    groups = np.arange(100) % n_groups if n_groups else None
    if n_groups:
        draws += rng.normal(size=(n_groups, n_models + 1))[groups]
    y = signal * draws[:, 1:].sum(axis=1) + draws[:, 0]
    columns = {f"x{i}": column for i, column in enumerate(draws.T[1:])}
    sample = Sample(Frame.of(columns, 100), "y", y, groups=groups)
    identities = row_identities(row_hashes({**columns, "y": y}, 100))
    folds = make_folds(sample, identities, SplitSettings())

    def validation(name, x):
        def line(train, test):
            mean, centred = y[train].mean(), x - x[train].mean()
            slope = centred[train] @ y[train] / (centred[train] @ centred[train])
            return (mean + slope * centred[test])[:, None], None

        if k:
            return assess(KNN(k=k, features=[name]), sample, folds).validation
        return validate(sample, folds, line, line(slice(None), slice(None)))

    return verdict(
        sample, folds, {name: validation(name, x) for name, x in columns.items()}
    ).outcome


def test_a_few_groups_do_not_make_false_winners(rng):
    outcomes = [simulated_outcome(rng, 2, False, 2, n_groups=6) for _ in range(300)]
    assert outcomes.count("winner") / 300 <= 0.075


def test_a_model_ranked_below_the_baseline_never_beats_it():
    # One row in each fold: the model is nearer in most, and far off in a few.
    baseline = np.tile([1.0] * 19 + [10.0], 5)
    model = np.tile([0.2] * 19 + [11.5], 5)
    scores = {"baseline": {"rmse": baseline}, "a": {"rmse": model}, "b": {"rmse": baseline - 3e-3}}
    scores["b"]["rmse"] += np.resize([0.05, -0.05], 100) * (baseline == 1)
    folds = FoldScores([99] * 100, [1] * 100, 1.0, scores)
    comparison = compare(folds, SplitSummary(100, 1, None, None, "", []))
    assert [one.model for one in comparison.ranking] == ["b", "baseline", "a"]
    assert comparison.outcome == "no_better_than_baseline"


@pytest.mark.parametrize("discrete", [False, True])
@pytest.mark.parametrize("n_models", [2, 3, 4])
def test_equally_good_models_rarely_get_a_winner(rng, n_models, discrete):
    outcomes = [simulated_outcome(rng, n_models, discrete, signal=1) for _ in range(300)]
    assert outcomes.count("winner") / 300 <= 0.075  # 5%, and two standard errors of this count
    assert outcomes.count("too_close") > 20


def test_pure_noise_does_not_beat_the_baseline(rng):
    outcomes = [simulated_outcome(rng, 3, discrete=False, signal=0) for _ in range(200)]
    assert outcomes.count("no_better_than_baseline") >= 195
