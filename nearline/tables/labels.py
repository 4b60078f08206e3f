"""Text cells as the levels of a category."""

import re
import unicodedata

import numpy as np

from nearline.frame import BLANK, Categories, as_categories
from nearline.limits import MAX_LEVELS
from nearline.tables.arrow import Cells, distinct, is_text, to_numpy
from nearline.tables.layout import tidy
from nearline.tables.numbers import blank_codes


def read_labels(cells: Cells, missing_values: list[str]) -> Categories:
    """A blank, or one of the user's missing codes, is the level (blank). NA stays NA."""
    if not is_text(cells):
        blank_codes(values := to_numpy(cells), missing_values)
        return as_categories(values)
    codes, texts = distinct(cells)
    blank = {"", *missing_values}
    labels = (_label(text) for text in texts.to_pylist())
    return Categories.of(codes, [BLANK if label in blank else label for label in labels])


def _label(text: str) -> str:
    is_plain = text.isascii() and text.isalnum()  # the common case, which needs no tidying
    label = text if is_plain else re.sub(r"^(-?\d+)\.0+$", r"\1", tidy(text))
    return label.lower() if label in ("TRUE", "FALSE", "True", "False") else label


def spelling_key(label: str) -> str:
    """The same for Male, male and MALE. Short or mixed-case codes, like Aa and aA, stay apart."""
    word = unicodedata.normalize("NFKC", label).removesuffix(".")
    is_word = len(word) > 2 or word.lower() == "no"
    ordinary = word in (word.lower(), word.upper(), word.title(), word.capitalize())
    return word.casefold() if is_word and ordinary else label


def merge_spellings(column: Categories) -> tuple[Categories, list[str]]:
    """Give each word its commonest spelling. Also returns the spellings that went."""
    if len(column.levels) > MAX_LEVELS:
        return column, []
    keys = [spelling_key(level) for level in column.levels]
    # A spelling like AaBb shows that case has a meaning in this word.
    cased = {key.casefold() for key in keys if key != key.casefold()}
    keys = [level if key in cased else key for level, key in zip(column.levels, keys, strict=True)]
    commonest: dict[str, str] = {}
    for position in np.argsort(-column.counts(), kind="stable"):
        commonest.setdefault(keys[position], column.levels[position])
    merged = Categories.of(column.codes, [commonest[key] for key in keys])
    return merged, sorted(set(column.levels) - set(merged.levels))
