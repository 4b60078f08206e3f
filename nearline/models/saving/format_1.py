"""Models that 0.1.0 saved, converted so that they predict what they did."""

from dataclasses import asdict
from typing import Any

from nearline.models.encoding.functions import FUNCTIONS
from nearline.models.saving.knn_format_1 import knn_from_format_1
from nearline.models.saving.linear_format_1 import least_squares_from_format_1, ridge_from_format_1
from nearline.tables.schema import Schema


def from_format_1(content: dict[str, Any]) -> dict[str, Any]:
    old, kind = content["fitted"], content["kind"]
    columns = _columns(old["encoding"]["terms"])
    numbers = [name for name, holds in columns.items() if holds == "number"]
    fitted = {
        "settings": content["settings"] | {"back_transform": "median"},
        "encoding": {
            "terms": old["encoding"]["terms"],
            "filling": {"numbers": numbers, "medians": old["encoding"]["medians"]},
            "average_unseen": kind != "knn",
        },
        **{key: old[key] for key in ("target_name", "classes", "class_counts")},
    }
    if kind == "knn":
        weights = content["settings"]["weights"]
        state = knn_from_format_1(old["state"], old["encoding"]["terms"], weights)
    elif kind == "ridge":
        state = ridge_from_format_1(old["state"])
    else:
        state = least_squares_from_format_1(old["state"])
    schema = Schema.from_format_1(content["reading"], columns)
    return {
        "kind": kind,
        "fitted": fitted | {"state": state},
        "intake": {"names": old["input_names"], "schema": asdict(schema)},
        "reach": {},
    }


def _columns(terms: list[dict[str, Any]]) -> dict[str, Any]:
    """Each column's levels, or else "number" or "date"."""
    columns = {}
    for part in (part for term in terms for part in term["parts"]):
        function = FUNCTIONS.get(part["variable"]["function"])
        is_date = function is not None and function.takes == "date"
        columns[part["variable"]["column"]] = "date" if is_date else part["levels"] or "number"
    return columns
