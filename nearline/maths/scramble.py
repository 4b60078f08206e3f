"""A hash of integers, for orders that look random and need no generator."""

import numpy as np

from nearline.arrays import Array


def mix(values: Array) -> Array:
    """Scramble 64-bit integers, one to one (the SplitMix64 finaliser)."""
    bits = values.astype(np.uint64)
    bits += np.uint64(0x9E3779B97F4A7C15)
    for shift, multiplier in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        bits ^= bits >> np.uint64(shift)
        bits *= np.uint64(multiplier)
    bits ^= bits >> np.uint64(31)
    return bits
