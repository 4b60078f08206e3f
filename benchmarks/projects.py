"""Lays out a nearline project and its peer, for the same table and settings."""

import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
from ruamel.yaml import YAML

from nearline.download.fetch import BUNDLED
from nearline.project.create import create_iris_project


def main(table, scratch):
    ours, peer, yaml = Path(scratch, "nearline"), Path(scratch, "peer"), YAML()
    create_iris_project(ours)
    params = yaml.load(ours / "params.yaml")
    del params["models"]["ridge"]
    params["models"]["knn"]["k"], params["split"]["repeats"] = 10, 10
    (ours / "data/raw").mkdir(parents=True)
    shutil.copy(BUNDLED / "iris.data", ours / "data/raw")
    if table == "large":
        rng = np.random.default_rng(0)
        frame = pd.DataFrame(rng.normal(size=(1_000_000, 20))).add_prefix("x")
        frame["y"] = frame @ rng.normal(size=20) + rng.normal(size=len(frame))
        frame.round(6).to_csv(ours / "data/raw/large.csv", index=False)
        params["downloads"], params["split"]["repeats"] = {}, 1
        params["data"].update(path="data/raw/large.csv", columns=None, target="y")
        params["models"] = {"ols": params["models"]["ols"]}
    yaml.dump(params, ours / "params.yaml")

    shutil.copytree(Path(__file__).with_name("peer_pipeline"), peer)
    (peer / "dvc.template.yaml").rename(peer / "dvc.yaml")
    for folder in ("data", ".dvc"):
        shutil.copytree(ours / folder, peer / folder, dirs_exist_ok=True)
    shutil.copy(ours / "params.yaml", peer)
    subprocess.run(["git", "init", "--quiet"], cwd=peer, check=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
