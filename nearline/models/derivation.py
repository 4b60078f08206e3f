"""The columns that a project's `add_features` makes, for a model that uses them."""

import hashlib
import runpy
import sys
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd

from nearline.cleaning.derived import AddFeatures, derive
from nearline.errors import NearlineError, listing
from nearline.results.paths import FEATURES_SCRIPT
from nearline.tables.schema import Applied, Schema


@dataclass
class Derivation:
    schema: Schema  # of the columns that the function added or changed
    sha256: str  # of its source, since a saved model holds no code

    @classmethod
    def in_project(cls, schema: Schema) -> "Derivation":
        return cls(schema, _checksum())

    def apply(self, table: pd.DataFrame) -> Applied:
        names = list(self.schema.columns)
        if _checksum() != self.sha256:
            raise NearlineError(
                f"the model uses {listing(names)} from {FEATURES_SCRIPT}, which is missing here or "
                "has changed since the fit. Work in the project's folder, after `dvc repro`."
            )
        derived, _ = derive(table, _add_features())
        if absent := [name for name in names if name not in derived]:
            raise NearlineError(
                f"{FEATURES_SCRIPT} made {listing(absent)} in training, but not for these rows. "
                "Let it add the same columns whatever the rows hold."
            )
        applied = self.schema.apply(derived[names])
        return replace(applied, table=derived.assign(**applied.table))


def _add_features() -> AddFeatures:
    if (project := str(Path.cwd())) not in sys.path:
        sys.path.append(project)  # as in a stage, the file may import the project's other modules
    function: AddFeatures = runpy.run_path(str(FEATURES_SCRIPT))["add_features"]
    return function


def _checksum() -> str:
    text = FEATURES_SCRIPT.read_text("utf-8") if FEATURES_SCRIPT.is_file() else ""
    return hashlib.sha256(text.encode()).hexdigest()
