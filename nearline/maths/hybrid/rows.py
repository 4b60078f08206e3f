"""The rows that a hybrid learns from, and how they depend on each other."""

from dataclasses import dataclass, field

from nearline.arrays import Array, Split
from nearline.maths.matrix import Matrix

SAMPLE = slice(0, 8192)  # rows enough for the knots, the distance and the landmarks


@dataclass
class Rows:
    """In an order that looks random, so that the first ones are a fair sample."""

    matrix: Matrix
    targets: Array  # rows x 1, or rows x classes of 0 and 1
    has_classes: bool
    # Both are empty for independent rows.
    clusters: list[Array] = field(default_factory=list)  # each row's group, and period of time
    splits: list[Split] = field(default_factory=list)
