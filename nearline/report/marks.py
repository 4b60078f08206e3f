"""What goes inside a panel's axes. An artist's gid is its name in the legend."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.ticker import LogLocator, MaxNLocator, NullLocator

from nearline.arrays import Array
from nearline.frame import Categories
from nearline.report.run import Profile
from nearline.report.style import GREY, INK, LEVEL_COLOURS, LEVEL_MARKERS
from nearline.results.model import Tuning
from nearline.words.formats import number


def points(
    axes: Axes, x: Array, y: Array, colour: str, by: Categories | None = None, name: str = ""
) -> None:
    size, opacity = (4.5, 0.75) if len(x) <= 400 else (3, 0.45)
    if by is None:
        axes.plot(x, y, "o", color=colour, markersize=size, alpha=opacity, gid=name)
        return
    for code, level in enumerate(by.levels):
        rows, colour = by.codes == code, LEVEL_COLOURS[code]
        axes.plot(
            x[rows],
            y[rows],
            LEVEL_MARKERS[code],
            markersize=size,
            alpha=opacity,
            color=colour,
            gid=level,
        )


def fitted_curve(
    axes: Axes, x: Array, y: Array, by: Categories | None, profile: Profile, colour: str
) -> None:
    points(axes, x, y, GREY, by, "rows")
    axes.plot(profile.x, profile.fitted, color=colour, linewidth=2, gid="fit")
    if profile.band is not None and profile.confidence and np.isfinite(profile.band).all():
        name = f"{100 * profile.confidence:g}% band"
        low, high = profile.band.T
        axes.fill_between(profile.x, low, high, color=colour, alpha=0.2, linewidth=0, gid=name)


def against_diagonal(axes: Axes, x: Array, y: Array, colour: str) -> None:
    points(axes, x, y, colour)
    ends = [x.min(), x.max()]
    axes.plot(ends, ends, "--", color=INK, linewidth=1)


def with_trend(axes: Axes, x: Array, y: Array, colour: str, trend: Array) -> None:
    points(axes, x, y, colour)
    axes.plot(trend[0], trend[1], color=INK, linewidth=1.2, gid="mean in each band")


def leverage(axes: Axes, x: Array, y: Array, colour: str, rank: int, distance: float) -> None:
    points(axes, x, y, colour)
    grid = np.linspace(x.max() / 200, min(x.max() * 1.05, 0.999), 100)
    contour = np.sqrt(distance * rank * (1 - grid) / grid)
    reach = 1.15 * np.abs(y).max()
    name = f"Cook's distance {number(distance, 2)}"
    axes.plot(grid, contour, "--", color=INK, linewidth=1, gid=name)
    axes.plot(grid, -contour, "--", color=INK, linewidth=1)
    axes.set_ylim(-reach, reach)


def intervals(axes: Axes, values: Array, colours: Sequence[str], reference: float) -> None:
    """Rows of (estimate, low, high), from the top."""
    rows = np.arange(len(values))
    axes.axvline(reference, color=GREY, linewidth=1, linestyle="--")
    axes.hlines(rows, values[:, 1], values[:, 2], colors=colours, linewidth=2)
    axes.scatter(values[:, 0], rows, c=colours, s=36, zorder=3, linewidths=0)


def tuning_curve(axes: Axes, tuning: Tuning, colour: str) -> None:
    axes.plot(tuning.values, tuning.rmse, color=colour, linewidth=2)
    error = tuning.rmse[tuning.values.index(tuning.chosen)]
    name = f"chosen: {number(tuning.chosen, 3)}"
    axes.plot(tuning.chosen, error, "o", color=INK, markersize=7, gid=name)
    if tuning.values[-1] > 1e4 * tuning.values[0]:
        axes.set_xscale("log")
        axes.xaxis.set_major_locator(LogLocator(numticks=5))
        axes.xaxis.set_minor_locator(NullLocator())
        axes.xaxis.set_major_formatter("{x:g}")
    else:
        axes.xaxis.set_major_locator(MaxNLocator(6, integer=True, steps=[1, 2, 5, 10]))


def confusion(axes: Axes, counts: Array, colour: str) -> None:
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1e-9)
    colours = LinearSegmentedColormap.from_list("share", ["white", colour])
    edges = np.arange(len(counts) + 1) - 0.5
    axes.pcolormesh(edges, edges, shares, cmap=colours, vmin=0, vmax=1)
    for row, column in np.argwhere(counts > 0) if len(counts) <= 10 else ():
        ink = "white" if shares[row, column] > 0.6 else INK
        count = counts[row, column]
        text = f"{count:,.0f}" if count >= 100 else number(round(count, 1))
        axes.text(
            column, row, text, ha="center", va="center", color=ink, size=min(9, 42 / len(counts))
        )
