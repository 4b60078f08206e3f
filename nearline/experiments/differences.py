"""What differs between runs, in the words of params.yaml."""

from typing import Any

from nearline.errors import listing
from nearline.experiments.runs import Run


def flat(value: Any, key: str = "") -> dict[str, Any]:
    """Nested dictionaries as one, under keys such as models.knn.k."""
    if not isinstance(value, dict):
        return {key: value}
    nested = (flat(item, f"{key}.{name}" if key else str(name)) for name, item in value.items())
    return {name: item for part in nested for name, item in part.items()}


def shown(value: Any) -> str:
    """A setting as YAML spells it."""
    if isinstance(value, list):
        return f"[{listing(value)}]"
    if isinstance(value, bool):
        return str(value).lower()
    return "null" if value is None else str(value)


def differing(old: dict[str, Any], new: dict[str, Any]) -> dict[str, tuple[Any, Any]]:
    return {key: (old.get(key), new.get(key)) for key in old | new if old.get(key) != new.get(key)}


def changed_settings(old: Run, new: Run) -> dict[str, tuple[Any, Any]]:
    return differing(flat(old.params.raw), flat(new.params.raw))


def changed_code(old: Run, new: Run) -> list[str]:
    """Files and commands. The folders of nearline, which 0.1.0 listed one by one, count as one."""
    names = differing(old.code, new.code)
    return sorted({"nearline" if name.startswith("nearline/") else name for name in names})


def new_leaks(old: Run, new: Run) -> set[str]:
    """The columns that now give the target away, alone or together with other features."""
    leaks, data = new.leaks - old.leaks, new.scores.data
    if leaks or old.fits_exactly or not new.fits_exactly:
        return leaks
    # A derived column adds no knowledge, and may simply have found the law.
    return set(data.features) - {*old.scores.data.features, *data.derived}


def table_changed(old: Run, new: Run) -> bool:
    """Neither other bytes for the same cells, nor another reading of the same bytes, is that."""
    before, after = old.scores.data, new.scores.data
    cells = before.cells_fingerprint
    same_cells = cells is not None and cells == after.cells_fingerprint
    return before.sha256 != after.sha256 and not same_cells
