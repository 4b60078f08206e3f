"""What a model learns about its columns from the training rows: terms, levels and filling."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
import pandas as pd

from nearline.arrays import Array
from nearline.errors import NearlineError
from nearline.limits import MAX_COLUMNS, require_few_levels, require_within
from nearline.models.encoding.filling import Filling
from nearline.models.encoding.functions import FUNCTIONS, days
from nearline.models.encoding.references import choose_references
from nearline.models.encoding.term_syntax import TermParser
from nearline.models.encoding.terms import MISSING, Formula, Part, Term, Variable
from nearline.models.sample import Sample
from nearline.tables.schema import BLANK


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
            choose_references(list(terms.values()), formula)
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
