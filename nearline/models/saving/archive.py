"""Nested dataclasses and arrays in one .npz file: a JSON header, and no pickle."""

import json
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from nearline.system.files import atomic_write

_ARRAY = "$array"  # the header refers to an array as {"$array": its name}


def write_archive(path: Path, version: int, content: Any) -> None:
    arrays: dict[str, Any] = {}

    def set_aside(value: Any) -> Any:
        if isinstance(value, np.generic):
            return value.item()
        name = f"array{len(arrays)}"
        arrays[name] = value
        return {_ARRAY: name}

    plain = msgspec.to_builtins(content, enc_hook=set_aside)
    header = json.dumps({"format_version": version, "content": plain}).encode()
    with atomic_write(path) as file:
        np.savez(file, allow_pickle=False, header=np.frombuffer(header, np.uint8), **arrays)


def read_archive(path: Path) -> tuple[int, Any]:
    """The format version, and the content as dicts, lists and arrays."""
    with path.open("rb") as file, np.lib.npyio.NpzFile(file, allow_pickle=False) as arrays:
        header = json.loads(
            arrays["header"].tobytes(),
            object_hook=lambda item: arrays[item[_ARRAY]] if list(item) == [_ARRAY] else item,
        )
    return header["format_version"], header.get("content")
