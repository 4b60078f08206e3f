"""What a model learns about its columns from the training rows: terms, levels and filling."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import product
from math import prod

import numpy as np
import pandas as pd

from nearline.arrays import Array
from nearline.errors import NearlineError, suggestion
from nearline.limits import MAX_COLUMNS, require_few_levels, require_within
from nearline.models.filling import Filling
from nearline.models.functions import FUNCTIONS, days
from nearline.models.sample import Sample
from nearline.models.terms import TermParser, Variable
from nearline.names import Names
from nearline.tables.schema import BLANK

MISSING = "missing"  # the function that marks a filled value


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
        return 1 if self.levels is None else len(self.levels) - (self.reference is not None)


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


@dataclass
class Encoding:
    terms: list[Term]
    filling: Filling
    average_unseen: bool

    @classmethod
    def learn(cls, sample: Sample, formula: Formula) -> "Encoding":
        listed = [_learn_term(sample, factors) for factors in _listed(sample, formula)]
        parts = [part for term in listed for part in term.parts]
        filling, incomplete = Filling.learn(
            sample,
            numbers=[part.variable.column for part in parts if part.levels is None],
            categories=[
                part.variable.column for part in parts if part.levels and not part.variable.function
            ],
        )
        listed += (Term([Part(Variable(column, MISSING))]) for column in incomplete)
        terms: dict[tuple[str, ...], Term] = {}
        for term in listed:
            terms.setdefault(term.key, term)
        if formula.contrasts:
            _choose_references(list(terms.values()), formula)
        encoding = cls(list(terms.values()), filling, formula.average_unseen)
        require_width(encoding.spans[-1][1].stop, formula.prefix)
        return encoding

    @cached_property
    def parts(self) -> list[Part]:
        """One for each variable."""
        return list({part.variable: part for term in self.terms for part in term.parts}.values())

    @cached_property
    def categories(self) -> list[Part]:
        """The same for those that have levels."""
        found = (part for term in self.terms for part in term.parts if part.levels)
        return list({part.variable: part for part in found}.values())

    @cached_property
    def columns(self) -> list[str]:
        """The table's columns that the model reads."""
        return list(dict.fromkeys(part.variable.column for part in self.parts))

    @property
    def labels(self) -> list[str]:
        return [label for term in self.terms for label in term.labels]

    @cached_property
    def spans(self) -> list[tuple[Term, slice]]:
        """Each term with its place among the encoded columns."""
        spans, start = [], 0
        for term in self.terms:
            spans.append((term, slice(start, start + term.width)))
            start = spans[-1][1].stop
        return spans

    @cached_property
    def number_terms(self) -> list[Term]:
        """The term behind each column of a matrix's `numbers`."""
        return [term for term in self.terms if not term.is_category for _ in range(term.width)]

    def require_references(self, reference: dict[str, str], prefix: str) -> None:
        """A fold may lack a level, so only the fit on all rows checks this."""
        levels = {str(part.variable): part.levels for part in self.categories}
        for name, level in reference.items():
            key = f"{prefix}reference"
            known = levels[Names(levels).require(name, key, "the model's categories")]
            if _find_level(level, known) is None:
                raise NearlineError(
                    f"{key}: {name} has no level {level!r}. {suggestion(level, known)}"
                )


def require_width(width: int, prefix: str) -> None:
    require_within(
        width,
        MAX_COLUMNS,
        f"{prefix}features, as columns after encoding",
        "Leave out features or terms with many levels, or lower the degree.",
    )


def levels_of(table: pd.DataFrame, variable: Variable) -> tuple[Array, list[str]]:
    """Each row's position in a list of levels, and that list."""
    column = table[variable.column]
    if not variable.function:
        return column.array.codes, column.array.categories.tolist()
    function, values = FUNCTIONS[variable.function], days(column)
    codes = function.apply(np.nan_to_num(values)).astype(np.int32)
    return np.where(np.isnan(values), len(function.levels), codes), [*function.levels, BLANK]


def _listed(sample: Sample, formula: Formula) -> list[list[Variable]]:
    parser = TermParser(sample, formula.prefix)
    if formula.features is None:
        listed = [[Variable(name)] for name, kind in sample.kinds.items() if kind != "date"]
    else:
        listed = [[parser.feature(name)] for name in formula.features]
    listed += [product for text in formula.terms for product in parser.terms(text)]
    if not listed:
        raise NearlineError(
            f"{formula.prefix}features has no column to use. List one, or for dates add trend(), "
            "weekday() or month() to terms."
        )
    return listed


def _learn_term(sample: Sample, factors: list[Variable]) -> Term:
    if len(factors) == 1 and sample.kinds[factors[0].column] == "number":
        return _number_term(factors[0])
    return Term([_learn_part(sample, variable) for variable in factors])


@lru_cache(maxsize=MAX_COLUMNS)
def _number_term(variable: Variable) -> Term:
    """It learns nothing from the rows, so all folds share it. A wide table has thousands."""
    return Term([Part(variable)])


def _learn_part(sample: Sample, variable: Variable) -> Part:
    function = FUNCTIONS.get(variable.function)
    if sample.kinds[variable.column] != "category" and not (function and function.levels):
        return Part(variable)
    codes, levels = levels_of(sample.table, variable)
    counts = np.bincount(codes, minlength=len(levels))
    seen = np.flatnonzero(counts)
    require_few_levels(len(seen), variable.column)
    return Part(variable, [levels[at] for at in seen], (counts[seen] / len(codes)).tolist())


def _choose_references(terms: list[Term], formula: Formula) -> None:
    """A category leaves a level out if the rest of its term is in the model already."""
    spanned: set[tuple[str, ...]] = {()} if formula.intercept else set()
    for term in terms:
        for part in term.parts:
            if part.levels is not None:
                others = tuple(name for name in term.key if name != str(part.variable))
                part.reference = _reference(part, formula) if others in spanned else None
                spanned.add(others)  # by an earlier term, or now by this one's full set
        spanned.add(term.key)


def _reference(part: Part, formula: Formula) -> int:
    """The level asked for, or false for a flag, or else the commonest."""
    if (position := asked_reference(part, formula)) is not None:
        return position
    return 0 if part.levels == ["false", "true"] else int(np.argmax(part.shares or []))


def asked_reference(part: Part, formula: Formula) -> int | None:
    asked = formula.reference or {}
    name = Names(asked).find(str(part.variable))
    return None if name is None else _find_level(asked[name], part.levels or [])


def _find_level(level: str, levels: list[str]) -> int | None:
    if level in levels:
        return levels.index(level)
    alike = [at for at, known in enumerate(levels) if known.casefold() == level.casefold()]
    return alike[0] if len(alike) == 1 else None
