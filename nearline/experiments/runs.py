"""One run of the pipeline, as far as git holds it."""

from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from nearline.errors import NearlineError
from nearline.experiments.places import Place, read_files
from nearline.names import fold_name
from nearline.project import dvc_files
from nearline.results import paths
from nearline.results.records import RECOMPUTE, Comparison, DataSummary, FoldScores, Metrics, decode
from nearline.settings.params import BASELINE, Params

T = TypeVar("T")
PARAMS = Path("params.yaml")
LOCK = Path("dvc.lock")
RUN_FILES = (PARAMS, LOCK, paths.METRICS, paths.FOLD_SCORES, paths.DATA_SUMMARY, paths.COMPARISON)
_SCORING_STAGES = ("clean", "fit", "evaluate")


@dataclass
class Scores:
    """Cross-validated scores, with the rows and folds that they were taken on."""

    data: DataSummary
    cv: dict[str, dict[str, float]]  # model, metric
    folds: FoldScores

    @property
    def models(self) -> list[str]:
        return [name for name in self.cv if name != BASELINE]

    def has_target_of(self, other: "Scores") -> bool:
        same_name = fold_name(self.data.target) == fold_name(other.data.target)
        return same_name and self.data.task == other.data.task

    def pairs_with(self, other: "Scores") -> bool:
        """Whether both predict the same values in the same folds."""
        targets = {self.data.target_fingerprint, other.data.target_fingerprint}
        same_values = None in targets or len(targets) == 1  # 0.1.0 recorded none
        same_folds = self.data.split.fingerprint == other.data.split.fingerprint
        return self.has_target_of(other) and same_values and same_folds


@dataclass
class Run:
    place: Place
    params: Params
    scores: Scores
    comparison: Comparison
    code: dict[str, str]  # a hash of each file or command that the scores depend on

    @property
    def leaks(self) -> set[str]:
        """The columns that give the target away."""
        findings = self.comparison.findings
        return {one.column for one in findings if one.kind == "leak" and one.column is not None}

    @property
    def fits_exactly(self) -> bool:
        return any(finding.kind == "perfect_fit" for finding in self.comparison.findings)

    @classmethod
    def read(cls, place: Place) -> "Run":
        return cls.parse(read_files([place], RUN_FILES)[place], place)

    @classmethod
    def parse(cls, files: dict[Path, str], place: Place) -> "Run":
        """All results must be there and be numbers."""
        for path in RUN_FILES:
            if path not in files:
                raise NearlineError(f"{path} is missing {place}. {RECOMPUTE}")

        def record(path: Path, schema: type[T]) -> T:
            return decode(files[path], schema, f"{path} {place}")

        metrics = record(paths.METRICS, Metrics)
        scores = Scores(
            record(paths.DATA_SUMMARY, DataSummary),
            {model: parts.get("cv", {}) for model, parts in metrics.items()},
            record(paths.FOLD_SCORES, FoldScores),
        )
        comparison = record(paths.COMPARISON, Comparison)
        _require_whole(scores, comparison.metric, place)
        params = Params(files[PARAMS])
        code = _code(files[LOCK], Path(params.data.path))
        return cls(place, params, scores, comparison, code)


def _require_whole(scores: Scores, ranking_metric: str, place: Place) -> None:
    by_fold, n_folds = scores.folds.scores, len(scores.folds.test_rows)
    for model in dict.fromkeys([*by_fold, *scores.cv, BASELINE]):
        for metric in ("rmse", "r2", "mae", ranking_metric):
            if metric not in scores.cv.get(model, {}):
                raise NearlineError(
                    f"{paths.METRICS} {place} lacks {model}.cv.{metric}. {RECOMPUTE}"
                )
        own = by_fold.get(model, {})
        is_complete = all(len(values) == n_folds for values in own.values())
        if n_folds < 2 or not is_complete or not {"rmse", ranking_metric} <= own.keys():
            raise NearlineError(f"{paths.FOLD_SCORES} {place} lacks some scores. {RECOMPUTE}")


def _code(lock: str, table: Path) -> dict[str, str]:
    """What the scoring stages depend on, apart from the table and each other's outputs."""
    stages = dvc_files.stages(lock, str(LOCK))
    data = [table, *(Path(out["path"]) for one in stages.values() for out in one.get("outs", []))]
    code = {}
    for name, stage in stages.items():
        if (kind := name.partition("@")[0]) not in _SCORING_STAGES:
            continue
        code[f"the command of {kind}"] = str(stage.get("cmd"))
        for dependency in stage.get("deps", []):
            if not any(path.is_relative_to(dependency["path"]) for path in data):
                code[dependency["path"]] = str(dependency.get("md5"))
    return code
