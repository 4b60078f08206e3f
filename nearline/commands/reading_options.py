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
    group.add_argument("--missing-values", nargs="+", metavar="CODE")
    group.add_argument("--separator")
    group.add_argument("--decimal", metavar="MARK", help='"." or ","')
    group.add_argument("--encoding")
    group.add_argument("--sheet")
    group.add_argument("--day-first", action=BooleanOptionalAction)
    return group


def given_settings(arguments: Namespace) -> dict[str, Any]:
    values = {field.name: getattr(arguments, field.name, None) for field in fields(DataSettings)}
    return {name: value for name, value in values.items() if value is not None}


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
