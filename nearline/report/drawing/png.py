"""Charts side by side in a PNG file.

They are laid out by hand, since matplotlib's axes and automatic layout would triple the time.
"""

import io
from itertools import cycle
from math import ceil
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Polygon, Rectangle
from matplotlib.transforms import Affine2D, Bbox, BboxTransformTo, Transform
from PIL import Image

from nearline.arrays import Array
from nearline.report.drawing.chart import Chart, Mark
from nearline.report.drawing.colours import GREY, INK
from nearline.report.drawing.lettering import distinct_labels, fonts_for, inches, label

# Lengths are in inches, and sizes of text in points.
_WIDTH, _HEIGHT, _DPI = 4.6, 3.7, 100
_EDGE, _LINE, _GAP = 0.15, 0.2, 0.07
_TITLE_SIZE, _LABEL_SIZE, _TICK_SIZE, _NOTE_SIZE = 10.5, 9.5, 8.5, 7.5
_POINTS_PER_PIXEL = 72 / _DPI
_MOST_NAMES = 16  # on an axis, before a chart is drawn twice as large
_MARKERS = "o^sDvPX"
_KEYS = {  # the points that stand for each shape in a legend
    "dots": [(0.5, 0)],
    "line": [(0, 0), (1, 0)],
    "dashes": [(0, 0), (1, 0)],
    "area": [(0, -0.2), (1, -0.2), (1, 0.2), (0, 0.2)],
}


