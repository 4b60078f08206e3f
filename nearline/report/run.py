"""Everything that one run of the pipeline produced."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pandas as pd

from nearline.cleaning.dataset import Dataset
from nearline.errors import NearlineError
from nearline.findings.record import Finding
from nearline.models.base import Model
from nearline.models.saving.files import load_model
from nearline.report.drawing.colours import model_colours
from nearline.report.measures.association import by_association
from nearline.report.measures.effects import Effect, feature_effects
from nearline.results import paths, records
from nearline.results.model import ModelResult
from nearline.settings.params import BASELINE, Params
from nearline.system.parquet import read_parquet


class ModelRun:
    """One model's files. The saved model can be large, so it is loaded only if it is needed."""

    def __init__(self, name: str, colour: str, dataset: Dataset, related: list[str]) -> None:
        self.name, self.colour, self._dataset, self._related = name, colour, dataset, related
        self.result = records.read(paths.result_file(name), ModelResult)
        self.rows = read_parquet(paths.rows_file(name))
        self.terms = read_parquet(paths.terms_file(name))

    @cached_property
    def held_out(self) -> pd.DataFrame:
        """The rows that a fold tested, which in time leaves out the earliest."""
        is_tested = self._dataset.folds.assignment[0] >= 0
        return self.rows if is_tested.all() else self.rows[is_tested]

    @cached_property
    def model(self) -> Model[Any]:
        # The fit stage has just written this file, and dvc.lock need not record it yet.
        return load_model(paths.model_file(self.name), trust=True)

    @cached_property
    def effects(self) -> dict[str, Effect]:
        """Empty for an estimator that could not be saved, and so cannot predict."""
        try:
            return feature_effects(self.model, self._dataset.table, self._related)
        except NearlineError:
            return {}


@dataclass
class Run:
    dataset: Dataset
    data: records.DataSummary
    related: list[str]  # the table's other columns, from the one most related to the target
    models: dict[str, ModelRun]  # in the order of the ranking
    metrics: records.Metrics
    comparison: records.Comparison
    findings: list[Finding]
    settings: dict[str, Any]

    @classmethod
    def load(cls, params: Params) -> "Run":
        dataset = Dataset.load()
        comparison = records.read(paths.COMPARISON, records.Comparison)
        table, target = dataset.table, dataset.target
        related = by_association(table.drop(columns=target), table[target])
        colours = model_colours(list(params.models))
        ranked = [one.model for one in comparison.ranking if one.model != BASELINE]
        return cls(
            dataset,
            records.read(paths.DATA_SUMMARY, records.DataSummary),
            related,
            {name: ModelRun(name, colours[name], dataset, related) for name in ranked},
            records.read(paths.METRICS, records.Metrics),
            comparison,
            records.read(paths.FINDINGS, records.Findings).findings,
            {section: params.raw.get(section) for section in ("data", "clean", "split", "models")},
        )

    @property
    def target(self) -> pd.Series:
        return self.dataset.table[self.dataset.target]

    @property
    def classes(self) -> list[str]:
        """Empty for a numeric target."""
        return [] if self.data.task == "regression" else self.target.array.categories.tolist()

    @cached_property
    def rarest_class(self) -> int:
        """Its position. It is usually the one that matters; of equals, the last."""
        counts = self.target.value_counts(sort=False).tolist()
        return min(reversed(range(len(counts))), key=counts.__getitem__)

    @property
    def featured(self) -> ModelRun:
        return self.models[self.comparison.featured]

    @property
    def explained(self) -> ModelRun | None:
        """Whose effects to show: the featured model's, or the best that can predict."""
        return next((one for one in (self.featured, *self.models.values()) if one.effects), None)
