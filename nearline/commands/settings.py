"""Command-line options that stand for settings under `data`."""

import re
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import fields
from typing import Any

from nearline.core.errors import NearlineError
from nearline.core.settings import DataSettings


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
