"""How often a clean table gets a finding that voids its result, and a faulty one does not."""

from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from nearline import OLS
from nearline.cleaning.clean import clean_table
from nearline.settings.params import CleanSettings, DataSettings, SplitSettings
from nearline.validation.assess import assess


def plain(rng, n_rows):
    table = pd.DataFrame(rng.normal(size=(n_rows, 3)), columns=["a", "b", "c"])
    return table.assign(y=100 + 10 * (2 * table.a + table.b + rng.normal(size=n_rows)))


def strong_feature(rng, n_rows):
    table = plain(rng, n_rows)
    return table.assign(y=7 * table.a + rng.normal(size=n_rows))  # R² is 0.98


def strong_flag(rng, n_rows):
    table = plain(rng, n_rows).assign(flag=rng.integers(0, 2, n_rows))
    return table.assign(y=rng.uniform(2, 12) * table.flag + rng.normal(size=n_rows))


def skewed(rng, n_rows):
    table = pd.DataFrame(rng.random((n_rows, 2)), columns=["a", "b"])
    return table.assign(y=np.exp(1 + 3 * table.a + table.b + 0.8 * rng.normal(size=n_rows)))


def rounded(rng, n_rows):
    return plain(rng, n_rows).round({"a": 1, "b": 0, "c": 0, "y": 0})


def discrete(rng, n_rows):
    table = pd.DataFrame(rng.integers(0, rng.integers(2, 6, 4), (n_rows, 4)), columns=list("abcd"))
    return table.assign(y=table.a + table.b + rng.integers(0, 3, n_rows))


def dummies(rng, n_rows):
    table = pd.get_dummies(discrete(rng, n_rows), columns=["a", "b", "c"], dtype=int)
    return table.drop(columns="d")


def incomplete(rng, n_rows):
    table = plain(rng, n_rows)
    return table.assign(a=table.a.mask(rng.random(n_rows) < 0.2))


def dates_and_ids(rng, n_rows):
    days = pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(0, 365, n_rows), unit="D")
    return plain(rng, n_rows).assign(day=days, store_id=rng.integers(0, n_rows // 10, n_rows))


def classes(rng, n_rows):
    table = plain(rng, n_rows)
    return table.assign(y=pd.qcut(table.y, 3, labels=["low", "middle", "high"]))


def rounded_multiple(rng, n_rows):
    table = plain(rng, n_rows)
    return table.assign(fee=(0.03 * table.y).round(rng.integers(0, 3)))


def curved_function(rng, n_rows):
    table = plain(rng, n_rows)
    return table.assign(score=np.exp(-table.y / 20))


def bands(rng, n_rows):
    table = plain(rng, n_rows)
    return table.assign(band=pd.qcut(table.y, 4, labels=["poor", "fair", "good", "best"]))


def class_by_threshold(rng, n_rows):
    table = plain(rng, n_rows)
    return table.assign(score=table.y, y=np.where(table.y > 110, "pass", "fail"))


def some_copies(rng, n_rows):
    table = plain(rng, n_rows).round(2)
    return pd.concat([table, table[: n_rows // 10]]).assign(id=lambda rows: range(len(rows)))


def drift(rng, n_rows):
    table, errors = plain(rng, n_rows), rng.normal(size=n_rows)
    for row in range(1, n_rows):
        errors[row] += 0.7 * errors[row - 1]
    return table.assign(day=pd.date_range("2024-01-01", periods=n_rows), y=table.a + errors)


def patients(rng, n_rows):
    table, patient = plain(rng, n_rows), np.arange(n_rows) // 5
    return table.assign(patient_id=patient, y=table.y + 10 * rng.normal(size=n_rows)[patient])


def slipped_decimal(rng, n_rows):
    table = plain(rng, n_rows)
    table.loc[0, "y"] *= 10
    return table


CLEAN = (
    *(plain, strong_feature, strong_flag, skewed, rounded),
    *(discrete, dummies, incomplete, dates_and_ids, classes),
)
FAULTY = {
    **dict.fromkeys((rounded_multiple, curved_function, bands, class_by_threshold), "leak"),
    some_copies: "copies",
    drift: "dependent_rows",
    patients: "dependent_rows",
    slipped_decimal: "few_rows",
}


def void_kinds(table, folder):
    """The kinds of void finding that a run with least squares gives."""
    table.to_parquet(path := Path(folder) / "table.parquet", index=False)
    data = DataSettings(path=str(path), target="y")
    dataset, _ = clean_table(data, CleanSettings(), SplitSettings(repeats=1))
    findings = dataset.findings + assess(OLS(), dataset).result.findings
    return sorted({finding.kind for finding in findings if finding.severity == "void"})


def simulate(kind, tables, sizes=(100, 300, 1000), seed=0):
    """For each table, its kinds of void finding."""
    rng = np.random.default_rng(seed)
    with TemporaryDirectory() as folder:
        return [void_kinds(kind(rng, rng.choice(sizes)), folder) for _ in range(tables)]


def run(tables):
    for kind in CLEAN:
        found = simulate(kind, tables)
        causes = dict(Counter(name for kinds in found for name in kinds))
        print(f"clean, {kind.__name__}: {np.mean(list(map(bool, found))):.1%} {causes}", flush=True)
    for kind, expected in FAULTY.items():
        found = simulate(kind, max(tables // 5, 1))
        print(f"{kind.__name__}: {np.mean([expected in kinds for kinds in found]):.1%} named")
