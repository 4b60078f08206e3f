"""Another library's estimator as bytes, by skops rather than pickle."""

import io
import json
import zipfile
from typing import Any

import numpy as np
import skops.io

from nearline.arrays import Array
from nearline.errors import NearlineError

_SCHEMA = "schema.json"


def dump(estimator: Any, rows: Array) -> bytes | None:
    """None unless the bytes give back an estimator that predicts the same for `rows`."""
    try:
        stored = _without_addresses(skops.io.dumps(estimator))
        is_whole = np.allclose(load(stored).predict(rows), estimator.predict(rows), atol=0)
    except Exception:  # skops and the estimator can each fail in any way
        return None
    return stored if is_whole else None


def untrusted_types(stored: bytes) -> list[str]:
    return list(skops.io.get_untrusted_types(data=stored))


def load(stored: bytes) -> Any:
    try:
        return skops.io.loads(stored, trusted=untrusted_types(stored))
    except (ImportError, AttributeError) as error:
        raise NearlineError(
            f"the saved estimator cannot be rebuilt ({error}). Install the packages that fitted it."
        ) from None


def _without_addresses(stored: bytes) -> bytes:
    """skops names things by memory address and stamps the time, so no two files would be equal."""
    ids: dict[int, int] = {}
    files: dict[str, str] = {}

    def renumbered(node: dict[str, Any]) -> dict[str, Any]:
        if "__loader__" in node:
            node["__id__"] = ids.setdefault(node.get("__id__", -len(ids)), len(ids) + 1)
            if "file" in node:
                node["file"] = files.setdefault(node["file"], str(len(files)))
        return node

    output = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(stored)) as source, zipfile.ZipFile(output, "w") as target:
        schema = json.loads(source.read(_SCHEMA), object_hook=renumbered)
        target.writestr(zipfile.ZipInfo(_SCHEMA), json.dumps(schema))
        for old, new in files.items():
            target.writestr(zipfile.ZipInfo(new), source.read(old))
    return output.getvalue()
