"""Which panels each picture has, and the data behind them."""

from functools import partial
from statistics import NormalDist
from typing import Any

import numpy as np

from nearline.arrays import Array
from nearline.frame import Categories, Sample
from nearline.report import marks
from nearline.report.canvas import Panel
from nearline.report.overview import Overview, sampling_note, shown_rows
from nearline.report.run import Profile
from nearline.report.style import GREY, distinct_labels, label
from nearline.results.records import HIGHER_IS_BETTER, METRIC_LABELS, Comparison
from nearline.settings.params import BASELINE

MAX_NAMES = 15
MAX_CLASSES_SHOWN = 30


def data_panels(sample: Sample, overview: Overview) -> list[Panel]:
    rows = shown_rows(len(sample.target))
    by = overview.colour_by and overview.colour_by[rows]
    target = sample.target if sample.classes is None else Categories(sample.target, sample.classes)
    panels, main = [], list(overview.association)[:4]
    for name, short in zip(main, distinct_labels(main, 1.8, 9.5), strict=True):
        feature = sample.frame.categories.get(name) or sample.frame.number(name)
        (x, x_names), (y, y_names) = _axis(feature[rows], 1), _axis(target[rows], 2)
        draw = partial(marks.points, x=x, y=y, colour=GREY, by=by)
        note = sampling_note(len(rows), len(sample.target))
        title = f"{label(sample.target_name, 1.5)} against {short}"
        panels.append(Panel(title, draw, name, sample.target_name, note, x_names, y_names))
    return panels


def _axis(column: Array | Categories, seed: int) -> tuple[Array, list[str]]:
    """Positions along an axis: numbers as they are, and the commonest levels with jitter."""
    if not isinstance(column, Categories):
        return column, []
    commonest = np.sort(np.argsort(-column.counts(), kind="stable")[:MAX_NAMES])
    names = [column.levels[level] for level in commonest]
    position = column.codes_in(names)
    jitter = np.random.default_rng(seed).uniform(-0.28, 0.28, len(position))
    others = ["(others)"] if (position < 0).any() else []
    return np.where(position < 0, len(names), position) + jitter, names + others


def score_panels(comparison: Comparison, colours: dict[str, str], target: str) -> list[Panel]:
    metric, ranking, gaps = (
        METRIC_LABELS[comparison.metric],
        comparison.ranking,
        comparison.differences,
    )
    direction = "higher" if HIGHER_IS_BETTER[comparison.metric] else "lower"
    names, others = [one.model for one in ranking], [one.other for one in gaps]
    scores = partial(
        marks.intervals,
        values=np.array([(one.score, one.ci_low, one.ci_high) for one in ranking]),
        colours=[colours[name] for name in names],
        reference=ranking[names.index(BASELINE)].score,
    )
    leads = partial(
        marks.intervals,
        values=np.array([(one.difference, one.ci_low, one.ci_high) for one in gaps]),
        colours=[colours[name] for name in others],
        reference=0,
    )
    return [
        Panel(
            f"Scores for {target}",
            scores,
            f"cross-validated {metric} ({direction} is better)",
            note="With 95% intervals. The dashed line is the baseline.",
            y_names=names,
        ),
        Panel(
            f"Lead of {names[0]} over each other model",
            leads,
            f"mean difference in {metric} per fold",
            note="A 95% interval that crosses 0 is too close to call.",
            y_names=others,
        ),
    ]


def fit_panel(
    name: str, profile: Profile, sample: Sample, overview: Overview, colour: str
) -> Panel:
    rows, feature = shown_rows(len(sample.target)), profile.feature
    draw = partial(
        marks.fitted_curve,
        x=sample.frame.number(feature)[rows],
        y=sample.target[rows],
        by=overview.colour_by and overview.colour_by[rows],
        profile=profile,
        colour=colour,
    )
    note = sampling_note(len(rows), len(sample.target))
    return Panel(f"{name}: the points and the fit", draw, feature, sample.target_name, note)


def model_panels(name: str, result: Any, sample: Sample, colour: str) -> list[Panel]:
    panels, description = [_out_of_fold(result, sample, colour)], result.description
    scale = f" of {result.transformed}" if result.transformed else ""
    if tuning := description.tuning:
        curve = partial(marks.tuning_curve, tuning=tuning, colour=colour)
        note = f"By {tuning.method}."
        panels.append(
            Panel(f"error against {tuning.setting}", curve, tuning.setting, f"RMSE{scale}", note)
        )
    if sample.classes is None:
        panels += _coefficients(description, colour, scale)
    if description.rows:
        panels += _diagnostics(description, colour, scale)
    for panel in panels:
        panel.title = f"{name}: {panel.title}"
    return panels


