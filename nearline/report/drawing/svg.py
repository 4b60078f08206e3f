"""A chart's marks as SVG paths. Its text is HTML, which stays legible at any width."""

import numpy as np

from nearline.arrays import Array
from nearline.report.drawing.chart import Chart, Mark

SIDE = 1000  # of the square that the page stretches over a chart's frame
_LAYERS = 6
_SPREAD_BINS = 40


def paths(chart: Chart, mark: Mark) -> list[str]:
    x, y = chart.placed(mark)
    points = np.round(np.column_stack([x, 1 - y]) * SIDE)
    is_drawn = ~np.isnan(points).any(axis=1)
    pairs = [f"{across} {down}" for across, down in points[is_drawn].astype(int).tolist()]
    if mark.shape == "dots":
        # A dot is a line of no length. One path is evenly faint, so only layers show a crowd.
        layers = (pairs[start::_LAYERS] for start in range(min(_LAYERS, len(pairs))))
        return ["".join(f"M{pair}h0" for pair in layer) for layer in layers]
    follows_another = np.append(False, is_drawn[:-1])[is_drawn]
    commands = np.where(follows_another, "L", "M").tolist()
    return ["".join(command + pair for command, pair in zip(commands, pairs, strict=True))]


def histogram(chart: Chart, values: Array) -> str:
    """Bars that hang from the top. A single row's is long enough to see."""
    places = chart.across.place(values[np.isfinite(values)])
    counts, edges = np.histogram(places, _SPREAD_BINS, range=(0, 1))
    lengths = np.maximum(counts / counts.max(), 0.08) * SIDE
    width = 0.9 * SIDE / _SPREAD_BINS
    return "".join(
        f"M{edges[at] * SIDE:.0f} 0v{lengths[at]:.0f}h{width:.0f}V0"
        for at in np.flatnonzero(counts)
    )


def grid(chart: Chart) -> str:
    """A faint line across the chart at each tick of the side."""
    heights = chart.heights(np.array([place for place, _ in chart.up.ticks()]))
    return "".join(f"M0 {(1 - height) * SIDE:.0f}h{SIDE}" for height in heights)
