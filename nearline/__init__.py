"""Least squares and nearest neighbours, compared on the same folds."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from nearline.errors import NearlineError
    from nearline.models.kinds import load_model
    from nearline.models.knn import KNN
    from nearline.models.ols import OLS
    from nearline.models.ridge import Ridge

__version__ = "0.1.0"
__all__ = ["KNN", "OLS", "NearlineError", "Ridge", "load_model"]

# Exports load on first use, so a stage imports, and depends on, only what it needs.
_HOMES = {
    "KNN": "models.knn",
    "OLS": "models.ols",
    "Ridge": "models.ridge",
    "load_model": "models.kinds",
    "NearlineError": "errors",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'nearline' has no attribute {name!r}")
    return getattr(import_module(f"nearline.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
