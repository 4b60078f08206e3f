"""A linear model's figures as tables and sentences."""

from typing import Any

import pandas as pd

from nearline.errors import listing
from nearline.findings.linear import linear_findings
from nearline.words.formats import number, p_value, text_table, wrapped

_TITLES = {"ols": "Least squares fit", "logistic": "Logistic regression"}
_STATISTICS = {
    "rows": "Rows",
    "df_residual": "Residual degrees of freedom",
    "r2": "R²",
    "adjusted_r2": "Adjusted R²",
    "r2_uncentred": "R², uncentred",
    "adjusted_r2_uncentred": "Adjusted R², uncentred",
    "residual_std_error": "Residual standard error",
    "deviance": "Deviance",
    "pseudo_r2": "McFadden's R²",
    "aic": "AIC",
    "bic": "BIC",
    "condition_number": "Condition number",
    "standard_errors": "Standard errors",
}
_ERRORS = {
    "classical": "they take the rows as independent, and the model's spread as right",
    "hc3": "they allow the spread to differ from row to row",
    "clustered": "they allow rows of one group to be alike",
    "serial": "they allow rows close in time to be alike",
    "clustered and serial": "they allow rows of one group, or close in time, to be alike",
}


class Summary(str):
    """Text that shows as itself at a prompt."""

    __slots__ = ()

    def __repr__(self) -> str:
        return str(self)


def summary(kind: str, response: str, terms: pd.DataFrame, statistics: dict[str, Any]) -> Summary:
    findings = (f"{one.text} {one.detail}".strip() for one in linear_findings(kind, statistics))
    sections = [
        f"{_TITLES[kind]} of {response}",
        text_table(coefficient_table(terms, statistics)),
        text_table(statistics_table(statistics)),
    ]
    if statistics.get("category_tests"):
        sections.append(text_table(category_table(statistics)))
    return Summary("\n\n".join([*sections, wrapped([*linear_statements(statistics), *findings])]))


def coefficient_table(terms: pd.DataFrame, statistics: dict[str, Any]) -> list[list[str]]:
    """Columns that are empty throughout are left out."""
    percent = f"{100 - 100 * statistics.get('alpha', 0.05):g}%"
    shown = {
        "term": ("term", str),
        "estimate": ("estimate", lambda value: number(value, 6) or "aliased"),
        "std_error": ("std. error", number),
        "t": ("t", lambda value: number(value, 3)),
        "p": ("p", p_value),
        "ci_low": (f"{percent} low", number),
        "ci_high": (f"{percent} high", number),
        "odds_ratio": ("odds ratio", number),
        "vif": ("VIF", lambda value: number(value, 3)),
    }
    columns = [
        [label, *terms[name].map(spell)] for name, (label, spell) in shown.items() if name in terms
    ]
    return [list(row) for row in zip(*(one for one in columns if any(one[1:])), strict=True)]


def statistics_table(statistics: dict[str, Any]) -> list[list[str]]:
    def shown(value: float | str | None) -> str:
        return value if isinstance(value, str) else number(value, 6) or "undefined"

    return [
        [label, shown(statistics[key])] for key, label in _STATISTICS.items() if key in statistics
    ]


def category_table(statistics: dict[str, Any]) -> list[list[str]]:
    """Each category's test of having no effect, given the other terms."""
    rows = [["category", "F", "degrees of freedom", "p"]]
    for name, test in statistics["category_tests"].items():
        if test is None:
            rows.append([name, "no test", "", ""])
        else:
            rows.append([name, number(test["f"]), _degrees(test), p_value(test["p"])])
    return rows


def linear_statements(statistics: dict[str, Any]) -> list[str]:
    """What there is to say about any linear model. Other kinds' statistics give nothing."""
    if "penalty" in statistics:
        how = f"chosen by {statistics['chosen_by']}" if statistics.get("chosen_by") else "as set"
        return [
            f"The penalty is {number(statistics['penalty'])}, {how}. "
            "It shrinks the coefficients towards zero, so they have no p-values."
        ]
    statements = []
    if kind := statistics.get("standard_errors"):
        statements += [_overall_test(statistics), f"Standard errors are {kind}: {_ERRORS[kind]}."]
    elif "reference_class" in statistics:
        statements.append("There are too many coefficients for standard errors and tests.")
    elif "df_residual" in statistics:
        statements.append(
            "Each class's indicator is fitted separately, and the largest prediction wins. "
            "Indicators break the assumptions of t and F tests, so there are none."
        )
    if "reference_class" in statistics:
        statements.append(f"Estimates are log-odds against {statistics['reference_class']}.")
    if references := statistics.get("reference_levels"):
        statements.append(f"Reference levels: {listing(references)}.")
    return statements


def _overall_test(statistics: dict[str, Any]) -> str:
    # Without an intercept, the test is against 0 rather than against the mean.
    is_centred = "r2_uncentred" not in statistics
    null = "no linear relationship" if is_centred else "the target's mean is 0 everywhere"
    if (test := statistics["f_test"]) is None:
        return (
            f'The hypothesis "{null}" cannot be tested: its terms have no usable standard errors, '
            "or are too many for these rows, groups or times."
        )
    outcome = "rejected" if test["rejected"] else "not rejected"
    p = f"p = {p_value(test['p'])}" if test["p"] else f"p {p_value(0)}"
    return (
        f'The hypothesis "{null}" is {outcome} at {statistics["alpha"]:g} '
        f"(F = {number(test['f'])} on {_degrees(test)} degrees of freedom, {p})."
    )


def _degrees(test: dict[str, Any]) -> str:
    return f"{test['df_numerator']:,} and {number(test['df_denominator']) or 'infinite'}"
