"""The same stages as nearline's, as one would write them with the usual libraries."""

import pickle
from pathlib import Path

import yaml

PARAMS = yaml.safe_load(Path("params.yaml").read_text())
TARGET = PARAMS["data"]["target"]


def results():
    return {n: pickle.loads(Path(f"models/{n}.pickle").read_bytes()) for n in PARAMS["models"]}
