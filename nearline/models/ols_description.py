"""A least-squares fit's figures, tests and cautions, in numbers and in plain words."""

from dataclasses import asdict

import numpy as np
import pandas as pd

from nearline.arrays import Array
from nearline.errors import listing
from nearline.maths import inference
from nearline.maths.inference import Covariance, FTest
from nearline.maths.least_squares import Solution
from nearline.maths.statistics import critical_t, explained_share, two_sided_p
from nearline.models.encoding import Encoding
from nearline.models.linear import defined
from nearline.models.training import Description
from nearline.words.formats import number, p_value

HIGH_VIF = 10


class Describer:
    def __init__(
        self, fit: Solution, names: list[str], estimates: pd.DataFrame, alpha: float
    ) -> None:
        self._fit, self._names, self._alpha = fit, names, alpha
        self._kept = fit.factor.kept
        self._slopes = np.arange(fit.basis.intercept, len(self._kept))
        figures = {"rows": fit.n_rows, "df_residual": inference.residual_df(fit)}
        self.description = Description({**figures, "statements": [], "cautions": []}, estimates)

    def add_collinearity(self, inflation: Array, condition: float) -> None:
        fit, names, cautions = self._fit, self._names, self.description.statistics["cautions"]
        aliased = {
            names[column]: [names[self._kept[term]] for term in self._slopes if weights[term]]
            for column, weights in zip(
                np.setdiff1d(np.arange(len(names)), self._kept),
                fit.factor.dependencies.T,
                strict=True,
            )
        }
        for name, sources in list(aliased.items())[:10]:
            cause = "it is constant" if fit.basis.intercept else "it is all zero"
            cause = f"it depends exactly on {listing(sources, 6)}" if sources else cause
            cautions.append(f"{name} is aliased and has no coefficient: {cause}.")
        if len(aliased) > 10:
            cautions.append(f"{len(aliased) - 10} more terms are aliased. Ridge keeps them all.")
        if any("[" in source for sources in aliased.values() for source in sources):
            cautions.append(
                "Where categories are nested, list the coarser one first: a level that training "
                "never saw can then still use it."
            )

        vif = {names[self._kept[term]]: float(inflation[term]) for term in self._slopes}
        if high := [
            name for name in sorted(vif, key=vif.__getitem__)[::-1] if vif[name] > HIGH_VIF
        ]:
            shown = listing((f"{name} ({number(vif[name], 3)})" for name in high), 6)
            cautions.append(
                f"Strongly collinear terms (VIF above {HIGH_VIF}): {shown}. Their separate "
                "effects are hard to tell apart."
            )
        self.description.terms["vif"] = self.description.terms["term"].map(vif).astype(float)
        self.description.statistics |= {
            "condition_number": defined(condition),
            "aliased": aliased,
            "vif": vif,
        }

    def add_inference(self, covariance: Covariance | None, encoding: Encoding) -> None:
        if covariance is None:
            self.description.statistics["statements"].append(
                "Each class's indicator is fitted separately, and the largest prediction wins. "
                "Indicators break the assumptions of t and F tests, so there are none."
            )
            return
        self._add_fit_statistics(covariance)
        self._add_t_tests(covariance)
        self._add_f_tests(covariance, encoding)
        references = {
            f"{part.variable}[{part.levels[part.reference]}]": None
            for term in encoding.terms
            for part in term.parts
            if part.levels and part.reference is not None
        }
        if references:
            self.description.statistics["statements"].append(
                f"Reference levels: {listing(references, 50)}."
            )
        self._explain_undefined(covariance)

    def _add_fit_statistics(self, covariance: Covariance) -> None:
        fit, rank = self._fit, len(self._kept)
        n, df, residual = fit.n_rows, inference.residual_df(fit), fit.residual_squares[0]
        totals = {"r2": (fit.total_squares[0], n - 1)}
        if not fit.basis.intercept:
            totals["r2_uncentred"] = (fit.uncentred_squares[0], n)
        statistics = self.description.statistics
        for name, (total, total_df) in totals.items():
            statistics[name] = defined(explained_share(residual, total))
            statistics[f"adjusted_{name}"] = defined(1 - residual / df / (total / total_df))
        deviance = n * (np.log(2 * np.pi * residual / n) + 1)
        statistics |= {
            "residual_std_error": defined(np.sqrt(inference.residual_variance(fit))),
            "aic": defined(deviance + 2 * rank),
            "bic": defined(deviance + np.log(n) * rank),
            "standard_errors": covariance.kind,
            "alpha": self._alpha,
        }

    def _add_t_tests(self, covariance: Covariance) -> None:
        estimates = self._fit.coefficients[:, 0]
        errors = inference.standard_errors(self._fit, covariance)
        t = np.where(errors > 0, estimates / errors, np.nan)
        margins = critical_t(covariance.df, self._alpha) * errors
        p = two_sided_p(covariance.df, t)
        columns = {"std_error": errors, "t": t, "p": p}
        columns |= {"ci_low": estimates - margins, "ci_high": estimates + margins}
        self.description.terms = self.description.terms.join(pd.DataFrame(columns, self._kept))

    def _add_f_tests(self, covariance: Covariance, encoding: Encoding) -> None:
        statistics = self.description.statistics
        overall = inference.f_test(self._fit, covariance, self._slopes)
        # Without an intercept, the test is against 0 rather than against the mean.
        null = (
            "no linear relationship"
            if self._fit.basis.intercept
            else "the target's mean is 0 everywhere"
        )
        statistics["f_test"] = self._decide(overall, null)
        statistics["category_tests"] = {}
        encoded, spans = self._kept - self._fit.basis.intercept, encoding.spans
        for term in (term for term, _ in spans if any(part.levels for part in term.parts)):
            # Beside its interactions, a term alone is the effect only where the others are 0.
            involved = [(one, span) for one, span in spans if one.variables >= term.variables]
            columns = [column for _, span in involved for column in range(span.start, span.stop)]
            categories = [part for one, _ in involved for part in one.parts if part.levels]
            names = listing(one.name for one, _ in involved)
            every_level = any(part.reference is None for part in categories)
            equal = every_level and len(categories) == 1
            if equal:
                hypothesis = f"every level of {names} has the same coefficient"
            elif every_level:
                hypothesis = f"every coefficient of {names} is 0"
            else:
                where = f" in any of {names}" if len(involved) > 1 else ""
                hypothesis = f"{term.name} has no effect{where}, given the other terms"
            terms = np.flatnonzero(np.isin(encoded, columns))
            test = inference.f_test(self._fit, covariance, terms, equal=equal)
            statistics["category_tests"][term.name] = self._decide(test, hypothesis)

    def _decide(self, test: FTest | None, hypothesis: str) -> dict[str, object] | None:
        if test is None:
            self.description.statistics["statements"].append(
                f'The hypothesis "{hypothesis}" cannot be tested: its terms have no usable '
                "standard errors, or outnumber the groups."
            )
            return None
        rejected = test.p < self._alpha
        decision = (
            f'The hypothesis "{hypothesis}" is {"rejected" if rejected else "not rejected"} at '
            f"{self._alpha:g} (F = {number(test.f)} on {test.df_numerator} and "
            f"{test.df_denominator} degrees of freedom, "
            f"p {'= ' * (test.p > 0)}{p_value(test.p)})."
        )
        self.description.statistics["statements"].append(decision)
        return {**asdict(test), "rejected": rejected, "decision": decision}

    def _explain_undefined(self, covariance: Covariance) -> None:
        fit, cautions = self._fit, self.description.statistics["cautions"]
        if covariance.kind == "clustered":
            self.description.statistics["statements"].append(
                f"Standard errors are clustered by {covariance.df + 1:,} groups."
            )
        if not inference.residual_df(fit):
            cautions.insert(
                0,
                f"The {fit.n_rows} rows do not outnumber the terms, so the fit is exact, "
                "and standard errors, tests, AIC and BIC are undefined. Use fewer terms or ridge.",
            )
        elif not fit.residual_squares[0]:
            cautions.append(
                "The fit is perfect, so standard errors are 0 and tests, AIC and BIC are "
                "undefined. Check that no feature was computed from the target."
            )
        elif covariance.undefined.any():
            unit = "row (of leverage 1)" if covariance.kind == "hc3" else "group"
            terms = listing(self._names[column] for column in self._kept[covariance.undefined])
            cautions.append(
                f"No {covariance.kind} standard error exists for {terms}: each rests on one {unit}."
            )
