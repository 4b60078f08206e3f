"""Least squares and nearest neighbours, compared on the same folds."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from nearline.errors import NearlineError
    from nearline.models.kinds.hybrid import Hybrid
    from nearline.models.kinds.knn import KNN
    from nearline.models.kinds.logistic import Logistic
    from nearline.models.kinds.ols import OLS
    from nearline.models.kinds.ridge import Ridge
    from nearline.models.saving.files import load_model

__version__ = "0.2.0"
__all__ = ["KNN", "OLS", "Hybrid", "Logistic", "NearlineError", "Ridge", "load_model"]

# Exports load on first use, so that a stage or command imports only what it needs.
_HOMES = {
    "Hybrid": "models.kinds.hybrid",
    "KNN": "models.kinds.knn",
    "Logistic": "models.kinds.logistic",
    "OLS": "models.kinds.ols",
    "Ridge": "models.kinds.ridge",
    "load_model": "models.saving.files",
    "NearlineError": "errors",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'nearline' has no attribute {name!r}")
    return getattr(import_module(f"nearline.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
