import pandas as pd
import pytest

from nearline.settings.options import parse_options
from nearline.settings.params import DataSettings, SplitSettings
from nearline.tables.load import load_table
from nearline.tables.selection import reason_to_leave_out


@pytest.fixture
def save(tmp_path):
    """Write text, bytes, a workbook or columns to a file. A path is passed on."""

    def run(content, name="table"):
        path = tmp_path / name
        if isinstance(content, dict):
            content = pd.DataFrame(content).to_csv(index=False)
        if isinstance(content, str):
            content = content.encode()
        if isinstance(content, bytes):
            path.write_bytes(content)
        elif hasattr(content, "save"):
            content.save(path)
        else:
            return content
        return path

    return run


@pytest.fixture
def load(save):
    """Load a table, adding `used`: the features and target, whose problems are raised."""

    def run(content, split=None, **data):
        settings = {"path": str(save(content)), "target": "y", **data}
        loaded = load_table(
            parse_options(DataSettings, settings, "data"),
            parse_options(SplitSettings, split, "split"),
        )
        loaded.left_out = {
            name: reason
            for name, column in loaded.table.items()
            if (reason := reason_to_leave_out(name, column, loaded.roles, name in loaded.problems))
            and name != loaded.roles.target
        }
        loaded.used = loaded.table.drop(columns=list(loaded.left_out))
        for name in loaded.used.columns.intersection(list(loaded.problems)):
            raise loaded.problems[name]
        return loaded

    return run


@pytest.fixture
def column(load):
    """Load these cells, repeated to 40 rows, as the column z beside a target."""

    def run(*cells, **settings):
        rows = max(40, len(cells))
        z = [cells[row % len(cells)] for row in range(rows)]
        loaded = load({"z": z, "y": [row % 7 + 0.5 for row in range(rows)]}, **settings)
        return loaded.table.z

    return run
