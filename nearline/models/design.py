"""A table as the numeric matrix that an encoding describes, built a block of rows at a time."""

from typing import Any, Literal, NoReturn

import numpy as np

from nearline.arrays import Array
from nearline.errors import NearlineError
from nearline.frame import Frame
from nearline.limits import MAX_CELLS, MAX_MAGNITUDE, require_within
from nearline.models.encoding import MISSING, Encoding, Part, levels_of
from nearline.models.terms import DOMAINS, Variable, outside_domain
from nearline.system.threads import row_blocks


class Design:
    def __init__(self, encoding: Encoding, frame: Frame, *, average_unseen: bool) -> None:
        """An unseen level gets the training shares if `average_unseen`, and else all zeros."""
        self.encoding, self._frame, self._average_unseen = encoding, frame, average_unseen
        spans = encoding.spans()
        self.n_rows, self.n_columns = len(frame), spans[-1][1].stop
        for part in encoding.parts:
            if part.levels is None and part.variable.column not in frame.number_positions:
                raise NearlineError(
                    f"{part.variable.column!r} held numbers in training. Convert it to numbers."
                )

        plain = {term.name: span.start for term, span in spans if term.is_plain_number}
        self.plain_positions = list(plain.values())
        self._from = _as_slice([frame.number_positions[name] for name in plain])
        self._to = _as_slice(self.plain_positions)
        self._medians = np.array([encoding.medians.get(name, np.nan) for name in plain])
        self._others = [
            (term, span, [self._lookup(part) for part in term.parts])
            for term, span in spans
            if not term.is_plain_number
        ]
        self.order: Literal["C", "F"] = "C" if frame.numbers.flags.c_contiguous else "F"

    def _lookup(self, part: Part) -> tuple[Array, Array | None]:
        """A part's values, or its level codes with the table that turns them into columns."""
        column, function = part.variable.column, part.variable.function
        if part.levels is not None:
            unseen = np.array(part.shares) * self._average_unseen  # code -1 picks this last row
            table = np.vstack([np.eye(len(part.levels)), unseen])
            if part.reference is not None:
                table = np.delete(table, part.reference, axis=1)
            return levels_of(self._frame, part.variable, part.levels).codes_in(part.levels), table
        values = self._frame.number(column)
        if function == MISSING:
            return np.isnan(values).astype(np.float64), None
        values = np.where(np.isnan(values), self.encoding.medians.get(column, np.nan), values)
        if function and (bad := outside_domain(function, values)).any():
            raise NearlineError(
                f"the term {part.variable} needs values {DOMAINS[function]}, but {column!r} holds "
                f"{values[bad][0]:g}. Remove the term, or correct or shift the column."
            )
        return getattr(np, function)(values) if function else values, None

    def fill(self, rows: slice, out: Array) -> None:
        numbers = self._frame.numbers[rows][:, self._from]
        if self.encoding.medians:
            numbers = np.where(np.isnan(numbers), self._medians, numbers)
        out[:, self._to] = numbers
        for _, span, parts in self._others:
            first, *rest = (_columns(part, rows) for part in parts)
            for block in rest:
                first = (first[:, :, None] * block[:, None, :]).reshape(len(out), -1)
            out[:, span] = first

    def take(self, rows: Array) -> "Design":
        return Design(self.encoding, self._frame.take(rows), average_unseen=self._average_unseen)

    def unseen_variance(self, slopes: Array) -> Array:
        """For a row with an unseen level, how much its prediction varies over the known ones."""
        variance = np.zeros(self.n_rows)
        for part in {part.variable: part for part in self.encoding.parts if part.levels}.values():
            unseen, shares = np.flatnonzero(self._lookup(part)[0] < 0), np.array(part.shares)
            for block in row_blocks(len(unseen), max(1, 2**20 // self.n_columns)):
                effects = self._effects_by_level(part.variable, unseen[block], slopes)
                variance[unseen[block]] += (effects - (effects @ shares)[:, None]) ** 2 @ shares
        return variance

    def _effects_by_level(self, variable: Variable, rows: Array, slopes: Array) -> Array:
        total: Any = 0
        for term, span, parts in self._others:
            if variable in term.variables:
                # Axis 0 is the rows, axis 1 the levels, and each further one a part of the term.
                axes = range(2, 2 + len(parts))
                shape = [part.width for part in term.parts]
                operands: list[Any] = [
                    np.ones(len(rows)),
                    [0],
                    slopes[span].reshape(shape),
                    [*axes],
                ]
                for axis, part, (values, table) in zip(axes, term.parts, parts, strict=True):
                    if table is not None and part.variable == variable:
                        operands += [table[:-1], [1, axis]]
                    else:
                        operands += [_columns((values, table), rows), [0, axis]]
                total = total + np.einsum(*operands, [0, 1], optimize=True)
        return np.asarray(total)

    def dense(self) -> Array:
        require_within(
            self.n_rows * self.n_columns,
            MAX_CELLS,
            "rows times encoded columns",
            "Leave out features with many levels, or use fewer rows.",
        )
        out = np.empty((self.n_rows, self.n_columns))
        for rows in row_blocks(self.n_rows, max(1, 2**17 // self.n_columns)):
            self.fill(rows, out[rows])
        if not -MAX_MAGNITUDE <= out.min() <= out.max() <= MAX_MAGNITUDE:
            self.refuse_values()
        return out

    def refuse_values(self) -> NoReturn:
        """Find the column behind a result that is not finite."""
        for name in self.encoding.columns:
            if name not in self._frame.number_positions:
                continue
            values = self._frame.number(name)
            if np.isinf(values).any():
                raise NearlineError(f"the column {name!r} has infinite values. Remove those rows.")
            if np.isnan(values).any() and name not in self.encoding.medians:
                raise NearlineError(
                    f"the column {name!r} has missing values. Remove those rows, "
                    'or fit with missing="median".'
                )
        raise NearlineError(
            f"a feature, power or product is beyond {MAX_MAGNITUDE:g}, too large to square. "
            "Change its unit, or lower the degree."
        )


def _columns(part: tuple[Array, Array | None], rows: slice | Array) -> Array:
    values, table = part
    return values[rows, None] if table is None else table.take(values[rows], 0)


def _as_slice(positions: list[int]) -> slice | list[int]:
    """NumPy copies a slice of columns much faster than a list of them."""
    first = positions[0] if positions else 0
    run = range(first, first + len(positions))
    return slice(run.start, run.stop) if positions == list(run) else positions
