"""The syntax of `terms`, such as a:b, a*b, a^2 and log(a). Nothing is evaluated."""

import re
from collections.abc import Callable
from dataclasses import replace
from itertools import combinations
from typing import TypeVar

from nearline.errors import NearlineError, listing
from nearline.models.encoding.functions import FUNCTIONS
from nearline.models.encoding.terms import Variable
from nearline.models.sample import Sample
from nearline.names import Names

T = TypeVar("T")
MAX_FACTORS = 8
_CALL = re.compile(r"(\w+)\((.*)\)")
_POWER = re.compile(r"(.*?)\s*(?:\^|\*\*)\s*([1-9]|1\d|20)")


class TermParser:
    def __init__(self, sample: Sample, prefix: str) -> None:
        self._sample, self._prefix = sample, prefix
        self._names = Names([*sample.kinds, *sample.left_out])

    def feature(self, name: str) -> Variable:
        key = f"{self._prefix}features"
        return self._checked(Variable(self._names.require(name, key)), key)

    def terms(self, text: str) -> list[list[Variable]]:
        """The products that one entry stands for: a*b gives a, b and a:b."""
        key = f"{self._prefix}terms"
        is_short = text.count(":") + text.count("*") < MAX_FACTORS
        crossed = _split(text, "*", self._product) if is_short else None
        if crossed is None:
            raise self._explain(text, key)
        return [
            [self._checked(variable, key) for product in chosen for variable in product]
            for size in range(1, len(crossed) + 1)
            for chosen in combinations(crossed, size)
        ]

    def _product(self, text: str) -> list[Variable] | None:
        return _split(text, ":", self._variable)

    def _variable(self, text: str) -> Variable | None:
        text = text.strip()
        if (column := self._names.find(text)) is not None:
            return Variable(column)
        if (power := _POWER.fullmatch(text)) and (base := self._variable(power[1])):
            return replace(base, power=base.power * int(power[2]))
        if (call := _CALL.fullmatch(text)) and call[1] in FUNCTIONS:
            column = self._names.find(call[2].strip())
            return None if column is None else Variable(column, call[1])
        return None

    def _explain(self, text: str, key: str) -> NearlineError:
        pieces = (piece.strip() for piece in re.split(r":|(?<!\*)\*(?!\*)", text))
        unknown = next((piece for piece in pieces if not self._variable(piece)), None)
        syntax = f"Use a:b, a*b, a^2 (powers up to 20), or one of {listing(FUNCTIONS)}."
        if unknown is None:
            return NearlineError(f"{key}: {text!r} has over {MAX_FACTORS} factors. Use fewer.")
        if power := _POWER.fullmatch(unknown):
            unknown = power[1]
        call = _CALL.fullmatch(unknown)
        if call and call[1] not in FUNCTIONS:
            return NearlineError(
                f"{key}: {text!r} is no column, and {call[1]!r} is no function. {syntax}"
            )
        if "^" not in unknown:
            self._names.require(call[2] if call else unknown, key)
        return NearlineError(f"{key}: {text!r} is no column or term. {syntax}")

    def _checked(self, variable: Variable, key: str) -> Variable:
        sample, column = self._sample, variable.column
        kind, function = sample.kinds.get(column), FUNCTIONS.get(variable.function)
        needs_dates = function is not None and function.takes == "date"
        if kind is None and column == sample.target_name:
            raise NearlineError(f"{key} names the target {column!r}. Remove it there.")
        if needs_dates and kind != "date" and column not in sample.excluded:
            why = f" that can be used ({sample.left_out[column]})" if kind is None else ""
            raise NearlineError(
                f"{key}: {variable} needs dates, and {column!r} holds none{why}. "
                "Write them like 2024-01-31."
            )
        if kind is None:
            raise NearlineError(
                f"{key}: the column {column!r} is not among data.features "
                f"({sample.left_out[column]}). List it there, or choose another."
            )
        if kind == "date" and not needs_dates:
            raise NearlineError(
                f"{key}: {column!r} holds dates. Use weekday({column}), month({column}) or "
                f"trend({column}) in terms."
            )
        gives_levels = kind == "category" or (function is not None and bool(function.levels))
        if (kind == "category" and function) or (gives_levels and variable.power > 1):
            raise NearlineError(
                f"{key}: {variable} needs numbers, and {column!r} gives categories. Remove it."
            )
        return variable


def _split(text: str, sign: str, parse: Callable[[str], T | None]) -> list[T] | None:
    """Try the longest first piece first: a real name wins, even one that holds the sign."""
    if whole := parse(text):
        return [whole]
    for position in reversed([at for at, letter in enumerate(text) if letter == sign]):
        first = parse(text[:position])
        if first and (rest := _split(text[position + 1 :], sign, parse)):
            return [first, *rest]
    return None