def _out_of_fold(result: Any, sample: Sample, colour: str) -> Panel:
    axes = f"predicted {sample.target_name}", f"actual {sample.target_name}"
    counts, predicted = result.validation.confusion, result.validation.predicted
    if counts is not None and sample.classes is not None:
        shown = np.sort(np.argsort(-counts.sum(axis=1), kind="stable")[:MAX_CLASSES_SHOWN])
        names = [sample.classes[position] for position in shown]
        which = f"The {len(shown)} commonest classes. " if len(shown) < len(counts) else ""
        note = f"{which}Rows per repeat; shade: share of the class."
        draw = partial(marks.confusion, counts=counts[np.ix_(shown, shown)], colour=colour)
        return Panel(
            "confusion matrix, out of fold",
            draw,
            *axes,
            note,
            names,
            names,
            2 if len(names) > 12 else 1,
        )
    scored = np.flatnonzero(~np.isnan(predicted))
    rows = scored[shown_rows(len(scored))]
    draw = partial(marks.against_diagonal, x=sample.target[rows], y=predicted[rows], colour=colour)
    note = sampling_note(len(rows), len(scored))
    return Panel("predicted against actual, out of fold", draw, axes[1], axes[0], note)


def _coefficients(description: Any, colour: str, scale: str) -> list[Panel]:
    effects = {
        row.term: np.array([row.estimate, row.ci_low, row.ci_high], float) * row.spread
        for row in description.coefficients
        if row.estimate is not None and row.spread
    }
    if not effects:
        return []
    names = sorted(effects, key=lambda term: -abs(effects[term][0]))[:MAX_NAMES]
    values = np.array([effects[term] for term in names])
    notes = [f"The {len(names)} largest of {len(effects):,}."] if len(names) < len(effects) else []
    if np.isfinite(values[:, 1]).any():
        notes.append(f"With {100 - 100 * description.statistics['alpha']:g}% intervals.")
    draw = partial(marks.intervals, values=values, colours=[colour] * len(names), reference=0)
    return [
        Panel(
            f"coefficients{scale}",
            draw,
            "coefficient × SD of term",
            note=" ".join(notes),
            y_names=names,
        )
    ]


def _diagnostics(description: Any, colour: str, scale: str) -> list[Panel]:
    usable = np.isfinite(description.rows["cooks_distance"])
    if usable.sum() < 3:
        return []
    fitted, residual, leverage, cook = (
        description.rows[key][usable]
        for key in ("fitted", "residual", "leverage", "cooks_distance")
    )
    standardised = residual / (description.statistics["residual_std_error"] * np.sqrt(1 - leverage))
    # A sample would miss the very rows that these panels exist to show.
    rows = np.union1d(shown_rows(len(fitted)), np.argpartition(cook, -min(25, len(cook)))[-25:])
    note = sampling_note(len(rows), len(fitted), ", with the most influential")
    bands = np.array_split(np.argsort(fitted), int(np.clip(len(fitted) // 20, 2, 12)))

    def against_fitted(title: str, values: Array, name: str) -> Panel:
        trend = np.array([(fitted[band].mean(), values[band].mean()) for band in bands]).T
        draw = partial(marks.with_trend, x=fitted[rows], y=values[rows], colour=colour, trend=trend)
        return Panel(title, draw, f"fitted value{scale}", name, note)

    n_rows, tail = len(fitted), np.arange(min(100, len(fitted)))
    ranks = np.unique([*tail, *np.linspace(0, n_rows - 1, 1000).astype(int), *(n_rows - 1 - tail)])
    normal = np.array([NormalDist().inv_cdf((rank + 0.5) / n_rows) for rank in ranks])
    quantiles = partial(
        marks.against_diagonal, x=normal, y=np.sort(standardised)[ranks], colour=colour
    )

    influence = partial(
        marks.leverage,
        x=leverage[rows],
        y=standardised[rows],
        colour=colour,
        rank=description.statistics["rows"] - description.statistics["df_residual"],
        distance=min(0.5, float(f"{cook.max() / 2:.1g}")),
    )
    quantile_note = sampling_note(len(ranks), n_rows, ", with both tails")
    return [
        against_fitted("residuals against fitted", residual, "residual"),
        Panel("normal Q-Q", quantiles, "normal quantile", "standardised residual", quantile_note),
        against_fitted("scale-location", np.sqrt(np.abs(standardised)), "√|standardised residual|"),
        Panel("residuals against leverage", influence, "leverage", "standardised residual", note),
    ]
