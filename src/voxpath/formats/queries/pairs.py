"""Pairs of cells to find the distance between."""

from array import array
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from voxpath._messages import option, worded, written
from voxpath.formats.faults import Fault
from voxpath.frame import Frame
from voxpath.grid.boxes import Shape
from voxpath.grid.selection import CellError

# A line's number, the start's coordinates and then the goal's, and any listed length.
Query = tuple[int, Sequence[float], float | None]


class Asked(NamedTuple):
    """What a reader of queries is told."""

    frame: Frame
    shape: Shape | None = None  # of the grid
    world: bool = False  # whether the file holds points of the world, and not cells

    @property
    def axis_count(self) -> int:
        return len(self.frame.axes)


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
    tolerance: Tolerance = field(default_factory=Tolerance)
    points: dict[str, NDArray[np.float64]] = field(default_factory=dict)  # as in `Answers`

    def described(self, error: CellError, frame: Frame) -> str:
        """Name the line of a cell that cannot be used, and what the line gave for it."""
        row, hint = error.position, ""
        if self.points:
            end = str(error).partition(" ")[0]
            point = (column[row] for name, column in self.points.items() if name.startswith(end))
            hint = f"; that is the cell at {written(point)}"
        elif frame.spacing and "outside" in str(error):
            hint = f"; {world_advice()}"
        return f"line {self.lines[row]}: {error}{hint}"

    def mismatches(
        self, found: NDArray[np.float64], limit: float | None = None
    ) -> list[tuple[int, float, float]] | None:
        """Return the line, the listed length and the one found, wherever those differ."""
        if self.lengths is None:
            return None
        agrees = np.isclose(found, self.lengths, *self.tolerance)
        if limit is not None:  # a longer route is rightly not found
            is_too_long = (self.lengths > limit) | np.isclose(limit, self.lengths, *self.tolerance)
            agrees |= is_too_long & (found == np.inf)
        columns = (column[~agrees].tolist() for column in (self.lines, self.lengths, found))
        return list(zip(*columns, strict=True))


def gathered(queries: Iterable[Query], are_points: bool = False) -> Queries:
    """Pack queries into arrays as they are read, since Python's lists take ten times the memory.

    Points are left as they are, for `world.in_cells`.
    """
    coordinates: array[Any] = array("d" if are_points else "q")
    lengths, lines = array("d"), array("q")
    for line, pair, length in queries:
        lines.append(line)
        coordinates.extend(pair)
        if length is not None:
            lengths.append(length)
    if not lines:
        raise Fault("holds no queries")
    starts, goals = np.hsplit(np.asarray(coordinates).reshape(len(lines), -1), 2)
    return Queries(starts, goals, np.asarray(lengths) if lengths else None, np.asarray(lines))


def world_option() -> str:
    return option("world", "", "True")


def world_advice() -> str:
    return f"for world coordinates, use {worded('batch --world', 'world=True')}"
