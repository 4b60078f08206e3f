"""A model's terms: products of variables, each a number or a set of levels."""

from dataclasses import dataclass
from functools import cached_property
from itertools import product
from math import prod

MISSING = "missing"  # the function that marks a filled value


@dataclass(frozen=True)
class Variable:
    """A column, or a function or power of one."""

    column: str
    function: str = ""
    power: int = 1

    def __str__(self) -> str:
        name = f"{self.function}({self.column})" if self.function else self.column
        return name if self.power == 1 else f"{name}^{self.power}"


@dataclass
class Part:
    """One factor of a term: a number, or an indicator for each level but the reference."""

    variable: Variable
    levels: list[str] | None = None
    shares: list[float] | None = None  # of the training rows, at each level
    reference: int | None = None

    @property
    def labels(self) -> list[str]:
        if self.levels is None:
            return [str(self.variable)]
        shown = (level for index, level in enumerate(self.levels) if index != self.reference)
        return [f"{self.variable}[{level}]" for level in shown]

    @property
    def width(self) -> int:
        if self.levels is None:
            return 1
        return len(self.levels) if self.reference is None else len(self.levels) - 1


@dataclass
class Term:
    parts: list[Part]

    @property
    def name(self) -> str:
        return ":".join(str(part.variable) for part in self.parts)

    @property
    def feature(self) -> str:
        """What it tells about: a, log(a) and missing(a) are all about a."""
        return ":".join(dict.fromkeys(part.variable.column for part in self.parts))

    @property
    def labels(self) -> list[str]:
        return [":".join(labels) for labels in product(*(part.labels for part in self.parts))]

    @property
    def variables(self) -> set[Variable]:
        return {part.variable for part in self.parts}

    @cached_property
    def key(self) -> tuple[str, ...]:
        """The same for a:b and b:a."""
        return tuple(sorted(str(part.variable) for part in self.parts))

    @cached_property
    def width(self) -> int:
        return prod(part.width for part in self.parts)

    @cached_property
    def is_plain_number(self) -> bool:
        first, variable = self.parts[0], self.parts[0].variable
        is_plain = not variable.function and variable.power == 1
        return len(self.parts) == 1 and first.levels is None and is_plain

    @cached_property
    def is_category(self) -> bool:
        """Such a term stays one column of codes; every other is written out as numbers."""
        return len(self.parts) == 1 and self.parts[0].levels is not None

    @cached_property
    def is_indicator(self) -> bool:
        return all(part.levels or part.variable.function == MISSING for part in self.parts)


@dataclass
class Formula:
    """What a model asks of its encoding."""

    features: list[str] | None
    terms: list[str]
    prefix: str  # of the settings' keys in messages
    contrasts: bool = False  # leave a level out wherever other columns account for it
    intercept: bool = True
    reference: dict[str, str] | None = None
    average_unseen: bool = True  # an unseen level is the mix of the known ones, or else none
