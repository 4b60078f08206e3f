"""Drawing panels, each on its own canvas, and joining them into the pictures that git tracks."""

import io
import multiprocessing
import signal
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.ticker import AutoLocator, MaxNLocator
from PIL import Image

from nearline.report.style import GREY, RC, distinct_labels, inches, label
from nearline.system.threads import thread_count

WIDTH, HEIGHT, DPI = 4.6, 3.7, 100


@dataclass
class Panel:
    title: str
    draw: Callable[[Axes], None]
    x_label: str
    y_label: str = ""
    note: str = ""
    x_names: list[str] = field(default_factory=list)  # for an axis of categories
    y_names: list[str] = field(default_factory=list)
    zoom: int = 1


def render_all(panels: list[Panel], fonts: list[str]) -> list[Image.Image]:
    """Matplotlib holds the interpreter's lock, so panels are drawn in processes."""
    jobs = [(panel, fonts) for panel in panels]
    if sys.platform != "linux" or thread_count() == 1:  # without fork, starting costs more
        return [_render(*job) for job in jobs]
    ignore_interrupt = (signal.SIGINT, signal.SIG_IGN)
    processes = min(4, thread_count())
    with multiprocessing.get_context("fork").Pool(
        processes, signal.signal, ignore_interrupt
    ) as pool:
        return pool.starmap(_render, jobs, chunksize=1)


def _render(panel: Panel, fonts: list[str]) -> Image.Image:
    mpl.rcdefaults()  # a user's matplotlibrc would change the tracked bytes
    mpl.rcParams.update({**RC, "font.family": fonts})
    figure = Figure((WIDTH * panel.zoom, HEIGHT * panel.zoom), DPI)
    canvas: Any = FigureCanvasAgg(figure)
    axes = figure.add_axes((0, 0, 1, 1))
    panel.draw(axes)
    _frame(figure, axes, panel)
    canvas.draw()
    return Image.frombuffer("RGBA", canvas.get_width_height(), canvas.buffer_rgba()).convert("RGB")


def _frame(figure: Figure, axes: Axes, panel: Panel) -> None:
    """Titles, ticks and legend, at computed positions: automatic layout doubles the time."""
    for axis, bins in ((axes.xaxis, 5), (axes.yaxis, 6)):
        if isinstance(axis.get_major_locator(), AutoLocator):
            axis.set_major_locator(MaxNLocator(bins, steps=[1, 2, 5, 10]))
    across, down = WIDTH * panel.zoom, HEIGHT * panel.zoom
    left, bottom, top = 0.9, 0.58 + 0.17 * bool(panel.note), 0.5
    if panel.y_names:
        names, size, widest = _tick_labels(panel.y_names, room=1.9, total_size=140 * panel.zoom)
        axes.set_yticks(range(len(names)), names, fontsize=size)
        axes.set_ylim(len(names) - 0.5, -0.5)
        left = max(0.5, 0.25 + 0.25 * bool(panel.y_label) + widest)
    width = across - left - 0.35
    if panel.x_names:
        names, size, widest = _tick_labels(panel.x_names, room=1.0, total_size=160 * panel.zoom)
        upright = (widest + 0.04) * len(names) > width
        axes.set_xticks(range(len(names)), names, fontsize=size, rotation=90 * upright)
        axes.set_xlim(-0.5, len(names) - 0.5)
        bottom += (widest - 0.12) * upright
    # The legend takes each artist's gid, as a label that starts with _ would be skipped.
    if handles := [one for one in (*axes.lines, *axes.collections) if one.get_gid()]:
        names = distinct_labels([str(one.get_gid()) for one in handles], 1.7, 8)
        columns = min(len(names), int((across - 0.2) / (max(inches(n, 8) for n in names) + 0.3)))
        corner = (0.15 / across, 1 - 0.36 / down)
        figure.legend(handles, names, loc="upper left", bbox_to_anchor=corner, ncols=columns)
        top += 0.06 + 0.18 * -(-len(names) // columns)
    height = down - bottom - top
    axes.set_position((left / across, bottom / down, width / across, height / down))
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_label_coords(0, 0)

    def write(x: float, y: float, text: str, room: float, size: float = 9.5, **style: Any) -> None:
        figure.text(x / across, y / down, label(text, room, size), size=size, **style)

    middle = bottom + height / 2
    write(0.15, down - 0.28, panel.title, across - 0.25, 10.5)
    write(left + width / 2, 0.14 + 0.17 * bool(panel.note), panel.x_label, width + 0.6, ha="center")
    write(0.2, middle, panel.y_label, height + 0.3, ha="center", va="center", rotation=90)
    write(0.15, 0.08, panel.note, across - 0.2, 7.5, color=GREY)


def _tick_labels(
    names: list[str], room: float, total_size: float
) -> tuple[list[str], float, float]:
    """The labels, a font size at which they do not touch, and the widest one's width."""
    size = min(8.5, total_size / len(names))
    labels = distinct_labels(names, room * size / 8.5, size)
    return labels, size, max(inches(text, size) for text in labels)


def joined(images: list[Image.Image]) -> Image.Image:
    columns = 2 if len(images) == 4 else 3
    rows = [images[start : start + columns] for start in range(0, len(images), columns)]
    height = max(image.height for image in images)
    width = max(sum(image.width for image in row) for row in rows)
    sheet = Image.new("RGB", (width, height * len(rows)), "white")
    for position, row in enumerate(rows):
        for column, image in enumerate(row):
            sheet.paste(image, (sum(one.width for one in row[:column]), height * position))
    return sheet


def png(image: Image.Image) -> bytes:
    """With a palette, which takes a third of the bytes."""
    small = image.quantize(255, Image.Quantize.FASTOCTREE)
    palette = np.array(small.getpalette(), np.uint8).reshape(-1, 3)
    # Quantising averages the background with the lightest edges, which would tint it.
    palette[palette.min(axis=1) > 247] = 255
    small.putpalette(palette.tobytes())
    buffer = io.BytesIO()
    small.save(buffer, "PNG")
    return buffer.getvalue()
