"""Whether a table's rows depend on each other along one of its dates."""

import pandas as pd

from nearline.arrays import Array
from nearline.cleaning.target import target_values
from nearline.models.kinds.linear_errors import most_dependent_date
from nearline.models.kinds.ols import OLS
from nearline.models.sample import Sample
from nearline.system.threads import single_threaded_blas


def date_of_dependence(table: pd.DataFrame, target: str, groups: Array | None = None) -> str | None:
    """The date column that least squares' standard errors would allow for, if any.

    `table` is typed, and holds the features, the dates and the target.
    """
    values, classes = target_values(table[target])
    sample = Sample(table.drop(columns=target), target, values, classes, missing="regression")
    if "date" not in sample.kinds.values():
        return None
    if set(sample.kinds.values()) == {"date"}:  # a constant feature leaves the mean to be fitted
        sample = Sample(sample.table.assign(**{target: 0.0}), target, values, classes)
    model = OLS()
    training = model.fit_sample(sample, predictions_only=True)
    fit = model.fitted_.state.fit
    if not fit.residual_squares.any():
        return None
    with single_threaded_blas():
        residuals = fit.residuals(training.matrix, training.targets)
        return most_dependent_date(training.dates, residuals, groups)
