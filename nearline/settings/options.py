"""Checking settings against the dataclass that declares them."""

import math
from collections.abc import Mapping
from dataclasses import MISSING, fields
from functools import cache
from inspect import formatannotation
from typing import Annotated, Any, TypeVar, cast, get_origin, get_type_hints

import msgspec
from msgspec import Meta

from nearline.errors import NearlineError, suggestion

T = TypeVar("T")

# YAML reads the name 2014 as a number. A setting whose Meta has this `extra` gets it as text.
TEXT = {"text": True}
# A setting's description completes "expected ..." in its error.
Name = Annotated[str, Meta(description="a name", extra=TEXT)]
OptionalName = Annotated[str | None, Meta(description="a name, or null", extra=TEXT)]
NameList = Annotated[list[str], Meta(description="a list such as [a, b]", extra=TEXT)]
OptionalNameList = Annotated[
    list[str] | None, Meta(description="a list such as [a, b], or null", extra=TEXT)
]
Flag = Annotated[bool, Meta(description="true or false")]
Section = Annotated[dict[str, Any], Meta(description="a mapping of keys to values, or {}")]
Count = Annotated[int, Meta(ge=1)]
Positive = Annotated[float, Meta(gt=0)]
_type_hints: Any = cache(get_type_hints)


def parse_options(schema: type[T], given: Any, prefix: str) -> T:
    """Build `schema` from one section of params.yaml, whose key is `prefix`."""
    values = check_options(schema, parse_section(given, prefix), f"{prefix}.")
    for field in fields(cast(Any, schema)):
        has_default = field.default is not MISSING or field.default_factory is not MISSING
        if not has_default and field.name not in values:
            raise NearlineError(f"{prefix}.{field.name} is not set. Add it to params.yaml.")
    return schema(**values)


def parse_section(given: Any, key: str) -> dict[str, Any]:
    section: dict[str, Any] = _convert({} if given is None else given, Section, key)
    return section


def check_options(schema: type[Any], given: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    """The given values, each converted to the type that `schema` declares for it."""
    hints = _type_hints(schema, include_extras=True)
    valid = [field.name for field in fields(schema)]
    for key, value in given.items():
        if key not in valid:
            raise NearlineError(
                f"{prefix}{key} (set to {_shown(value)}) is not a setting. {suggestion(key, valid)}"
            )
    return {key: _convert(value, hints[key], prefix + key) for key, value in given.items()}


def _convert(value: Any, hint: Any, key: str) -> Any:
    meta = hint.__metadata__[-1] if get_origin(hint) is Annotated else Meta()
    if hasattr(value, "tolist"):  # NumPy and pandas values, from Python callers
        value = value.tolist()
    if isinstance(value, dict):
        value = {str(name): item for name, item in value.items()}

    def refusal() -> NearlineError:
        expected = meta.description or f"a value of the type {formatannotation(hint)}"
        return NearlineError(f"{key} is {_shown(value)}; expected {expected}.")

    if isinstance(value, float) and not math.isfinite(value):
        raise refusal()
    try:
        return msgspec.convert(_as_text(value) if meta.extra == TEXT else value, hint)
    except msgspec.ValidationError:
        raise refusal() from None


def _as_text(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return [_as_text(item) for item in value]
    if isinstance(value, dict):
        return {name: _as_text(item) for name, item in value.items()}
    return value if value is None or isinstance(value, bool) else str(value)


def _shown(value: Any) -> str:
    if isinstance(value, str | float):
        return repr(value)
    return msgspec.json.encode(value, enc_hook=repr).decode()
