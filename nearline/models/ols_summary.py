"""A least-squares fit as text."""

from nearline.models.training import Description
from nearline.words.formats import text_table, wrapped
from nearline.words.tables import coefficient_table, statistics_table


class Summary(str):
    """Text that shows as itself at a prompt."""

    __slots__ = ()

    def __repr__(self) -> str:
        return str(self)


def summarise(response: str, description: Description) -> Summary:
    sentences = [*description.statistics["statements"], *description.statistics["cautions"]]
    sections = [
        f"Least squares fit of {response}",
        text_table(coefficient_table(description.terms, description.statistics)),
        text_table(statistics_table(description.statistics)),
        wrapped(sentences),
    ]
    return Summary("\n\n".join(sections))
