"""Matching the column names that a user types to those in a table."""

import re
import unicodedata
from collections.abc import Iterable
from functools import cached_property

from nearline.errors import NearlineError, listing, suggestion

_IRIS_COLUMNS = {"sepal_length", "sepal_width", "petal_length", "petal_width", "class"}


def iris_hint(names: Iterable[str]) -> str:
    """What to add to an error about names that only the default table has."""
    if not _IRIS_COLUMNS.issuperset(names):
        return ""
    return (
        " If this is left over from iris, make these edits in params.yaml: `downloads: {}`, "
        "your file as data.path, `data.columns: null` (or your names), your data.target, "
        "and remove models.line or change its features."
    )


def fold_name(name: str) -> str:
    """The form in which letter case, spaces and underscores make no difference.

    Nor does a # before a name, which may just mark the header as a comment.
    """
    return re.sub(r"[\s_]+|^\s*#+(?=\s*\w)", "", unicodedata.normalize("NFKC", name)).casefold()


class Names:
    """A table's column names, looked up exactly or else by their folded form."""

    def __init__(self, names: Iterable[str]) -> None:
        self._exact = dict.fromkeys(names)

    @cached_property
    def _folded(self) -> dict[str, list[str]]:
        folded: dict[str, list[str]] = {}
        for name in self._exact:
            folded.setdefault(fold_name(name), []).append(name)
        return folded

    def find(self, name: str) -> str | None:
        if name in self._exact:
            return name
        matches = self._folded.get(fold_name(name), [])
        if len(matches) > 1:
            raise NearlineError(
                f"{name!r} could be any of the columns {listing(matches)}. Spell it exactly."
            )
        return matches[0] if matches else None

    def require(self, name: str, key: str, where: str | None = None) -> str:
        """The column that `key` names. `where` is for another table than that of data.path."""
        found = self.find(name)
        if found is None:
            hint = iris_hint([name]) if where is None else ""
            raise NearlineError(
                f"{key}: {where or 'the table'} has no column {name!r}. "
                f"{suggestion(name, self._exact)}{hint}"
            )
        return found
