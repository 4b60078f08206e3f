"""The ways to write that a cell is missing."""

from contextlib import suppress

import numpy as np

from nearline.arrays import Array

NULL_WORDS = [
    *("N/A", "n/a", "NaN", "nan", "NULL", "<NA>", r"\N", "?"),
    *("#N/A", "#DIV/0!", "#VALUE!", "#NUM!", "#REF!", "#NAME?", "#NULL!"),
]
# What pandas reads as missing, in any column, unless it is told otherwise.
PANDAS_WORDS = [
    *("NA", "N/A", "n/a", "NaN", "nan", "NULL", "null", "None", "<NA>", "#N/A", "#NA", "#N/A N/A"),
    *("-NaN", "-nan", "1.#IND", "-1.#IND", "1.#QNAN", "-1.#QNAN"),
]
# All that stand for a missing number or date. Some, unlike NULL_WORDS, can also be a class.
MISSING_WORDS = [
    *("", "na", "n.a.", "NaT", "-", "--", "\N{EN DASH}", "\N{EM DASH}", ".", ".."),
    *dict.fromkeys(NULL_WORDS + PANDAS_WORDS),
]


def code_numbers(codes: list[str]) -> list[float]:
    """The codes that are numbers, which match however they are spelt: -200 as -200.0."""
    numbers = []
    for code in codes:
        with suppress(ValueError):
            numbers.append(float(code.replace(",", ".")))
    return numbers


def without_codes(values: Array, codes: list[str]) -> Array:
    numbers = code_numbers(codes)
    return np.where(np.isin(values, numbers), np.nan, values) if numbers else values
