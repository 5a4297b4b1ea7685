"""Pairs of cells to find the distance between."""

from array import array
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from voxpath._messages import shape_text
from voxpath.formats.faults import Fault
from voxpath.grid.boxes import Shape

Query = tuple[int, list[int], float | None]  # a line's number, the indices, any listed length


class Tolerance(NamedTuple):
    """How far a listed length may lie from the true one, since it was rounded."""

    relative: float = 1e-9
    absolute: float = 1e-6


@dataclass(frozen=True, eq=False)
class Queries:
    """Starts and goals, a cell a row; the lengths if the file lists them, and each row's line."""

    starts: NDArray[np.int64]
    goals: NDArray[np.int64]
    lengths: NDArray[np.float64] | None
    lines: NDArray[np.int64]
    warnings: tuple[str, ...]  # about how the file was read
    tolerance: Tolerance = field(default_factory=Tolerance)
    map_shapes: frozenset[Shape] = frozenset()  # of the grids that the file says it is for

    def size_warning(self, shape: Shape) -> str | None:
        """Return a warning if the queries were made for a grid of another shape."""
        if not (others := self.map_shapes - {shape}):
            return None
        return (
            f"is for a map of {shape_text(min(others))}, but the grid is {shape_text(shape)}; "
            "the cells are taken as they stand, and are not scaled"
        )

    def mismatches(self, found: NDArray[np.float64]) -> list[tuple[int, float, float]] | None:
        """Return the line, the listed length and the one found, wherever those differ."""
        if self.lengths is None:
            return None
        rows = np.flatnonzero(~np.isclose(found, self.lengths, *self.tolerance))
        columns = (column[rows].tolist() for column in (self.lines, self.lengths, found))
        return list(zip(*columns, strict=True))


def gathered(queries: Iterable[Query], warnings: Sequence[str | None]) -> Queries:
    """Pack queries into arrays as they are read, since Python's lists take ten times the memory."""
    indices, lengths, lines = array("q"), array("d"), array("q")
    for line, pair, length in queries:
        lines.append(line)
        indices.extend(pair)
        if length is not None:
            lengths.append(length)
    if not lines:
        raise Fault("holds no queries")
    starts, goals = np.hsplit(np.asarray(indices).reshape(len(lines), -1), 2)
    listed = np.asarray(lengths) if lengths else None
    return Queries(starts, goals, listed, np.asarray(lines), tuple(filter(None, warnings)))
