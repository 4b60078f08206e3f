"""One look for every picture, and names made safe to draw."""

from functools import cache
from typing import Any

from matplotlib import font_manager, get_data_path

from nearline.settings.params import BASELINE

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
def _glyph(letter: str) -> tuple[str, float] | None:
    """The first font that has a letter, the bundled one before others, and its width in ems."""
    installed = sorted((font.name, font.fname) for font in font_manager.fontManager.ttflist)
    for name, path in [(_FONT, f"{get_data_path()}/fonts/ttf/DejaVuSans.ttf"), *installed]:
        font = font_manager.get_font(path)  # reopened after a fork, unlike a font of our own
        if not name.startswith("Last Resort") and font.get_char_index(ord(letter)):
            font.set_size(100, 72)
            return name, font.load_char(ord(letter)).linearHoriAdvance / 65536 / 100
    return None


def fonts_for(text: str) -> list[str]:
    glyphs = filter(None, map(_glyph, sorted(set(text))))
    return list(dict.fromkeys([_FONT, *(name for name, _ in glyphs)]))


def inches(text: str, size: float) -> float:
    """How wide a text is, with a margin for hinting."""
    return 1.06 * size / 72 * sum(width for _, width in filter(None, map(_glyph, text)))


def label(name: str, room: float, size: float = 9.5) -> str:
    """A name cut in the middle to fit. A letter that no font has is spelt as its code point."""
    whole = text = "".join(letter if _glyph(letter) else f"<{ord(letter):X}>" for letter in name)
    keep = min(len(whole) // 2, 60)
    while inches(text, size) > room and keep > 1:
        keep -= 1
        text = f"{whole[:keep]}…{whole[-keep:]}"
    return text


def distinct_labels(names: list[str], room: float, size: float) -> list[str]:
    """Names that are alike and too long lose what they have in common first."""
    labels = [label(name, room, size) for name in names]
    for stem in {name[:6] for name, text in zip(names, labels, strict=True) if "…" in text}:
        alike = {at: name for at, name in enumerate(names) if name.startswith(stem)}
        if len(alike) == 1:
            continue
        start = _shared_start(list(alike.values()))
        end = _shared_start([name[::-1] for name in alike.values()])
        for context in range(16, -1, -1):
            before, after = max(0, start - context), max(0, end - context // 2)
            cores = {
                at: f"{'…' * bool(before)}{name[before : len(name) - after]}{'…' * bool(after)}"
                for at, name in alike.items()
            }
            if all(inches(core, size) <= room for core in cores.values()):
                break
        for at, core in cores.items():
            labels[at] = label(core, room, size)
    return labels


def _shared_start(names: list[str]) -> int:
    columns = enumerate(zip(*names, strict=False))
    return next((at for at, letters in columns if len(set(letters)) > 1), min(map(len, names)))
