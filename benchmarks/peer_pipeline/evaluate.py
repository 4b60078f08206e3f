import json
from pathlib import Path

import numpy as np
from common import PARAMS, results
from scipy import stats

found = results()
metrics = {
    name: {
        part: {"rmse": error**0.5, "r2": 1 - error / one["y"].var()}
        for part, error in (
            ("cv", one["errors"].mean()),
            ("train", np.mean((one["fitted"] - one["y"]) ** 2)),
        )
    }
    for name, one in found.items()
}
best, intervals = min(found, key=lambda name: metrics[name]["cv"]["rmse"]), {}
for name, one in found.items():
    gaps = one["errors"] - found[best]["errors"]
    error = np.sqrt((1 / len(gaps) + 1 / (PARAMS["split"]["folds"] - 1)) * gaps.var(ddof=1))
    intervals[name] = [gaps.mean(), stats.t.ppf(0.975, len(gaps) - 1) * error]
Path("metrics").mkdir(exist_ok=True)
Path("metrics/metrics.json").write_text(json.dumps(metrics))
Path("metrics/comparison.json").write_text(json.dumps(intervals))
