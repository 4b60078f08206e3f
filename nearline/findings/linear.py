"""What to distrust in a linear model's coefficients. Terms can name levels, so only details do."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from nearline.errors import counted, listing
from nearline.findings.record import Finding
from nearline.words.formats import number

HIGH_VIF = 10
_MOST_NAMED = 6


def linear_findings(model: str, statistics: dict[str, Any]) -> list[Finding]:
    """Other kinds' statistics give none."""
    found = [*_about_the_fit(statistics), *_about_errors(statistics), *_about_terms(statistics)]
    return [replace(finding, model=model) for finding in found]


def _about_the_fit(statistics: dict[str, Any]) -> Iterator[Finding]:
    if statistics.get("separated"):
        yield Finding(
            "separation",
            "caution",
            "The features separate some classes perfectly, in all rows or at a rare level, so the "
            "likeliest coefficients are infinite. A weak prior keeps them finite, and the largest "
            "odds ratios and their tests owe much to it. Check that no feature gives the class "
            "away, and merge rare levels.",
        )
    if statistics.get("df_residual") == 0:
        yield Finding(
            "exact_fit",
            "caution",
            f"The {statistics['rows']:,} rows do not outnumber the terms, so the fit is exact, "
            "and standard errors, tests, AIC and BIC are undefined. Use fewer terms or ridge.",
        )
    elif statistics.get("residual_std_error") == 0:
        yield Finding(
            "perfect_fit",
            "caution",
            "The fit is perfect, so standard errors are 0 and tests, AIC and BIC are undefined. "
            "Check that no feature was computed from the target.",
        )


def _about_errors(statistics: dict[str, Any]) -> Iterator[Finding]:
    if date := statistics.get("errors_along"):
        yield Finding(
            "serial_errors",
            "note",
            f"The standard errors allow for dependence along {date}, but the folds do not. "
            f"Set split.time to {date}.",
            column=date,
        )
    if (terms := statistics.get("terms_without_errors")) and statistics.get("df_residual") != 0:
        kind = statistics["standard_errors"]
        unit = {"hc3": "row", "clustered": "group", "serial": "time"}.get(kind, "group or time")
        yield Finding(
            "no_standard_error",
            "note",
            f"A term that rests on one {unit} has no standard error, and is left out of the "
            "tests. Merge rare levels.",
            f"No {kind} standard error exists for {listing(terms, _MOST_NAMED)}.",
        )


def _about_terms(statistics: dict[str, Any]) -> Iterator[Finding]:
    if (aliased := statistics.get("aliased")) and statistics.get("df_residual") != 0:
        causes = [
            f"{name} is aliased and has no coefficient: "
            + (f"it depends exactly on {listing(on, _MOST_NAMED)}." if on else "it is constant.")
            for name, on in list(aliased.items())[:_MOST_NAMED]
        ]
        yield Finding(
            "aliased",
            "note",
            f"{counted(statistics['aliased_terms'], 'term')} got no coefficient, adding nothing to "
            "the earlier ones. Leave such features out, or list the coarser of two nested "
            "categories first.",
            " ".join(causes),
        )
    high = {name: vif for name, vif in statistics.get("vif", {}).items() if vif and vif > HIGH_VIF}
    if high:
        worst_first = sorted(high, key=high.__getitem__, reverse=True)
        shown = (f"{name} ({number(high[name], 3)})" for name in worst_first)
        yield Finding(
            "collinear",
            "note",
            f"Some terms are strongly collinear (VIF above {HIGH_VIF}), so their separate effects "
            "are hard to tell apart. Predictions do not suffer.",
            f"The highest: {listing(shown, _MOST_NAMED)}.",
        )
