"""What `clean` hands to the later stages."""

from dataclasses import dataclass

from nearline.core.frame import Array, Sample
from nearline.core.settings import Reading
from nearline.maths.folds import Folds


@dataclass
class Dataset:
    sample: Sample
    lines: Array  # of each row, in the user's file
    folds: Folds
    reading: Reading
