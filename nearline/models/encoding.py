"""What a model learns about its columns from the training rows: levels, medians and terms."""

from dataclasses import dataclass
from itertools import product
from math import prod

import numpy as np

from nearline.errors import NearlineError
from nearline.frame import BLANK, Categories, Frame, Sample, as_categories
from nearline.limits import MAX_COLUMNS, require_few_levels, require_within
from nearline.models.terms import DATE_FUNCTIONS, TermParser, Variable, calendar_levels

MISSING = "missing"  # the function that marks an imputed value
_BOOLEANS = {"0": "false", "1": "true", "false": "false", "true": "true"}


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
    def labels(self) -> list[str]:
        return [":".join(labels) for labels in product(*(part.labels for part in self.parts))]

    @property
    def variables(self) -> set[Variable]:
        return {part.variable for part in self.parts}

    @property
    def width(self) -> int:
        return prod(part.width for part in self.parts)

    @property
    def is_plain_number(self) -> bool:
        first = self.parts[0]
        return len(self.parts) == 1 and first.levels is None and not first.variable.function

    @property
    def is_indicator(self) -> bool:
        return all(part.levels or part.variable.function == MISSING for part in self.parts)


@dataclass
class Encoding:
    terms: list[Term]
    medians: dict[str, float]  # empty when missing values are not filled in

    @classmethod
    def learn(
        cls,
        sample: Sample,
        features: list[str] | None,
        terms: list[str],
        *,
        contrasts: bool,
        intercept: bool,
        prefix: str,
    ) -> "Encoding":
        """With `contrasts`, a level is left out wherever other columns already account for it."""
        frame, parser = sample.frame, TermParser(sample, prefix)
        if features is None:
            listed = [[Variable(name)] for name in frame.names if name not in frame.dates]
        else:
            listed = [[parser.feature(name)] for name in features]
        listed += [parser.term(text) for text in terms]
        if not listed:
            raise NearlineError(
                f"{prefix}features has no column to use. List one, or for dates add weekday() or "
                "month() to terms."
            )

        medians = {}
        if sample.impute:
            used = dict.fromkeys(variable.column for term in listed for variable in term)
            for name in (name for name in used if name in frame.number_positions):
                present = frame.number(name)[~np.isnan(frame.number(name))]
                medians[name] = float(np.median(present)) if len(present) else 1.0
                if len(present) < len(frame):
                    listed.append([Variable(name, MISSING)])

        spanned: set[frozenset[Variable]] = {frozenset()} if intercept else set()
        learned: dict[tuple[str, ...], Term] = {}
        for variables in listed:
            parts = [_learn_part(frame, variable) for variable in variables]
            for part in parts:
                others = frozenset(variables) - {part.variable}
                if part.shares is not None and contrasts:
                    part.reference = _reference(part) if others in spanned else None
                    spanned.add(others)  # by an earlier term, or now by this one's full set
            spanned.add(frozenset(variables))
            learned.setdefault(tuple(sorted(map(str, variables))), Term(parts))
        encoding = cls(list(learned.values()), medians)
        require_width(sum(term.width for term in encoding.terms), prefix)
        return encoding

    @property
    def parts(self) -> list[Part]:
        return [part for term in self.terms for part in term.parts]

    @property
    def columns(self) -> list[str]:
        """The table's columns that the model reads."""
        return list(dict.fromkeys(part.variable.column for part in self.parts))

    @property
    def labels(self) -> list[str]:
        return [label for term in self.terms for label in term.labels]

    def spans(self) -> list[tuple[Term, slice]]:
        """Each term with its place among the encoded columns."""
        spans, start = [], 0
        for term in self.terms:
            spans.append((term, slice(start, start + term.width)))
            start = spans[-1][1].stop
        return spans


def _reference(part: Part) -> int:
    """The commonest level, or false: a flag's coefficient is then that of its 0 and 1."""
    return 0 if part.levels == ["false", "true"] else int(np.argmax(part.shares or []))


def require_width(width: int, prefix: str) -> None:
    require_within(
        width,
        MAX_COLUMNS,
        f"{prefix}features, as columns after encoding",
        "Leave out features or terms with many levels, or lower the degree.",
    )


def levels_of(frame: Frame, variable: Variable, known: list[str] | None = None) -> Categories:
    if variable.function in DATE_FUNCTIONS:
        if variable.column not in frame.dates:
            raise NearlineError(f"{variable} needs dates in {variable.column!r}. Convert it.")
        return calendar_levels(variable.function, frame.dates[variable.column])
    if variable.column in frame.dates:
        raise NearlineError(f"{variable.column!r} held categories in training. Convert it to text.")
    column = frame.categories.get(variable.column) or as_categories(frame.number(variable.column))
    if known and {*known} <= {"false", "true", BLANK}:  # booleans often come back as 0 and 1
        return Categories(
            column.codes, [_BOOLEANS.get(level.lower(), level) for level in column.levels]
        )
    return column


def _learn_part(frame: Frame, variable: Variable) -> Part:
    if variable.column in frame.number_positions:
        return Part(variable)
    column = levels_of(frame, variable)
    counts = column.counts()
    seen = np.flatnonzero(counts)
    require_few_levels(len(seen), variable.column)
    return Part(variable, [column.levels[i] for i in seen], (counts[seen] / len(frame)).tolist())
