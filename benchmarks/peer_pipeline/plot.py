import json
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from common import TARGET, results
from scipy.special import ndtri

table, found = pd.read_parquet("data/clean.parquet"), results()
rows = np.random.default_rng(0).permutation(len(table))[:2500]
shown = table.iloc[rows]
Path("plots").mkdir(exist_ok=True)


def panels(count):
    columns = min(count, 2 if count == 4 else 3)
    size = (4.6 * columns, 3.7 * count / columns)
    return plt.subplots(count // columns, columns, figsize=size, squeeze=False)[1].ravel()


def save(name):
    plt.tight_layout()
    plt.savefig(f"plots/{name}.png")
    plt.close()


def points(axes, x, y, x_label, y_label):
    axes.plot(x, y, "o", markersize=3)
    axes.set(xlabel=x_label, ylabel=y_label, title=f"{y_label} against {x_label}")


def by_class(axes, feature):
    for label, part in shown.groupby("class") if "class" in shown else [("rows", shown)]:
        axes.plot(part[feature], part[TARGET], "o", markersize=3, label=label)
    axes.set(xlabel=feature, ylabel=TARGET, title=f"{TARGET} against {feature}")
    axes.legend(loc="upper right")


for axes, feature in zip(panels(4), table.columns.drop(TARGET), strict=False):
    by_class(axes, feature)
save("data")

scores, leads = panels(2)
errors = np.array([one["errors"] ** 0.5 for one in found.values()])
scores.errorbar(errors.mean(axis=1), list(found), xerr=errors.std(axis=1), fmt="o")
gaps = np.array(list(json.loads(Path("metrics/comparison.json").read_text()).values()))
leads.errorbar(gaps[:, 0], list(found), xerr=gaps[:, 1], fmt="o")
save("scores")

for name, one in found.items():
    first, *others = panels(6 if "leverage" in one else 1)
    points(first, one["y"][rows], one["predicted"][rows], "actual", "predicted")
    if others:
        fitted, residual = one["fitted"][rows], one["standardised"][rows]
        estimate, low, _ = one["intervals"].T
        others[0].errorbar(estimate, one["terms"], xerr=estimate - low, fmt="o")
        points(others[1], fitted, one["y"][rows] - fitted, "fitted", "residual")
        normal = ndtri((np.arange(len(rows)) + 0.5) / len(rows))
        points(others[2], normal, np.sort(residual), "normal quantile", "residual")
        points(others[3], fitted, np.abs(residual) ** 0.5, "fitted", "scale")
        points(others[4], one["leverage"][rows], residual, "leverage", "residual")
    save(name)
    if "band" in one:
        (axes,), (grid, mean, low, high) = panels(1), one["band"].T
        by_class(axes, one["terms"][0])
        axes.plot(grid, mean)
        axes.fill_between(grid, low, high, alpha=0.2)
        save(f"{name}_fit")
