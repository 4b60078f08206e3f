"""Which level of a category gets no column, and is the one that the others are compared with."""

import numpy as np

from nearline.errors import NearlineError, suggestion
from nearline.models.encoding.terms import Formula, Part, Term
from nearline.names import Names


def choose_references(terms: list[Term], formula: Formula) -> None:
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


def require_references(categories: list[Part], formula: Formula) -> None:
    """A fold may lack a level, so only the fit on all rows checks this."""
    levels = {str(part.variable): part.levels or [] for part in categories}
    key = f"{formula.prefix}reference"
    for name, level in (formula.reference or {}).items():
        known = levels[Names(levels).require(name, key, "the model's categories")]
        if _find_level(level, known) is None:
            raise NearlineError(f"{key}: {name} has no level {level!r}. {suggestion(level, known)}")


def _find_level(level: str, levels: list[str]) -> int | None:
    if level in levels:
        return levels.index(level)
    alike = [at for at, known in enumerate(levels) if known.casefold() == level.casefold()]
    return alike[0] if len(alike) == 1 else None
