"""Predictions taken apart: a base value, and a part for each feature."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from nearline.arrays import Array
from nearline.models.fitted import Fitted
from nearline.system.threads import single_threaded_blas


@dataclass
class Explanation:
    """These sum to the prediction: on the fitted scale, and on the link scale for classes.

    The last axis is the targets: one for a number, one for two classes (the later), or each class.
    """

    base: Array
    features: dict[str, Array]  # rows x targets
    others: dict[str, Array]  # such as the neighbours' part


def explain(fitted: Fitted[Any], table: pd.DataFrame) -> Explanation | None:
    """None for a kind whose predictions are no such sum."""
    matrix = fitted.matrix(table)
    with single_threaded_blas():
        parts = fitted.state.parts(matrix)
    if parts is None:
        return None
    targets = slice(-1, None) if len(fitted.classes or []) == 2 else slice(None)
    encoding = fitted.encoding
    terms = [*encoding.number_terms, *(term for term in encoding.terms if term.is_category)]
    shape = parts.by_column[:, 0, targets].shape
    features = {term.feature: np.zeros(shape) for term in encoding.terms}
    for position, term in enumerate(terms):
        features[term.feature] += parts.by_column[:, position, targets]
    # The correction of a log is a constant on that scale, so exp of the sum is the prediction.
    base = parts.base[targets] + (fitted.smear if fitted.transform == "log" else 0)
    others = {name: part[:, targets] for name, part in parts.others.items()}
    return Explanation(base, features, others)
