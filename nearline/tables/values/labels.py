"""Text cells as the levels of a category."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable
from contextlib import suppress
from decimal import Decimal

from nearline.tables.schema import BLANK
from nearline.tables.values.missing import PANDAS_WORDS, code_numbers
from nearline.tables.values.texts import tidy

_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d{1,3})?", re.ASCII)
_CLOCK = re.compile(r"(\d\d?):(\d\d)(?::00)? ?([AP]M)?", re.IGNORECASE)
_ZERO_FRACTION = re.compile(r"^(-?\d+)\.0+$")
_FLAGS = ("TRUE", "FALSE", "True", "False")


def sort_levels(levels: Iterable[str]) -> list[str]:
    """In an order that the rows' own leaves no trace in, with 2 before 10."""
    ordered = sorted(levels)
    with suppress(ValueError):
        return sorted(ordered, key=lambda level: int(_ZERO_FRACTION.sub(r"\1", level)))
    return ordered


def label_of(text: str, missing: list[str]) -> str:
    """A blank, or one of the user's missing codes, is the level (blank). NA stays NA."""
    label = tidy(text)
    if not label or label in missing:
        return BLANK
    is_code = missing and _NUMBER.fullmatch(label) and float(label) in code_numbers(missing)
    return BLANK if is_code else label


def plain_levels(labels: Iterable[str]) -> set[str]:
    """With one spelling for true and false, and, in a column of whole numbers, for 2 and 2.0."""
    levels = {label.lower() if label in _FLAGS else label for label in labels}
    whole = {_ZERO_FRACTION.sub(r"\1", level) for level in levels}
    is_numeric = all(re.fullmatch(r"-?\d+", level) for level in whole - {BLANK, *PANDAS_WORDS})
    return whole if is_numeric else levels


def commonest_spellings(counts: Counter[str]) -> set[str]:
    """One spelling of each word: that of Male, male and MALE which most rows have."""
    keys = {label: _word_key(label) for label in counts}
    # A spelling like AaBb shows that case has a meaning in this word.
    cased = {key.casefold() for key in keys.values() if key != key.casefold()}
    commonest: dict[str, str] = {}
    for label in sorted(counts, key=lambda label: (-counts[label], label)):
        is_own = keys[label] in cased or _NUMBER.fullmatch(label)
        commonest.setdefault(label if is_own else keys[label], label)
    return set(commonest.values())


def _word_key(label: str) -> str:
    """Short or mixed-case codes, like Aa and aA, stay apart."""
    word = unicodedata.normalize("NFKC", label).removesuffix(".")
    is_word = len(word) > 2 or word.lower() == "no"
    is_ordinary = word in (word.lower(), word.upper(), word.title(), word.capitalize())
    return word.casefold() if is_word and is_ordinary else label


def _value_key(label: str) -> Hashable:
    """What is left of a label once pandas or a spreadsheet has taken it for a value."""
    if label == BLANK or label in PANDAS_WORDS:
        return None
    if _NUMBER.fullmatch(label):
        return Decimal(label)
    if label.lower() in ("false", "true"):
        return Decimal(label.lower() == "true")
    if clock := _CLOCK.fullmatch(label):
        hour, half = int(clock[1]), (clock[3] or "").upper()
        if half:
            hour = hour % 12 + (12 if half == "PM" else 0)
        return hour, clock[2]
    return label


class Levels:
    """Finds the level that a label stands for: itself, or the only one that it can respell."""

    def __init__(self, levels: list[str]) -> None:
        self._exact = set(levels)
        self._by_word: dict[str, list[str]] = defaultdict(list)
        self._by_value: dict[Hashable, list[str]] = defaultdict(list)
        for level in levels:
            self._by_word[_word_key(level)].append(level)
            self._by_value[_value_key(level)].append(level)

    def __contains__(self, label: str) -> bool:
        return label in self._exact

    def of_equal_value(self, label: str) -> list[str]:
        return self._by_value.get(_value_key(label), [])

    def find(self, label: str) -> str:
        """The label itself if it stands for none of the levels."""
        if label in self._exact or not self._exact:
            return label
        for alike in (self._by_word.get(_word_key(label), []), self.of_equal_value(label)):
            if len(alike) == 1:
                return alike[0]
        return label
