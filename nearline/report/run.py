"""Everything that one run of the pipeline produced, in the form that the panels take."""

from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any

import numpy as np

from nearline.arrays import Array
from nearline.cleaning.dataset import Dataset
from nearline.frame import Categories, Frame, Sample
from nearline.models.saving import load_model
from nearline.results import paths, records
from nearline.results.model import ModelResult
from nearline.settings.params import Params
from nearline.system.parquet import read_parquet
from nearline.validation.scores import sample_of


@dataclass
class Profile:
    """A one-feature model's prediction along that feature, with any confidence band."""

    feature: str
    x: Array
    fitted: Array
    band: Array | None
    confidence: float | None


@dataclass
class Run:
    dataset: Any
    data: records.DataSummary
    results: dict[str, Any]
    metrics: records.Metrics
    comparison: records.Comparison
    settings: dict[str, Any]


def load_run(params: Params) -> Run:
    rows = sample_of(Dataset.load())
    columns = {
        name: column.to_numpy()
        if column.dtype.kind == "f"
        else Categories(column.array.codes, list(column.array.categories))
        for name, column in rows.table.select_dtypes(exclude="datetime").items()
    }
    sample = Sample(Frame.of(columns, len(rows.table)), rows.target_name, rows.target, rows.classes)
    return Run(
        SimpleNamespace(sample=sample, lines=rows.table.index.to_numpy()),
        records.read(paths.DATA_SUMMARY, records.DataSummary),
        {name: _result(name, sample) for name in params.models},
        records.read(paths.METRICS, records.Metrics),
        records.read(paths.COMPARISON, records.Comparison),
        {section: params.raw.get(section) for section in ("data", "clean", "split", "models")},
    )


def _result(name: str, sample: Sample) -> Any:
    result = records.read(paths.result_file(name), ModelResult)
    rows, terms = read_parquet(paths.rows_file(name)), read_parquet(paths.terms_file(name))
    confusion = result.validation.confusion
    shown = terms.reindex(columns=["term", "estimate", "ci_low", "ci_high", "spread"])
    description = SimpleNamespace(
        statistics=result.statistics,
        statements=result.statistics.get("statements", []),
        cautions=result.statistics.get("cautions", []),
        tuning=result.tuning,
        terms=terms,
        coefficients=list(shown.dropna(subset=["estimate", "spread"]).itertuples()),
        rows={key: rows[key].to_numpy() for key in rows if "leverage" in rows},
    )
    validation = SimpleNamespace(
        predicted=rows["prediction"].to_numpy(), confusion=confusion and np.array(confusion)
    )
    return SimpleNamespace(
        kind=result.kind,
        transformed=result.transformed,
        description=description,
        validation=validation,
        profile=_profile(name, sample) if result.complexity[1] == 1 else None,
    )


def _profile(name: str, sample: Sample) -> Profile | None:
    import pandas as pd

    fitted = load_model(paths.model_file(name), trust=True).fitted_
    feature = fitted.encoding.columns[0]
    if sample.classes is not None or feature not in sample.frame.number_positions:
        return None
    values = sample.frame.number(feature)
    grid = pd.DataFrame({feature: np.linspace(np.nanmin(values), np.nanmax(values), 200)})
    band, curve = fitted.textbook_bounds(grid, "confidence"), fitted.predict(grid).values[:, 0]
    return Profile(feature, grid[feature].to_numpy(), curve, band, 1 - fitted.alpha)
