"""The syntax of `terms`: a:b, log(a), sqrt(a), weekday(d) and month(d). Nothing is evaluated."""

import re
from dataclasses import dataclass

import numpy as np

from nearline.arrays import Array
from nearline.errors import NearlineError, listing
from nearline.frame import BLANK, Categories, Dates, Sample
from nearline.names import Names

DOMAINS = {"log": "above 0", "sqrt": "of 0 or more"}
NUMBER_FUNCTIONS = tuple(DOMAINS)
_CALENDAR = {
    "weekday": ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"],
    "month": ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"],
}
DATE_FUNCTIONS = tuple(_CALENDAR)
_FUNCTIONS = NUMBER_FUNCTIONS + DATE_FUNCTIONS
_CALL = re.compile(r"\s*(\w+)\((.*)\)\s*")


@dataclass(frozen=True)
class Variable:
    """A column, or a function of one."""

    column: str
    function: str = ""

    def __str__(self) -> str:
        return f"{self.function}({self.column})" if self.function else self.column


def outside_domain(function: str, values: Array) -> Array:
    return values <= 0 if function == "log" else values < 0


def calendar_levels(function: str, dates: Dates) -> Categories:
    local = dates.checked().local
    if function == "weekday":
        position = (local.astype("datetime64[D]").astype(np.int64) + 3) % 7  # day 0 was a Thursday
    else:
        position = local.astype("datetime64[M]").astype(np.int64) % 12
    levels = [*_CALENDAR[function], BLANK]
    return Categories(np.where(np.isnat(local), len(levels) - 1, position), levels)


class TermParser:
    def __init__(self, sample: Sample, prefix: str) -> None:
        self._sample, self._prefix = sample, prefix
        self._names = Names([*sample.frame.names, *sample.left_out])

    def feature(self, name: str) -> Variable:
        key = f"{self._prefix}features"
        return self._checked(Variable(self._names.require(name, key)), key)

    def term(self, text: str) -> list[Variable]:
        key = f"{self._prefix}terms"
        variables = self._product(text.strip()) if text.count(":") <= 12 else None
        if variables is None:
            unknown = next((part for part in text.split(":") if not self._variable(part)), text)
            call = _CALL.fullmatch(unknown)
            if call and call[1] not in _FUNCTIONS:
                raise NearlineError(
                    f"{key}: {text!r} is no column, and {call[1]!r} is no function. "
                    f"Use a:b, or one of {listing(_FUNCTIONS)}."
                )
            variables = [Variable(self._names.require(call[2] if call else unknown, key))]
        return [self._checked(variable, key) for variable in variables]

    def _product(self, text: str) -> list[Variable] | None:
        """Try the longest first factor first: a real name wins, even one that holds a colon."""
        if whole := self._variable(text):
            return [whole]
        for colon in reversed([found.start() for found in re.finditer(":", text)]):
            first = self._variable(text[:colon])
            if first and (rest := self._product(text[colon + 1 :])):
                return [first, *rest]
        return None

    def _variable(self, text: str) -> Variable | None:
        if (column := self._names.find(text.strip())) is not None:
            return Variable(column)
        call = _CALL.fullmatch(text)
        if call and call[1] in _FUNCTIONS:
            column = self._names.find(call[2].strip())
            return None if column is None else Variable(column, call[1])
        return None

    def _checked(self, variable: Variable, key: str) -> Variable:
        frame, column = self._sample.frame, variable.column
        if column == self._sample.target_name and column not in frame.names:
            raise NearlineError(f"{key} names the target {column!r}. Remove it there.")
        reason = self._sample.left_out.get(column, "")
        lacks_dates = column not in frame.dates and "data.exclude" not in reason
        if variable.function in DATE_FUNCTIONS and lacks_dates:
            raise NearlineError(
                f"{key}: {variable} needs dates, and {column!r} holds none. "
                "Write them like 2024-01-31."
            )
        if column not in frame.names:
            raise NearlineError(
                f"{key}: the column {column!r} is not among data.features ({reason}). "
                "List it there, or choose another."
            )
        if variable.function not in DATE_FUNCTIONS and column in frame.dates:
            raise NearlineError(
                f"{key}: {column!r} holds dates. Use weekday({column}) or month({column}) in terms."
            )
        if variable.function in NUMBER_FUNCTIONS and column in frame.categories:
            raise NearlineError(
                f"{key}: {variable} needs numbers, and {column!r} holds categories. Remove it."
            )
        return variable
