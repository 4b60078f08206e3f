"""What is timed. nearline comes first in each list of contenders."""

_OLS = ["nearline", "polars-ds", "scikit-learn", "statsmodels"]
_KNN = ["nearline", "pykdtree", "faiss", "scikit-learn"]

CASES = {
    "pipeline iris": {"table": "iris", "contenders": ["nearline", "peer"]},
    "pipeline 1,000,000 x 20": {"table": "large", "contenders": ["nearline", "peer"]},
    "ols 1,000,000 x 20": {"task": "ols", "shape": (1_000_000, 20, 0), "contenders": _OLS},
    "ols 200,000 x 200": {"task": "ols", "shape": (200_000, 200, 0), "contenders": _OLS},
    "knn 500,000 x 4": {
        "task": "knn",
        "shape": (500_000, 4, 200_000),
        "contenders": ["nearline", "pykdtree", "scikit-learn"],  # a flat index needs minutes
    },
    "knn 100,000 x 10": {"task": "knn", "shape": (100_000, 10, 20_000), "contenders": _KNN},
    "knn 50,000 x 50": {
        "task": "knn",
        "shape": (50_000, 50, 10_000),
        "contenders": ["nearline", "faiss", "scikit-learn"],  # a tree needs a minute
    },
    "choose k 20,000 x 6": {
        "task": "choose",
        "shape": (20_000, 6, 0),
        "contenders": ["nearline", "GridSearchCV"],
    },
}
