"""Pairs of cells to find the distance between."""

import csv
from array import array
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import NamedTuple, TextIO

import numpy as np
from numpy.typing import NDArray

from voxpath.formats.faults import Fault, FileError, shape_text
from voxpath.grid.boxes import Shape
from voxpath.grid.selection import CellError

Query = tuple[int, list[int], float | None]  # a line's number, the indices, any listed length

_ROWS_AT_ONCE = 1 << 14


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
    doubts: tuple[str, ...]  # warnings about how the file was read
    tolerance: Tolerance = field(default_factory=Tolerance)
    map_shapes: frozenset[Shape] = frozenset()  # of the grids that the file says it is for

    def size_doubt(self, shape: Shape) -> str | None:
        """Return a warning if the queries were made for a grid of another shape."""
        if not (others := self.map_shapes - {shape}):
            return None
        return (
            f"is for a map of {shape_text(min(others))}, but the grid is {shape_text(shape)}; "
            "the cells are taken as they stand, and are not scaled"
        )

    @contextmanager
    def naming_lines(self, source: str) -> Iterator[None]:
        """Name the line of a cell that a grid refuses."""
        try:
            yield
        except CellError as error:
            raise FileError(f"{source}: line {self.lines[error.position]}: {error}") from None

    def mismatches(self, found: NDArray[np.float64]) -> NDArray[np.intp]:
        """Return the rows whose listed length is not the one found."""
        listed = found if self.lengths is None else self.lengths
        return np.flatnonzero(~np.isclose(found, listed, *self.tolerance))

    def write_csv(self, table: TextIO, found: NDArray[np.float64]) -> None:
        writer = csv.writer(table, lineterminator="\n")
        axes = range(self.starts.shape[1])
        writer.writerow(
            [f"{end}_{axis}" for end in ("start", "goal") for axis in axes] + ["length"]
        )
        for first in range(0, len(found), _ROWS_AT_ONCE):
            rows = slice(first, first + _ROWS_AT_ONCE)
            cells = np.hstack([self.starts[rows], self.goals[rows]])
            writer.writerows(zip(*cells.T.tolist(), found[rows].tolist(), strict=True))


def gathered(queries: Iterable[Query], doubts: Sequence[str | None]) -> Queries:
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
    return Queries(starts, goals, listed, np.asarray(lines), tuple(filter(None, doubts)))
