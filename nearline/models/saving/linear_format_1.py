"""The linear models that 0.1.0 saved, as today's states."""

from typing import Any

import numpy as np

from nearline.arrays import Array


def least_squares_from_format_1(state: dict[str, Any]) -> dict[str, Any]:
    old, covariance = state["solution"], state["covariance"]
    basis, factor, n_rows = old["basis"], old["factor"], old["n_rows"]
    kept, triangle, first = factor["kept"], factor["triangle"], int(basis["intercept"])
    width = len(kept) + factor["dependencies"].shape[1]

    def padded(values: Array) -> Array:
        """0.1.0 had no rows for aliased terms."""
        every = np.zeros((width, *values.shape[1:]))
        every[kept] = values
        return every

    weights, inverse = padded(old["weights"]), padded(factor["inverse"])
    means = padded(triangle[0] * triangle[0, 0] / n_rows) if first else np.zeros(width)
    # It also centred a level that most rows have. That shift now goes into the intercept.
    shifted = np.setdiff1d(np.flatnonzero(basis["centre"] == 1), basis["powered"]).astype(int)
    centre, scale = basis["centre"].copy(), basis["scale"][shifted]
    centre[shifted] = 0
    if first:
        weights[0] -= scale @ weights[1 + shifted]
        inverse[0] -= scale @ inverse[1 + shifted]
        means[1 + shifted] += scale

    terms_on_q = triangle @ np.linalg.inv(old["to_terms"])
    same = ("n_rows", "target_shift", "residual_squares", "total_squares", "uncentred_squares")
    fit = {
        **{name: old[name] for name in same},
        "basis": basis | {"centre": centre},
        "means": means,
        "spreads": padded(np.linalg.norm(terms_on_q[first:], axis=0) / np.sqrt(n_rows)),
        "weights": weights,
        "coefficients": padded(old["coefficients"]),
        "inverse": inverse,
        "amplification": np.inf,
        "kept": kept,
        "dependencies": padded(factor["dependencies"]),
        "mixed": kept,
        "mixed_roots": old["to_terms"] @ factor["inverse"],
        "koenker": 0.0,
    }
    if covariance is None:
        return {"fit": fit}
    df, residual_df = np.full(width, np.nan), n_rows - len(kept)
    df[kept[~covariance["undefined"]]] = covariance["df"]
    converted = {
        "kind": covariance["kind"],
        "variance": float(old["residual_squares"][0] / residual_df) if residual_df else np.nan,
        "df": df,
        "most_df": float(covariance["df"]),
        "matrix": None if covariance["kind"] == "classical" else covariance["matrix"],
        "private": covariance.get("private"),
    }
    return {"fit": fit, "covariance": converted}


def ridge_from_format_1(state: dict[str, Any]) -> dict[str, Any]:
    """It kept no means, so a prediction's parts are measured from typical values."""
    centre, scale = state["scaling"]["centre"], state["scaling"]["scale"]
    intercepts, slopes = state["intercepts"], state["weights"] / scale[:, None]
    ones = np.ones(len(centre))
    fit = {
        "basis": {"intercept": True, "centre": centre, "scale": ones, "powered": [], "degree": 1},
        "n_rows": 0,
        "means": np.append(1, np.zeros(len(centre))),
        "spreads": np.append(0, scale),
        "target_shift": np.zeros_like(intercepts),
        "weights": np.vstack([intercepts, slopes]),
        "coefficients": np.vstack([intercepts - centre @ slopes, slopes]),
        "inverse": np.empty((1 + len(centre), 0)),
        "amplification": np.inf,
    }
    return {"fit": fit, "penalty": state["penalty"], "tuning": state["tuning"]}
