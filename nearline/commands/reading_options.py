"""Command-line options that stand for settings under `data`."""

import re
from argparse import ArgumentParser, BooleanOptionalAction, Namespace, _ArgumentGroup
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import fields
from typing import Any

from nearline.errors import NearlineError
from nearline.settings.params import DataSettings


def add_reading_options(parser: ArgumentParser) -> _ArgumentGroup:
    group = parser.add_argument_group("rarely needed, as under `data` in params.yaml")
    group.add_argument("--columns", nargs="+", metavar="NAME", help="for a file with no header")
    group.add_argument("--skip-lines", nargs="+", type=int, metavar="LINE")
    group.add_argument("--missing-values", nargs="+", metavar="CODE", help="or COLUMN=CODE")
    group.add_argument("--separator")
    group.add_argument("--decimal", metavar="MARK", help='"." or ","')
    group.add_argument("--encoding")
    group.add_argument("--sheet")
    group.add_argument("--day-first", action=BooleanOptionalAction)
    return group


def given_settings(arguments: Namespace) -> dict[str, Any]:
    values = {field.name: getattr(arguments, field.name, None) for field in fields(DataSettings)}
    settings = {name: value for name, value in values.items() if value is not None}
    if "missing_values" in settings:
        settings["missing_values"] = _codes(settings["missing_values"])
    return settings


def _codes(words: list[str]) -> list[str] | dict[str, list[str]]:
    """`-200 n.d.` as a list, and `depth=-9.99 age=99` by column."""
    pairs = [word.rpartition("=") for word in words]
    if not any(column for column, _, _ in pairs):
        return words
    by_column: dict[str, list[str]] = {}
    for column, _, code in pairs:
        if not column:
            raise NearlineError(
                f"--missing-values: {code!r} names no column, while others do. Write all as "
                "COLUMN=CODE, or none."
            )
        by_column.setdefault(column, []).append(code)
    return by_column


@contextmanager
def naming_options(arguments: Namespace) -> Iterator[None]:
    """Where an error names settings, add the options that set them for this command."""
    try:
        yield
    except NearlineError as error:
        named = dict.fromkeys(re.findall(r"\bdata\.(\w+)", str(error)))
        options = [
            f"data.{name} is --{name.replace('_', '-')}"
            for name in named
            if hasattr(arguments, name)
        ]
        if not options:
            raise
        raise NearlineError(f"{error}\nFor this command, {', '.join(options)}.") from None
