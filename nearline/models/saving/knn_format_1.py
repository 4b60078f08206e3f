"""A KNN model that 0.1.0 saved, whose points have a 0/1 column for each level."""

from math import prod
from typing import Any

import numpy as np

from nearline.maths.neighbours.choice import tree_is_faster
from nearline.maths.neighbours.points import Points


def knn_from_format_1(state: dict[str, Any], terms: list[Any], weights: str) -> dict[str, Any]:
    old, scaling = state["index"], state["scaling"]
    numbers: list[int] = []
    codes, start = [], 0
    for parts in (term["parts"] for term in terms):
        stop = start + prod(len(part["levels"]) for part in parts if part["levels"])
        if len(parts) == 1 and parts[0]["levels"]:
            codes.append(old["points"][:, start:stop].argmax(axis=1))
        else:
            numbers += range(start, stop)
        start = stop
    n_points = len(old["points"])
    by_point = np.array(codes, np.int32).reshape(len(codes), n_points).T.copy()
    points = Points(old["points"].take(np.array(numbers, int), 1), by_point)
    use_tree = tree_is_faster(points, old["metric"], n_points)
    return {
        "space": {
            "centre": scaling["centre"][numbers],
            "scale": scaling["scale"][numbers],
            "offset": old["offset"],
        },
        "index": old | {"points": vars(points), "use_tree": use_tree},
        "k": state["k"],
        "weights": weights,
        "tuning": state["tuning"],
    }
