"""Least squares and nearest neighbours, compared on the same folds."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from nearline.errors import NearlineError
    from nearline.models.hybrid import Hybrid
    from nearline.models.knn import KNN
    from nearline.models.logistic import Logistic
    from nearline.models.ols import OLS
    from nearline.models.ridge import Ridge
    from nearline.models.saving import load_model

__version__ = "0.2.0"
__all__ = ["KNN", "OLS", "Hybrid", "Logistic", "NearlineError", "Ridge", "load_model"]

# Exports load on first use, so that a stage or command imports only what it needs.
_HOMES = {
    "Hybrid": "models.hybrid",
    "KNN": "models.knn",
    "Logistic": "models.logistic",
    "OLS": "models.ols",
    "Ridge": "models.ridge",
    "load_model": "models.saving",
    "NearlineError": "errors",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'nearline' has no attribute {name!r}")
    return getattr(import_module(f"nearline.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
