"""Models that 0.1.0 saved, converted so that they predict what they did."""

from dataclasses import asdict
from typing import Any

from nearline.models.functions import FUNCTIONS
from nearline.models.kinds import model_class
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
    state = model_class(kind, "the saved model's kind").state_from_format_1(old["state"], fitted)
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
