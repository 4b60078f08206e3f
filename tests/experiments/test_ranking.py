"""Ranking, on made-up errors whose true order is known."""

import numpy as np

from nearline.experiments.ranking import rank
from nearline.experiments.runs import Scores
from nearline.results.records import FoldScores

ROWS, FOLDS, REPEATS = 200, 5, 10


def scorer(rng):
    """Turns each model's errors by row into scores on shared, repeated folds."""
    folds = np.concatenate([rng.permutation(ROWS).reshape(FOLDS, -1) for _ in range(REPEATS)])
    sizes = [folds.shape[1]] * len(folds)

    def scores(**errors):
        by_fold = {
            m: {"rmse": np.sqrt((e[folds] ** 2).mean(1)).tolist()} for m, e in errors.items()
        }
        cv = {model: {"rmse": np.sqrt(np.mean(e**2))} for model, e in errors.items()}
        return Scores(None, cv, FoldScores([ROWS - size for size in sizes], sizes, 1.0, by_fold))

    return scores


def test_twenty_equal_settings_rarely_displace_the_base(rng):
    displaced = 0
    for _ in range(100):
        scores, shared = scorer(rng), rng.standard_t(3, ROWS)
        base, *others = (scores(knn=shared + rng.normal(size=ROWS)) for _ in range(21))
        displaced += rank(base, dict(enumerate(others)), "rmse").keep is not None
    assert displaced <= 5


def test_a_lead_that_is_clear_alone_is_not_among_many(rng):
    scores, errors = scorer(rng), rng.normal(size=ROWS)
    base = scores(knn=errors + 0.3 * rng.normal(size=ROWS))
    worse = {number: scores(knn=(2 + number) * errors) for number in range(50)}
    leads = [{"lead": scores(knn=share * errors)} for share in np.linspace(0.95, 1.05, 30)]
    alone = sum(rank(base, lead, "rmse").outcome == "winner" for lead in leads)
    assert alone > sum(rank(base, lead | worse, "rmse").outcome == "winner" for lead in leads) > 0


def test_equal_improvements_have_no_winner_but_one_is_kept(rng):
    scores, errors = scorer(rng), rng.normal(size=ROWS)
    runs = {name: scores(knn=errors + 0.2 * rng.normal(size=ROWS)) for name in "abc"}
    ranking = rank(scores(knn=2 * errors), runs, "rmse")
    assert ranking.outcome == "too_close"
    assert ranking.keep.score == min(run.cv["knn"]["rmse"] for run in runs.values())


def test_a_new_model_must_beat_the_best_and_a_changed_one_only_itself(rng):
    scores, errors = scorer(rng), rng.normal(size=ROWS)
    runs = {
        "tuned": scores(ols=errors, knn=2 * errors),
        "added": scores(ols=errors, knn=3 * errors, ridge=2 * errors),
        "removed": scores(knn=3 * errors),
        "unchanged": scores(ols=errors, knn=3 * errors),
    }
    standings = rank(scores(ols=errors, knn=3 * errors), runs, "rmse").standings
    assert {one.name: (one.model, one.base_model, one.result) for one in standings} == {
        "tuned": ("knn", "knn", "better"),
        "added": ("ridge", "ols", "worse"),
        "removed": ("knn", "ols", "worse"),
        "unchanged": ("ols", "ols", "same"),
    }
