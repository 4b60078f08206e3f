"""The columns that curves are made of: a line and some ramps for each number, and all levels."""

from dataclasses import dataclass, replace
from enum import IntEnum

import numpy as np

from nearline.arrays import Array
from nearline.maths.hybrid.design import stays_coded
from nearline.maths.matrix import Matrix

RAMPS = 16  # for each number, between its quantiles
MAX_RAMPS = 640  # in all, since a solve takes the cube of the columns
TAIL = 0.005  # the share of rows beyond the ramps at each end: too few to bend a curve
EVEN_SPAN = 12**0.5  # the range of evenly spread values, in SDs


class Kind(IntEnum):
    INTERCEPT = 0
    LINE = 1
    RAMP = 2
    LEVEL = 3
    VALUE = 4  # of a number that is also taken as a category


@dataclass
class Basis:
    """Lines and ramps alike are `(clip(number, low, high) - centre) / scale`."""

    source: Array  # the number that each one reads
    low: Array
    high: Array
    centre: Array
    scale: Array
    kinds: Array  # of every column: the intercept, the lines, the ramps, the levels, the values
    features: Array  # of every column: numbers first, then categories; -1 for the intercept

    @classmethod
    def learn(cls, matrix: Matrix, sample: Matrix, repeated: list[int]) -> "Basis":
        """The matrix's last categories hold the values of the `repeated` numbers."""
        n_numbers = len(matrix.positions)
        least, most = matrix.numbers.min(axis=0), matrix.numbers.max(axis=0)
        span = most - least
        spread = matrix.numbers.std(axis=0)
        spread[(span == 0) | (spread == 0)] = 1
        # Past the data a line goes on for one more range, and is then flat. With heavy tails it
        # goes further, since the next value may well lie there.
        reach = span * (span / spread / EVEN_SPAN) ** 2
        owners, starts, ends = _ramps(sample.numbers, least, most)
        source = np.concatenate([np.arange(n_numbers), owners])
        widths = [category.width for category in matrix.categories]
        count = len(widths) - len(repeated)
        of_levels = np.repeat(
            np.array([*range(n_numbers, n_numbers + count), *repeated], int), widths
        )
        sizes = [1, n_numbers, len(owners), sum(widths[:count]), sum(widths[count:])]
        return cls(
            source,
            low=np.concatenate([least - reach, starts]),
            high=np.concatenate([most + reach, ends]),
            centre=np.concatenate([np.clip(matrix.numbers.mean(axis=0), least, most), starts]),
            scale=np.concatenate([spread, ends - starts]),
            kinds=np.repeat(list(Kind), sizes),
            features=np.concatenate([[-1], source, of_levels]),
        )

    @property
    def n_features(self) -> int:
        return int(self.features.max()) + 1

    def expand(self, matrix: Matrix) -> Matrix:
        numbers = np.ones((matrix.n_rows, 1 + len(self.source)), order="F")
        columns = numbers[:, 1:]
        np.clip(np.asfortranarray(matrix.numbers)[:, self.source], self.low, self.high, out=columns)
        columns -= self.centre
        columns /= self.scale
        written, positions, coded = [numbers], [*range(numbers.shape[1])], []
        start = numbers.shape[1]
        for category in matrix.categories:
            if stays_coded(category):
                coded.append(replace(category, start=start))
            else:
                written.append(category.indicators(slice(None)))
                positions += range(start, start + category.width)
            start += category.width
        return Matrix(
            np.hstack(written) if len(written) > 1 else numbers, np.array(positions), coded
        )

    def sum_by_feature(self, by_column: Array) -> Array:
        sums = np.zeros((self.n_features, by_column.shape[1]))
        np.add.at(sums, self.features[1:], by_column[1:])
        return sums

    def effects(self, expanded: Matrix, coefficients: Array) -> Array:
        """What each feature adds to each output: rows x features x outputs."""
        effects = np.empty((expanded.n_rows, self.n_features, coefficients.shape[1]))
        owned = self.features[:, None] == np.arange(self.n_features)
        for output, column in enumerate(coefficients.T):
            effects[:, :, output] = expanded.times(owned * column[:, None])
        return effects


def _ramps(numbers: Array, least: Array, most: Array) -> tuple[Array, Array, Array]:
    """Each ramp's number, start and end."""
    count = min(RAMPS, MAX_RAMPS // max(numbers.shape[1], 1))
    # Even shares would give a whole tail, where the values lie far apart, to one ramp.
    shares = 0.5 - (0.5 - TAIL) * np.cos(np.linspace(0, np.pi, count + 1))
    places = shares * (len(numbers) - 1)
    knots = np.sort(numbers.T, axis=1)[:, np.rint(places).astype(int)]
    starts, ends = knots[:, :-1], knots[:, 1:]
    repeats_line = (starts == least[:, None]) & (ends == most[:, None])
    kept = (starts < ends) & ~repeats_line
    return np.nonzero(kept)[0], starts[kept], ends[kept]
