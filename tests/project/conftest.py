import pandas as pd
import pytest

from tests.support import ROOT, environment

PEOPLE = ["Quillon", "Marzipan", "Thistle", "Obsidian"]


@pytest.fixture(autouse=True)
def running_nearline(monkeypatch):
    """Commits have an author, and a project's stages find this checkout as their nearline."""
    for name, value in environment(PYTHONPATH=str(ROOT)).items():
        monkeypatch.setenv(name, value)


@pytest.fixture
def pay(tmp_path, rng):
    """A file whose levels are private, under a name that means something to DVC and to a shell."""
    table = pd.DataFrame({"Id": range(60), "hours": rng.normal(size=60), "person": PEOPLE * 15})
    table["paid"] = pd.date_range("2024-01-01", periods=60)
    table["pay"] = 3 * table["hours"] + table["Id"] % 4 + rng.normal(size=60)
    table.to_csv(tmp_path / "my $tablé.csv", sep=";", decimal=",", index=False)
    return tmp_path / "my $tablé.csv"
