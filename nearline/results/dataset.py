"""What `clean` hands to the later stages."""

from dataclasses import dataclass

from nearline.arrays import Array
from nearline.frame import Sample
from nearline.settings.params import Reading
from nearline.splits.folds import Folds


@dataclass
class Dataset:
    sample: Sample
    lines: Array  # of each row, in the user's file
    folds: Folds
    reading: Reading
