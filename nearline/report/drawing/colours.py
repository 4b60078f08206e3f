"""Both palettes stay distinct under colour blindness: Okabe and Ito's, and Paul Tol's "muted"."""

from itertools import cycle

from nearline.settings.params import BASELINE

MODEL_COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
LEVEL_COLOURS = ("#332288", "#44AA99", "#CC6677", "#999933", "#88CCEE", "#882255", "#117733")
GREY, INK = "#777777", "#222222"


def model_colours(names: list[str]) -> dict[str, str]:
    return dict(zip(names, cycle(MODEL_COLOURS))) | {BASELINE: GREY}
