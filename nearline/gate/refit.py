"""Cross-validating a recipe in this process, without touching the workspace."""

import runpy
import sys
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from nearline.cleaning.clean import clean_table
from nearline.cleaning.dataset import Dataset
from nearline.cleaning.derived import AddFeatures
from nearline.errors import NearlineError
from nearline.experiments.differences import changed_code
from nearline.experiments.runs import Run, Scores
from nearline.gate.sources import Recipe
from nearline.models.registry import configure
from nearline.project.pin import REQUIREMENTS, VENDOR
from nearline.results.paths import FEATURES_SCRIPT
from nearline.results.records import DataSummary
from nearline.system.files import rounded
from nearline.system.progress import working
from nearline.validation.assess import cross_validate
from nearline.validation.baseline import score_folds

_RUN_BY_A_REFIT = {"nearline", VENDOR, str(REQUIREMENTS), FEATURES_SCRIPT.as_posix()}
_MEANING_OF_CELLS = ("missing_values", "skip_lines", "numeric", "categorical")


class Refitter:
    """Scores recipes, and takes from the new run whatever that has already computed."""

    def __init__(self, old: Run, new: Run) -> None:
        self._new, self._new_recipe = new, Recipe.of(new)
        self.scripts_changed = not set(changed_code(old, new)) <= _RUN_BY_A_REFIT

    def score(self, recipe: Recipe, *, on_new_folds: bool = False) -> Scores:
        if self._cleans_like_new(recipe):
            return self._score_other_models(recipe)
        with working("refitting"):
            dataset, summary = self._clean(recipe)
            if on_new_folds:
                dataset, summary = self._onto_new_folds(dataset, summary)
            return score_models(dataset, summary, recipe.models)

    def score_on_rows_of(self, recipe: Recipe, other: Recipe) -> Scores | None:
        """On the rows and folds of `other`. None if the recipe lacks some of those rows."""
        with working("refitting"):
            (dataset, summary), (wanted, about_wanted) = self._clean(recipe), self._clean(other)
            if not wanted.table.index.isin(dataset.table.index).all():
                return None
            table = dataset.table.loc[wanted.table.index].copy()
            table[dataset.target] = wanted.table[wanted.target]  # which may have fewer classes
            moved = _with_folds_of(replace(dataset, table=table), summary, wanted, about_wanted)
            return score_models(*moved, recipe.models)

    def _cleans_like_new(self, recipe: Recipe) -> bool:
        own, data = self._new_recipe, self._new.scores.data
        return (
            not self.scripts_changed
            and (recipe.data, recipe.clean) == (own.data, own.clean)
            and recipe.split in (own.split, replace(own.split, repeats=data.split.repeats))
            and recipe.features_script == own.features_script
            and (recipe.allowed is None or set(data.features) <= set(recipe.allowed))
        )

    def _score_other_models(self, recipe: Recipe) -> Scores:
        known, own = self._new.scores, self._new_recipe.models
        others = {name: entry for name, entry in recipe.models.items() if entry != own.get(name)}
        cv, by_fold = dict(known.cv), dict(known.folds.scores)
        if others:
            with working("refitting"):
                refitted = score_models(Dataset.load(), known.data, others)
            cv |= refitted.cv
            by_fold |= refitted.folds.scores
        cv = {name: cv[name] for name in recipe.models}
        return Scores(known.data, cv, replace(known.folds, scores=by_fold))

    def _clean(self, recipe: Recipe) -> tuple[Dataset, DataSummary]:
        try:
            return _clean_within_allowed(recipe)
        except NearlineError:  # the change may be what answers a question about the cells
            return _clean_within_allowed(recipe.with_data_of(self._new, _MEANING_OF_CELLS))

    def _onto_new_folds(
        self, dataset: Dataset, summary: DataSummary
    ) -> tuple[Dataset, DataSummary]:
        """The same rows can get other folds, as when a code in a feature becomes a blank."""
        wanted = self._new.scores.data
        if summary.split.fingerprint == wanted.split.fingerprint:
            return dataset, summary
        new = Dataset.load()
        if not new.table[new.target].equals(dataset.table[dataset.target]):
            return dataset, summary
        return _with_folds_of(dataset, summary, new, wanted)


def _with_folds_of(
    dataset: Dataset, summary: DataSummary, other: Dataset, about_other: DataSummary
) -> tuple[Dataset, DataSummary]:
    fingerprint = about_other.target_fingerprint
    return (
        replace(dataset, folds=other.folds, groups=other.groups, times=other.times),
        replace(summary, split=about_other.split, target_fingerprint=fingerprint),
    )


def score_models(dataset: Dataset, summary: DataSummary, models: dict[str, object]) -> Scores:
    """The scores as the pipeline would store them."""
    validations = {
        name: cross_validate(configure(name, entry), dataset) for name, entry in models.items()
    }
    cv = {name: rounded(validation.cv) for name, validation in validations.items()}
    return Scores(summary, cv, score_folds(dataset, validations))


def _clean_within_allowed(recipe: Recipe) -> tuple[Dataset, DataSummary]:
    add_features = _load_add_features(recipe.features_script)
    dataset, summary = clean_table(recipe.data, recipe.clean, recipe.split, add_features)
    if recipe.allowed is None or set(summary.features) <= set(recipe.allowed):
        return dataset, summary
    data = replace(recipe.data, features=[one for one in summary.features if one in recipe.allowed])
    return clean_table(data, recipe.clean, recipe.split, add_features)


def _load_add_features(script: str | None) -> AddFeatures | None:
    if script is None:
        return None
    if (project := str(Path.cwd())) not in sys.path:  # as for a stage, which may import from it
        sys.path.append(project)
    with TemporaryDirectory() as scratch:
        path = Path(scratch, FEATURES_SCRIPT.name)
        path.write_text(script, "utf-8")
        try:
            add_features: AddFeatures = runpy.run_path(str(path))["add_features"]
        except Exception as error:  # the user's code, whose imports may since have gone
            raise NearlineError(f"{FEATURES_SCRIPT} does not load: {error!r}") from error
    return add_features
