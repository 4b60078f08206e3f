"""What cleaning did, in plain words."""

from nearline.errors import counted, listing
from nearline.results.records import DataSummary

_FILLED = {
    "median": "take the training median and an indicator",
    "regression": "are estimated from the other features, and get an indicator",
}
_EQUAL_ROWS = {
    "together": "taken for copies, which stay on one side of every fold",
    "independent": "taken for separate cases, which the folds may part",
}


def cleaning_account(data: DataSummary) -> list[str]:
    """A sentence for each kind of thing."""
    lines = [
        f"Using {data.rows_used:,} of {counted(data.rows_read, 'row')} and "
        f"{counted(len(data.features), 'feature')} to predict {data.target} ({data.task})."
    ]
    if data.split.test_rows:
        kept = counted(data.split.test_rows, "row" if data.split.time is None else "latest row")
        lines.append(f"Kept aside for testing, out of every fit: {kept}.")
    lines += (f"Dropped {counted(n, 'row')}: {reason}." for reason, n in data.dropped_rows.items())
    if data.derived:
        lines.append(f"Made by add_features: {listing(data.derived)}.")
    for reason in dict.fromkeys(data.dropped_columns.values()):
        names = (name for name, why in data.dropped_columns.items() if why == reason)
        lines.append(f"Left out {listing(names)}: {reason}.")
    if data.imputed:
        gaps = listing(f"{name} ({count:,})" for name, count in data.imputed.items())
        lines.append(f"Missing values {_FILLED[data.missing]}: {gaps}.")
    if data.split.copies:
        lines.append(
            f"Equal to an earlier row: {counted(data.duplicate_rows, 'row')}, "
            f"{_EQUAL_ROWS[data.split.copies]} (clean.duplicates)."
        )
    return lines + data.notes
