"""What least squares and logistic regression share: standard errors and tests, in tidy tables."""

from abc import abstractmethod
from dataclasses import dataclass, replace
from typing import Annotated, Any, TypeVar

import numpy as np
import pandas as pd
from msgspec import Meta

from nearline.arrays import Array
from nearline.maths.linear.covariance import Covariance, FTest, f_test, standard_errors
from nearline.maths.linear.fit import Inferable
from nearline.maths.statistics import critical_t, two_sided_p
from nearline.models.conventions import UnavailableError
from nearline.models.encoding.terms import Formula
from nearline.models.kinds.linear import LinearModel, LinearState
from nearline.models.kinds.linear_errors import Choice, hypotheses
from nearline.models.training import Description, Training
from nearline.system.threads import single_threaded_blas
from nearline.words.linear import Summary, summary

COEFFICIENT_COLUMNS = ["estimate", "std_error", "t", "p", "ci_low", "ci_high", "vif"]
# The statistics are for people to read. The table of terms has every one.
MOST_LISTED_TERMS = 100
MOST_LISTED_SOURCES = 8


@dataclass
class InferenceState(LinearState):
    fit: Inferable
    covariance: Covariance | None = None  # None in a fold, or where no tests exist
    date: str | None = None  # the column that the errors allow for in place of split.time


Inferred = TypeVar("Inferred", bound=InferenceState)


def defined(figures: dict[str, float]) -> dict[str, float | None]:
    """As JSON can hold them."""
    return {name: float(value) if np.isfinite(value) else None for name, value in figures.items()}


@dataclass(kw_only=True, eq=False)
class InferenceModel(LinearModel[Inferred]):
    alpha: Annotated[float, Meta(gt=0, lt=1, description="a number between 0 and 1")] = 0.05
    standard_errors: Annotated[
        Choice, Meta(description="auto, classical, hc3, clustered or serial")
    ] = "auto"

    complexity = 1

    @abstractmethod
    def _terms(self) -> pd.DataFrame:
        """The estimates and their variance inflation."""

    @abstractmethod
    def _figures(self) -> dict[str, Any]:
        """This kind's own statistics."""

    @abstractmethod
    def _classical_test(self) -> FTest | None:
        """That no term has an effect, from the fit with and without them."""

    def _formula(self) -> Formula:
        return replace(super()._formula(), contrasts=True)

    def summary(self) -> Summary:
        """The coefficients, fit statistics and tests as text."""
        description = self._description()
        return summary(self.kind, self.fitted_.response, description.terms, description.statistics)

    @property
    def statistics_(self) -> dict[str, Any]:
        """The per-model figures, as in metrics/models.json."""
        return self._description().statistics

    @property
    def std_errors_(self) -> Array:
        """The standard error of each term of `coefficients()`, the intercept first."""
        state = self.fitted_.state
        if state.covariance is None:
            raise UnavailableError("this fit has no standard errors. Its summary() says why.")
        with single_threaded_blas():
            return standard_errors(state.fit, state.covariance)

    def coefficients(self) -> pd.DataFrame:
        """One row for each term: estimate, std_error, t, p, ci_low, ci_high and vif."""
        return self._tested_terms().set_index("term").reindex(columns=COEFFICIENT_COLUMNS)

    def describe(self, training: Training) -> Description:
        return self._description()

    def _coefficients(self) -> Array:
        fit = self.fitted_.state.fit
        values = fit.coefficients.copy()
        values[fit.aliased] = np.nan
        return values

    def _tested_terms(self) -> pd.DataFrame:
        terms, covariance = self._terms(), self.fitted_.state.covariance
        if covariance is None:
            return terms
        estimates, errors, df = terms["estimate"].to_numpy(), self.std_errors_, covariance.df
        t = estimates / np.where(errors > 0, errors, np.nan)
        margins = critical_t(df, self.fitted_.alpha) * errors
        bounds = {"ci_low": estimates - margins, "ci_high": estimates + margins}
        return terms.assign(std_error=errors, t=t, df=df, p=two_sided_p(df, t), **bounds)

    def _description(self) -> Description:
        state, encoding = self.fitted_.state, self.fitted_.encoding
        with single_threaded_blas(), np.errstate(all="ignore"):
            terms = self._tested_terms()
            statistics = {"rows": state.fit.n_rows, **self._figures(), **self._collinearity(terms)}
            if state.covariance is not None:
                statistics |= self._tests(state.covariance, terms)
        references = (
            f"{part.variable}[{part.levels[part.reference]}]"
            for term in encoding.terms
            for part in term.parts
            if part.levels and part.reference is not None
        )
        statistics["reference_levels"] = list(dict.fromkeys(references))
        return Description(statistics, terms)

    def _collinearity(self, terms: pd.DataFrame) -> dict[str, Any]:
        fit, names = self.fitted_.state.fit, self._names()
        first, aliased = fit.basis.linear.start, {}
        for at, weights in zip(fit.aliased[:MOST_LISTED_TERMS], fit.dependencies.T, strict=False):
            sources = first + np.flatnonzero(weights[first:])[:MOST_LISTED_SOURCES]
            aliased[names[at]] = [names[source] for source in sources]
        inflation = pd.Series(terms["vif"].to_numpy()[: len(names)], names).dropna()
        highest = inflation[inflation.rank(method="first", ascending=False) <= MOST_LISTED_TERMS]
        vif = defined(highest.to_dict())
        return {"aliased": aliased, "aliased_terms": len(fit.aliased), "vif": vif}

    def _tests(self, covariance: Covariance, terms: pd.DataFrame) -> dict[str, Any]:
        state, alpha, tests = self.fitted_.state, self.fitted_.alpha, {}
        for at, (name, one) in enumerate(hypotheses(state.fit, self.fitted_.encoding).items()):
            if name is None and covariance.kind == "classical":
                test = self._classical_test()
            else:
                test = f_test(state.fit, covariance, one, at)
            tests[name] = None if test is None else _as_record(test, alpha)
        lacking = terms.loc[terms["estimate"].notna() & terms["std_error"].isna(), "term"]
        return {
            "standard_errors": covariance.kind,
            "errors_along": state.date,
            "terms_without_errors": lacking.head(MOST_LISTED_TERMS).tolist(),
            "alpha": alpha,
            "f_test": tests.pop(None),
            "category_tests": tests,
        }


def _as_record(test: FTest, alpha: float) -> dict[str, Any]:
    figures = defined({"f": test.f, "df_denominator": test.df_denominator, "p": test.p})
    return {**figures, "df_numerator": test.df_numerator, "rejected": test.p < alpha}
