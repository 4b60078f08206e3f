"""Dataclasses with arrays on disk: a NumPy .npz with a JSON header, and no pickle."""

import json
import zipfile
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import numpy as np

from nearline.errors import NearlineError
from nearline.system.files import atomic_write

T = TypeVar("T")
FORMAT_VERSION = 1


def save(path: Path, record: Any) -> None:
    arrays: dict[str, Any] = {}

    def set_aside(value: Any) -> Any:
        if isinstance(value, np.generic):
            return value.item()
        key = f"array{len(arrays)}"
        arrays[key] = value
        return {"$array": key}

    content = msgspec.to_builtins(record, enc_hook=set_aside)
    header = json.dumps({"format_version": FORMAT_VERSION, "content": content})
    with atomic_write(path) as file:
        np.savez(file, header=np.frombuffer(header.encode(), np.uint8), **arrays)


def load(path: Path, schema: type[T]) -> T:
    if not path.is_file():
        raise NearlineError(f"{path} does not exist. Run `dvc repro` to make it.")
    try:
        with path.open("rb") as file, np.lib.npyio.NpzFile(file, allow_pickle=False) as arrays:
            header = json.loads(
                arrays["header"].tobytes(),
                object_hook=lambda item: arrays[item["$array"]] if [*item] == ["$array"] else item,
            )
        version = header["format_version"]
        if version <= FORMAT_VERSION:
            return msgspec.convert(header["content"], schema)
    except (zipfile.BadZipFile, KeyError, TypeError, ValueError, msgspec.MsgspecError) as error:
        raise NearlineError(
            f"{path} is damaged or is another kind of file ({error}). "
            "Run `dvc repro --force` to make it again."
        ) from None
    raise NearlineError(
        f"{path} has format version {version}, and this nearline reads up to {FORMAT_VERSION}. "
        "Upgrade nearline."
    )
