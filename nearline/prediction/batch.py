"""Predicting every row of a file that can be predicted."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from nearline.arrays import Array
from nearline.errors import NearlineError
from nearline.models.base import Model
from nearline.models.encoding.filling import recode
from nearline.models.explanation import explain
from nearline.models.fitted import Fitted
from nearline.models.sample import Prediction
from nearline.prediction.notes import Notes, Remark, note_rows
from nearline.system.threads import single_threaded_blas
from nearline.tables.new_rows import Rows
from nearline.tables.schema import BLANK
from nearline.validation.metrics import score_rows


@dataclass
class Batch:
    columns: pd.DataFrame  # a row for each of the file's, blank where it is left empty
    notes: Notes
    scores: dict[str, float]  # if the file has the target
    scored_rows: int = 0
    coverage: float | None = None


def predict_rows(model: Model[Any], rows: Rows, *, explained: bool = False) -> Batch:
    fitted, applied = model.fitted_, model.intake_.with_derived(rows.applied)
    notes = note_rows(model, rows, applied)
    usable = np.flatnonzero(notes.usable)
    table = applied.table if notes.usable.all() else applied.table.take(usable)
    if not len(usable):
        return Batch(pd.DataFrame({"prediction": np.nan, "note": notes.column()}), notes, {})

    prediction = fitted.predict(table)
    columns = _predictions(model, table, prediction)
    if explained:
        columns |= _explanation(model, table)
    overflowed = ~np.isfinite(prediction.values).all(axis=1)
    notes.add(
        Remark.REFUSED,
        np.isin(np.arange(len(notes.usable)), usable[overflowed]),
        "too large to predict",
    )
    predicted = pd.DataFrame(columns, usable)[~overflowed].reindex(range(len(notes.usable)))
    batch = Batch(predicted.assign(note=notes.column()), notes, {})
    if fitted.target_name in table:
        _add_scores(batch, fitted, table[fitted.target_name], prediction, columns)
    return batch


def _predictions(model: Model[Any], table: pd.DataFrame, prediction: Prediction) -> dict[str, Any]:
    fitted, (values, labels) = model.fitted_, prediction
    if fitted.classes is not None:
        names = (f"{model.class_columns}_{name}" for name in fitted.classes)
        by_class = dict(zip(names, values.T, strict=True))
        return {"prediction": np.array(fitted.classes, object)[labels], **by_class}
    if model.reach_.calibration:
        bounds = fitted.calibrated_bounds(table, model.reach_)
    elif (textbook := fitted.textbook_bounds(table, "prediction")) is not None:
        bounds = textbook  # a model from 0.1.0, or of very few rows
    else:
        return {"prediction": values[:, 0]}
    return {
        "prediction": values[:, 0],
        "prediction_low": bounds[:, 0],
        "prediction_high": bounds[:, 1],
    }


def _explanation(model: Model[Any], table: pd.DataFrame) -> dict[str, Any]:
    fitted = model.fitted_
    if explanation := explain(fitted, table):
        base = np.tile(explanation.base, (len(table), 1))
        named = [("base_value", base)]
        named += [(f"part_{name}", part) for name, part in explanation.features.items()]
        named += [(f"{name}_part", part) for name, part in explanation.others.items()]
        classes = fitted.classes or []
        endings = [f"[{name}]" for name in classes] if len(classes) > 2 else [""]
        return {name + end: part[:, at] for at, end in enumerate(endings) for name, part in named}
    with single_threaded_blas():
        nearest = fitted.state.nearest_lines(fitted.matrix(table))
    if nearest is None:
        raise NearlineError(
            f"this {model.kind} model cannot explain its predictions. Leave --explain out, or use "
            "a linear, KNN or hybrid model that this version has fitted."
        )
    return {"nearest_lines": [" ".join(map(str, lines)) for lines in nearest]}


def _add_scores(
    batch: Batch,
    fitted: Fitted[Any],
    target: "pd.Series",
    prediction: Prediction,
    columns: dict[str, Any],
) -> None:
    values, labels = prediction
    actual, is_known = _actual(target, fitted.classes)
    scored = is_known & np.isfinite(values).all(axis=1)
    if not scored.any():
        return
    actual = actual[scored]
    batch.scored_rows = len(actual)
    batch.scores = score_rows(actual, values[scored], None if labels is None else labels[scored])
    if "prediction_low" in columns:
        low, high = columns["prediction_low"][scored], columns["prediction_high"][scored]
        batch.coverage = float(np.mean((low <= actual) & (actual <= high)))


def _actual(target: "pd.Series", classes: list[str] | None) -> tuple[Array, Array]:
    """The target as numbers or class positions, and a mask of the rows that have one."""
    if classes is not None:
        codes = recode(target.array.codes, target.array.categories.tolist(), classes)
        return codes, codes >= 0
    if target.dtype == "category":  # a flag that was fitted as 0 and 1
        return (target == "true").to_numpy(np.float64), (target != BLANK).to_numpy()
    return target.to_numpy(), np.isfinite(target.to_numpy())
