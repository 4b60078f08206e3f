"""Results as rows of text, for the terminal and the report alike."""

from typing import Any

import pandas as pd

from nearline.errors import counted, listing
from nearline.results.model import class_scores
from nearline.results.records import (
    HIGHER_IS_BETTER,
    METRIC_LABELS,
    Comparison,
    DataSummary,
    Metrics,
)
from nearline.words.formats import number, p_value, text_table, wrapped

_TERM_COLUMNS = ["term", "estimate", "std_error", "t", "p", "ci_low", "ci_high", "vif"]
_STATISTICS = {
    "rows": "Rows",
    "df_residual": "Residual degrees of freedom",
    "r2": "R²",
    "adjusted_r2": "Adjusted R²",
    "r2_uncentred": "R², uncentred",
    "adjusted_r2_uncentred": "Adjusted R², uncentred",
    "residual_std_error": "Residual standard error",
    "aic": "AIC",
    "bic": "BIC",
    "condition_number": "Condition number",
    "standard_errors": "Standard errors",
}


def score_table(metrics: Metrics, comparison: Comparison) -> list[list[str]]:
    order = [ranked.model for ranked in comparison.ranking]
    columns = [(part, metric) for part, scores in metrics[order[0]].items() for metric in scores]

    def shown(name: str, part: str, metric: str) -> str:
        value = metrics[name][part][metric]
        return f"{value:z.4f}" if HIGHER_IS_BETTER[metric] and value > -10 else number(value)

    return [
        ["model", *(f"{part} {METRIC_LABELS[metric]}" for part, metric in columns)],
        *([name, *(shown(name, *column) for column in columns)] for name in order),
    ]


def difference_table(comparison: Comparison) -> list[list[str]]:
    best, metric = comparison.ranking[0].model, METRIC_LABELS[comparison.metric]
    return [
        [f"{best} against", f"lead in {metric}", "95% low", "95% high", "clear"],
        *(
            [
                one.other,
                *(number(value, 3) for value in (one.difference, one.ci_low, one.ci_high)),
                "yes" if one.clear else "no",
            ]
            for one in comparison.differences
        ),
    ]


def class_table(confusion: list[list[float]], classes: list[str]) -> list[list[str]]:
    return [
        ["class", "precision", "recall", "rows"],
        *(
            [name, *map(number, scores.values())]
            for name, scores in class_scores(confusion, classes).items()
        ),
    ]


def coefficient_table(terms: pd.DataFrame, statistics: dict[str, Any]) -> list[list[str]]:
    """Columns that are empty throughout are left out."""
    percent = f"{100 - 100 * statistics.get('alpha', 0.05):g}%"
    header = [
        "term",
        "estimate",
        "std. error",
        "t",
        "p",
        f"{percent} low",
        f"{percent} high",
        "VIF",
    ]
    rows = [
        [
            row.term,
            "aliased" if pd.isna(row.estimate) else number(row.estimate, 6),
            number(row.std_error),
            number(row.t, 3),
            p_value(row.p),
            number(row.ci_low),
            number(row.ci_high),
            number(row.vif, 3),
        ]
        for row in terms.reindex(columns=_TERM_COLUMNS).itertuples()
    ]
    used = [column for column in range(len(header)) if any(row[column] for row in rows)]
    return [[row[column] for column in used] for row in (header, *rows)]


def statistics_table(statistics: dict[str, Any]) -> list[list[str]]:
    def shown(value: float | str | None) -> str:
        return value if isinstance(value, str) else number(value, 6) or "undefined"

    return [
        [label, shown(statistics[key])] for key, label in _STATISTICS.items() if key in statistics
    ]


def cleaning_account(data: DataSummary) -> list[str]:
    """What cleaning did, a sentence for each kind of thing."""
    lines = [
        f"Using {data.rows_used:,} of {counted(data.rows_read, 'row')} and "
        f"{counted(len(data.features), 'feature')} to predict {data.target} ({data.task})."
    ]
    lines += (f"Dropped {counted(n, 'row')}: {reason}." for reason, n in data.dropped_rows.items())
    for reason in dict.fromkeys(data.dropped_columns.values()):
        names = (name for name, why in data.dropped_columns.items() if why == reason)
        lines.append(f"Left out {listing(names)}: {reason}.")
    if data.imputed:
        gaps = listing(f"{name} ({count:,})" for name, count in data.imputed.items())
        lines.append(f"Missing values take the training median and an indicator: {gaps}.")
    return lines + data.notes


def outcome_text(metrics: Metrics, comparison: Comparison, cautions: dict[str, list[str]]) -> str:
    """How a run ends: the scores, the verdict and what to bear in mind."""
    notes = [f"{name}: {caution}" for name, listed in cautions.items() for caution in listed[:3]]
    sentences = [comparison.verdict, comparison.assumption, *comparison.warnings, *notes]
    return f"{text_table(score_table(metrics, comparison))}\n\n{wrapped(sentences)}"
