"""Names for the types of NumPy arrays, whatever their shape and elements."""

from typing import Any, TypeAlias

import numpy as np

Array: TypeAlias = np.ndarray[Any, np.dtype[Any]]
Split: TypeAlias = tuple[Array, Array]  # the positions of rows to train on, and of rows to test
