"""Users' names made fit for a PNG file: in a font that has their letters, and short enough."""

from functools import cache
from itertools import takewhile

from matplotlib import font_manager, get_data_path

_FONT = "DejaVu Sans"
_STEM = 6  # names that share this many first letters count as alike
_CONTEXT = 16  # the most letters to keep before those that differ


@cache
def _glyph(letter: str) -> tuple[str, float] | None:
    """The first font that has a letter, the bundled one before others, and its width in ems."""
    installed = sorted((font.name, font.fname) for font in font_manager.fontManager.ttflist)
    for name, path in [(_FONT, f"{get_data_path()}/fonts/ttf/DejaVuSans.ttf"), *installed]:
        font = font_manager.get_font(path)
        if not name.startswith("Last Resort") and font.get_char_index(ord(letter)):
            font.set_size(100, 72)
            return name, font.load_char(ord(letter)).linearHoriAdvance / 65536 / 100
    return None


def fonts_for(text: str) -> list[str]:
    glyphs = filter(None, map(_glyph, sorted(set(text))))
    return list(dict.fromkeys([_FONT, *(name for name, _ in glyphs)]))


def inches(text: str, size: float) -> float:
    """How wide a text is, with a small margin."""
    return 1.06 * size / 72 * sum(width for _, width in filter(None, map(_glyph, text)))


def label(name: str, room: float, size: float) -> str:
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
    for stem in {name[:_STEM] for name, text in zip(names, labels, strict=True) if "…" in text}:
        alike = {at: name for at, name in enumerate(names) if name.startswith(stem)}
        if len(alike) == 1:
            continue
        start = _shared_start(list(alike.values()))
        end = _shared_start([name[::-1] for name in alike.values()])
        for context in range(_CONTEXT, -1, -1):
            before, after = max(0, start - context), max(0, end - context // 2)
            cores = {at: _without_ends(name, before, after) for at, name in alike.items()}
            if all(inches(core, size) <= room for core in cores.values()):
                break
        for at, core in cores.items():
            labels[at] = label(core, room, size)
    return labels


def _shared_start(names: list[str]) -> int:
    """How many first letters they have in common."""
    columns = zip(*names, strict=False)
    return len(list(takewhile(lambda letters: len(set(letters)) == 1, columns)))


def _without_ends(name: str, before: int, after: int) -> str:
    return ("…" if before else "") + name[before : len(name) - after] + ("…" if after else "")
