"""One look for every picture, and names made safe to draw."""

from functools import cache
from typing import Any

from matplotlib import font_manager, get_data_path

from nearline.core.settings import BASELINE

# Both palettes stay distinct under colour blindness: Okabe and Ito's, and Paul Tol's "muted".
_MODEL_COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
LEVEL_COLOURS = ("#332288", "#44AA99", "#CC6677", "#999933", "#88CCEE", "#882255", "#117733")
LEVEL_MARKERS = "o^sDvPX"
GREY, INK = "#777777", "#222222"
_FONT = "DejaVu Sans"

RC: dict[Any, Any] = {
    "font.size": 9.5,
    "text.parse_math": False,  # a $ in a name is a dollar sign
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": GREY,
    "axes.titley": 1,  # a fixed position saves measuring every label
    "axes.formatter.limits": (-4, 7),
    "xtick.labelsize": 8.5,
    "ytick.labelsize": 8.5,
    "legend.fontsize": 8,
    "legend.frameon": False,
    "legend.handletextpad": 0.3,
    "legend.columnspacing": 1.0,
    "legend.handlelength": 1.3,
    "legend.borderaxespad": 0,
    "lines.markeredgewidth": 0,
}


def model_colours(names: list[str]) -> dict[str, str]:
    colours = {name: _MODEL_COLOURS[i % len(_MODEL_COLOURS)] for i, name in enumerate(names)}
    return colours | {BASELINE: GREY}


@cache
def _letters(path: str) -> set[int]:
    return set(font_manager.get_font(path).get_charmap())


@cache
def _font_with(letter: str) -> str | None:
    if letter.isascii() or ord(letter) in _letters(f"{get_data_path()}/fonts/ttf/DejaVuSans.ttf"):
        return _FONT
    for font in sorted(font_manager.fontManager.ttflist, key=lambda font: (font.name, font.fname)):
        if not font.name.startswith("Last Resort") and ord(letter) in _letters(font.fname):
            return font.name
    return None


def fonts_for(text: str) -> list[str]:
    """The bundled font, then installed ones for any letters that it lacks."""
    return list(dict.fromkeys([_FONT, *filter(None, map(_font_with, sorted(set(text))))]))


def label(name: str, width: int = 40) -> str:
    """A name cut in the middle to fit. A letter that no font has is spelt as its code point."""
    text = "".join(c if _font_with(c) else f"<{ord(c):X}>" for c in name)
    if len(text) <= width:
        return text
    return f"{text[: (width - 1) // 2]}…{text[-(width // 2) :]}"
