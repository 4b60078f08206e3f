"""Where the stages keep their files, relative to the project. dvc.yaml lists the same."""

from pathlib import Path

FEATURES_SCRIPT = Path("stages/features.py")
CLEAN = Path("data/clean")
GROUNDWORK = CLEAN / "groundwork.json"
MODELS = Path("models")
DATA_SUMMARY = Path("metrics/data.json")
METRICS = Path("metrics/metrics.json")
FOLD_SCORES = Path("metrics/folds.json")
COMPARISON = Path("metrics/comparison.json")
FINDINGS = Path("metrics/findings.json")
COEFFICIENTS = Path("metrics/coefficients.csv")
MODEL_FIGURES = Path("metrics/models.json")
FIGURES = Path("plots/figures")
TUNING_SERIES = Path("plots/series/error_by_k.csv")
FOLD_SERIES = Path("plots/series/fold_scores.csv")
REPORT = Path("plots/report.html")


def model_file(name: str) -> Path:
    return MODELS / name / "model.npz"


def result_file(name: str) -> Path:
    return MODELS / name / "result.json"


def terms_file(name: str) -> Path:
    return MODELS / name / "terms.parquet"


def rows_file(name: str) -> Path:
    return MODELS / name / "rows.parquet"