def png(charts: list[Chart]) -> bytes:
    mpl.rcdefaults()  # a user's matplotlibrc would change the picture
    mpl.rcParams["text.hinting"] = "no_hinting"  # hinting takes a quarter of the time
    zoom = 2 if any(len(chart.y.names) > _MOST_NAMES for chart in charts) else 1
    width, height = _WIDTH * zoom, _HEIGHT * zoom
    columns = 2 if len(charts) == 4 else min(3, len(charts))
    rows = ceil(len(charts) / columns)
    figure = Figure((width * columns, height * rows), _DPI)
    for position, chart in enumerate(charts):
        row, column = divmod(position, columns)
        corner = Affine2D().translate(column * width, (rows - 1 - row) * height)
        _Panel(figure, corner + figure.dpi_scale_trans, width, height).draw(chart)
    canvas: Any = FigureCanvasAgg(figure)
    canvas.draw()
    return _with_palette(Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB"))


class _Panel:
    """One chart's part of a figure, measured from its lower left corner."""

    def __init__(self, figure: Figure, origin: Transform, width: float, height: float) -> None:
        self.figure, self.origin, self.width, self.height = figure, origin, width, height

    def draw(self, chart: Chart) -> None:
        room = self.width - 2 * _EDGE
        self._write(_EDGE, self.height - 0.28, label(chart.title, room, _TITLE_SIZE), _TITLE_SIZE)
        self._write(_EDGE, 0.08, label(chart.note, room, _NOTE_SIZE), _NOTE_SIZE, color=GREY)
        markers = cycle(_MARKERS)
        marks = [(mark, next(markers) if mark.name else "o") for mark in chart.marks]
        box = self._frame(chart, top=self._legend([one for one in marks if one[0].name]))
        inside = BboxTransformTo(box) + self.origin
        for mark, marker in marks:
            self._mark(mark, marker, *chart.placed(mark), inside)
        self._cells(chart, box)

    def _legend(self, marks: list[tuple[Mark, str]]) -> float:
        """Returns the height at which the chart can start."""
        if not marks:
            return self.height - 0.5
        x, y = _EDGE, self.height - 0.48
        names = distinct_labels([mark.name for mark, _ in marks], 1.7, _TICK_SIZE)
        for (mark, marker), name in zip(marks, names, strict=True):
            length = _LINE + _GAP + inches(name, _TICK_SIZE)
            if x + length > self.width - _EDGE:
                x, y = _EDGE, y - _LINE
            key = np.array(_KEYS[mark.shape]) * _LINE + (x, y)
            self._mark(mark, marker, key[:, 0], key[:, 1], self.origin)
            self._write(x + _LINE + _GAP, y, name, _TICK_SIZE, va="center")
            x += length + _GAP
        return y - _LINE

    def _frame(self, chart: Chart, top: float) -> Bbox:
        """Draw the axes with their texts, and return the box that they enclose."""
        x_places, x_texts = zip(*chart.across.ticks(), strict=True)
        y_places, y_texts = zip(*chart.up.ticks(), strict=True)
        x_labels = distinct_labels(list(x_texts), 1.0, _TICK_SIZE)
        y_labels = distinct_labels(list(y_texts), 1.9, _TICK_SIZE)
        x_widest, y_widest = (
            max(inches(text, _TICK_SIZE) for text in labels) for labels in (x_labels, y_labels)
        )
        left, right = _EDGE + (_LINE if chart.y.label else 0) + y_widest + _GAP, self.width - 0.4
        is_upright = x_widest * (len(x_labels) - 0.5) > right - left
        base = 0.31 if chart.note else 0.14
        bottom = base + _LINE + _GAP + (x_widest if is_upright else _LINE)
        box = Bbox.from_extents(left, bottom, right, top)

        strokes = [(left, top), (left, bottom), (right, bottom)]
        turned = {"ha": "center", "va": "top", "rotation": 90 if is_upright else 0}
        for x, text in zip(left + np.array(x_places) * box.width, x_labels, strict=True):
            strokes += [(np.nan, np.nan), (x, bottom), (x, bottom - _GAP / 2)]
            self._write(x, bottom - _GAP, text, _TICK_SIZE, **turned)
        heights = bottom + chart.heights(np.array(y_places)) * box.height
        for y, text in zip(heights, y_labels, strict=True):
            strokes += [(np.nan, np.nan), (left, y), (left - _GAP / 2, y)]
            self._write(left - _GAP, y, text, _TICK_SIZE, ha="right", va="center")
        x, y = np.array(strokes).T
        self._mark(Mark("line", x, y, GREY, size=1), "", x, y, self.origin)

        x_label = label(chart.x.label, box.width + 0.5, _LABEL_SIZE)
        y_label = label(chart.y.label, box.height + 0.3, _LABEL_SIZE)
        self._write((left + right) / 2, base, x_label, _LABEL_SIZE, ha="center")
        upright = {"ha": "center", "va": "center", "rotation": 90}
        self._write(_EDGE + _GAP, (bottom + top) / 2, y_label, _LABEL_SIZE, **upright)
        return box

    def _mark(self, mark: Mark, marker: str, x: Array, y: Array, transform: Transform) -> None:
        size = mark.size * _POINTS_PER_PIXEL
        style: dict[str, Any] = {"color": mark.colour, "alpha": mark.opacity, "linewidth": size}
        if mark.shape == "area":
            self.figure.add_artist(Polygon(np.column_stack([x, y]), transform=transform, **style))
            return
        if mark.shape == "dots":
            style |= {"linestyle": "", "marker": marker, "markersize": size, "markeredgewidth": 0}
        elif mark.shape == "dashes":
            style["linestyle"] = "--"
        self.figure.add_artist(Line2D(x, y, transform=transform, **style))

    def _cells(self, chart: Chart, box: Bbox) -> None:
        for row, column, share, text in chart.cells():
            width, height = box.width / len(chart.x.names), box.height / len(chart.y.names)
            x, y = box.x0 + column * width, box.y1 - (row + 1) * height
            shade: dict[str, Any] = {"facecolor": chart.colour, "alpha": share}
            self.figure.add_artist(Rectangle((x, y), width, height, transform=self.origin, **shade))
            ink = "white" if share > 0.6 else INK
            size = min(_TICK_SIZE, _TICK_SIZE * width / inches(f"{text} ", _TICK_SIZE))
            self._write(x + width / 2, y + height / 2, text, size, ha="center", va="center", c=ink)

    def _write(self, x: float, y: float, text: str, size: float, **style: Any) -> None:
        if text:
            style |= {"family": fonts_for(text), "parse_math": False}  # a $ is a dollar sign
            self.figure.text(x, y, text, size=size, transform=self.origin, **style)


def _with_palette(image: Image.Image) -> bytes:
    """A palette takes a third of the bytes."""
    small = image.quantize(255, Image.Quantize.FASTOCTREE)
    palette = np.array(small.getpalette(), np.uint8).reshape(-1, 3)
    # Quantising averages the background with the lightest edges, which would tint it.
    palette[palette.min(axis=1) > 247] = 255
    small.putpalette(palette.tobytes())
    buffer = io.BytesIO()
    small.save(buffer, "PNG")
    return buffer.getvalue()
